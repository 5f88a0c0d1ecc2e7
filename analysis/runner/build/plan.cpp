#include "analysis/runner/build/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "analysis/runner/build/build_files.h"
#include "analysis/runner/build/cmake_presets.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/runner/build/user_files.h"
#include "analysis/runner/config/role_rules.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

constexpr std::array systems = {BuildSystem::cmake, BuildSystem::meson, BuildSystem::autotools,
                                BuildSystem::make};

bool holds(const fs::path& folder, const fs::path& name) {
  std::error_code unreadable;
  return fs::is_regular_file(folder / name, unreadable);
}

/// Sorted, and without hidden folders.
std::vector<fs::path> subfolders(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (entry.is_directory(unreadable) && !entry.path().filename().native().starts_with('.')) {
      found.push_back(entry.path());
    }
  }
  std::ranges::sort(found);
  return found;
}

std::optional<BuildPlan> read_cmake(const fs::path& folder) {
  if (!holds(folder, "CMakeLists.txt")) return std::nullopt;
  const std::string text = read_cmake_files(folder);
  BuildPlan plan = {.declares_tests =
                        has_any(lower(text), {"add_test", "_discover_tests", "enable_testing"})};
  std::set<std::string> switches;
  for (const std::string& line : split(text, "\n")) {
    const std::vector<std::string> words = split(line, " \t()${}\"");
    if (!words.empty() &&
        is_any(lower(words[0]), {"if", "elseif", "option", "cmake_dependent_option"})) {
      for (const std::string& word : words) {
        if (has_any(word, {"_"}) && names_test_switch(word)) switches.insert(word);
      }
    }
  }
  plan.test_switches.assign(switches.begin(), switches.end());
  return plan;
}

std::optional<BuildPlan> read_autotools(const fs::path& folder) {
  if (!holds(folder, "configure.ac") && !holds(folder, "configure.in") &&
      !holds(folder, "configure")) {
    return std::nullopt;
  }
  BuildPlan plan;
  std::vector<fs::path> folders = subfolders(folder);
  folders.push_back(folder);
  for (const fs::path& part : folders) {
    plan.declares_tests |= has_any(read_if_present(part / "Makefile.am"), {"TESTS", "check-local"});
  }
  if (holds(folder, "Makefile.am")) {
    plan.test_target = "check";
  } else {
    plan.test_target =
        find_test_target(read_if_present(folder / "Makefile.in") + read_makefiles(folder));
    plan.declares_tests = !plan.test_target.empty();
  }
  return plan;
}

std::optional<BuildPlan> read_system(BuildSystem system, const fs::path& folder) {
  if (system == BuildSystem::cmake) return read_cmake(folder);
  if (system == BuildSystem::autotools) return read_autotools(folder);
  if (system == BuildSystem::meson) {
    if (!holds(folder, "meson.build")) return std::nullopt;
    const std::string text = replace_all(read_meson_files(folder), " (", "(");
    return BuildPlan{.declares_tests = has_any(text, {"\ntest(", " test(", "\ttest("})};
  }
  const std::optional<fs::path> makefile = find_makefile(folder);
  if (!makefile || read_file(*makefile).starts_with("# CMAKE generated")) return std::nullopt;
  const std::string target = find_test_target(read_makefiles(folder));
  return BuildPlan{.test_target = target, .declares_tests = !target.empty()};
}

/// The first build system in a folder that has tests, or else the first.
std::optional<BuildPlan> read_folder(const Project& project, const fs::path& folder,
                                     const Config& config, bool wants_tests) {
  std::optional<BuildPlan> first;
  for (const BuildSystem system : systems) {
    if (!config.build_system.empty() && config.build_system != lower(to_string(system))) continue;
    std::optional<BuildPlan> plan = read_system(system, folder);
    if (!plan) continue;
    plan->system = system;
    plan->root = *within(folder, project.root);
    if (plan->declares_tests && first) {
      plan->notes.push_back(fmt::format("The {} build declares no tests, so the {} build is used.",
                                        to_string(first->system), to_string(system)));
    }
    if (plan->declares_tests || !wants_tests) return plan;
    if (!first) first = plan;
  }
  return first;
}

/// A subfolder's CMakeLists.txt or meson.build is a root only if it starts a project.
bool stands_alone(const Project& project, const BuildPlan& plan) {
  const auto starts_project = [&](const char* name) {
    return has_any(lower(read_if_present(project.root / plan.root / name)),
                   {"project(", "project ("});
  };
  if (plan.system == BuildSystem::cmake) return starts_project("CMakeLists.txt");
  return plan.system != BuildSystem::meson || starts_project("meson.build");
}

/// The builds one folder down, or else two. Those with tests leave no room for others.
std::vector<BuildPlan> nested_plans(const Project& project, const Config& config) {
  std::vector<BuildPlan> plans;
  std::vector<fs::path> level = {project.root};
  for (int depth = 0; depth < 2; ++depth) {
    std::vector<fs::path> next;
    for (const fs::path& parent : level) {
      for (const fs::path& folder : subfolders(parent)) {
        const std::string file = *within(folder, project.root) / "file";
        const Role role = classify(file, "", role_rules(project.root, config)).role;
        if (role == Role::vendored || names_extras(folder.filename().native()) ||
            is_any(folder.filename().native(), {"doc", "docs", "contrib"}) ||
            is_build_folder(folder)) {
          continue;
        }
        std::optional<BuildPlan> plan = read_folder(project, folder, config, true);
        if (plan && stands_alone(project, *plan)) {
          plans.push_back(std::move(*plan));
        } else {
          next.push_back(folder);
        }
      }
    }
    if (std::ranges::any_of(plans, &BuildPlan::declares_tests)) {
      std::erase_if(plans, [](const BuildPlan& plan) { return !plan.declares_tests; });
      break;
    }
    level = next;
  }
  return plans;
}

BuildPlan find_build(const Project& project, const Config& config) {
  const bool wants_tests = !config.replaces_tests();
  const fs::path folder =
      config.build_root.value_or("").empty() ? project.root : project.root / *config.build_root;
  const std::optional<BuildPlan> top = read_folder(project, folder, config, wants_tests);
  if (top && (top->declares_tests || !wants_tests || config.build_root)) return *top;
  if (config.build_root) {
    throw Error("there is no build file in " + folder.string(),
                "Set build_root in culprit.toml to the folder of the top CMakeLists.txt, "
                "meson.build, configure.ac or Makefile.");
  }
  const std::vector<BuildPlan> nested = nested_plans(project, config);
  if (nested.size() == 1 && (nested[0].declares_tests || !top)) return nested[0];
  if (top) return *top;
  if (nested.size() > 1) {
    std::vector<std::string> names;
    names.reserve(nested.size());
    for (const BuildPlan& plan : nested) names.push_back(plan.root);
    throw Error(
        fmt::format("several folders have a build of their own: {}", fmt::join(names, ", ")),
        fmt::format("Run Culprit on one of them, or choose one in culprit.toml:\n"
                    "  build_root = \"{}\"",
                    names[0]));
  }
  if (!wants_tests) return {};
  throw Error(fmt::format("found no {} build in {}",
                          config.build_system.empty() ? "CMake, Meson, Autotools or Make"
                                                      : config.build_system,
                          project.root.string()),
              "Say how to build and test the project in culprit.toml:\n"
              "  build = \"$CC -o unit *.c\"\n  [[test]]\n  command = \"./unit\"");
}

/// The file that shows when a folder was last configured for this plan, if it ever was.
std::optional<fs::path> configuration_mark(const Project& project, const BuildPlan& plan,
                                           const fs::path& folder) {
  const fs::path source = project.root / plan.root;
  std::error_code differs;
  if (plan.system == BuildSystem::cmake && holds(folder, "CMakeCache.txt") &&
      fs::equivalent(read_cmake_cache(folder)["CMAKE_HOME_DIRECTORY"].value, source, differs)) {
    return folder / "CMakeCache.txt";
  }
  const char* name =
      plan.system == BuildSystem::meson ? "meson-private/cmd_line.txt" : "config.status";
  if (plan.system != BuildSystem::cmake && holds(folder, name)) return folder / name;
  return std::nullopt;
}

/// The one that was configured last.
std::optional<fs::path> find_existing_build(const Project& project, const BuildPlan& plan) {
  std::set<fs::path> folders = {project.root / plan.root};
  for (const fs::path& top : {project.root, project.root / plan.root}) {
    for (const fs::path& folder : subfolders(top)) {
      if (is_build_folder(folder)) folders.insert(folder);
      if (!has_any(lower(folder.filename().native()), {"build", "out"})) continue;
      for (const fs::path& second : subfolders(folder)) {
        if (is_build_folder(second)) folders.insert(second);
        if (second.filename() != "build") continue;
        for (const fs::path& third : subfolders(second)) folders.insert(third);
      }
    }
  }
  std::optional<fs::path> newest;
  fs::file_time_type newest_time = fs::file_time_type::min();
  for (const fs::path& folder : folders) {
    const std::optional<fs::path> mark = configuration_mark(project, plan, folder);
    if (!mark || fs::last_write_time(*mark) <= newest_time) continue;
    newest_time = fs::last_write_time(*mark);
    newest = within(folder, project.root);
  }
  return newest;
}

std::string take_preset(std::vector<std::string>& options) {
  std::string preset;
  for (auto option = options.begin(); option != options.end();) {
    if (*option == "--preset" && option + 1 != options.end()) {
      preset = option[1];
      option = options.erase(option, option + 2);
    } else if (option->starts_with("--preset=")) {
      preset = option->substr(option->find('=') + 1);
      option = options.erase(option);
    } else {
      ++option;
    }
  }
  return preset;
}

void choose_options(const Project& project, const Config& config, BuildPlan& plan) {
  if (plan.system == BuildSystem::cmake) {
    plan.preset = take_preset(plan.options);
    if (plan.preset.empty() && config.preset) plan.preset = *config.preset;
    if (!plan.preset.empty() || config.preset) return;
  }
  plan.existing_build = find_existing_build(project, plan);
  if (plan.existing_build) {
    const fs::path folder = project.root / *plan.existing_build;
    plan.inherited_options = plan.system == BuildSystem::cmake   ? cmake_options_of(folder)
                             : plan.system == BuildSystem::meson ? meson_options_of(folder)
                                                                 : configure_options_of(folder);
  } else if (plan.system == BuildSystem::cmake) {
    plan.preset = choose_preset(project.root / plan.root);
  }
  plan.guessed = !plan.preset.empty() || !plan.inherited_options.empty();
}

/// Within the copy and where the user's is, since tests find their data by "../".
fs::path choose_build_folder(const Project& project, const BuildPlan& plan) {
  if (plan.existing_build && is_build_folder(project.root / *plan.existing_build) &&
      !fs::is_symlink(project.root / *plan.existing_build)) {
    return *plan.existing_build;
  }
  const fs::path usual = project.root / plan.root / "build";
  const bool is_free = !fs::is_symlink(usual) && (!fs::exists(usual) || is_build_folder(usual) ||
                                                  (fs::is_directory(usual) && fs::is_empty(usual)));
  return plan.root / (is_free ? "build" : "culprit-build");
}

std::optional<fs::path> find_test_script(const Project& project, const BuildPlan& plan) {
  for (const char* folder : {"", "scripts", "test", "tests", "tools"}) {
    for (const char* stem : {"run-tests", "run_tests", "runtests"}) {
      for (const char* extension : {".sh", ".py"}) {
        fs::path script = plan.root / folder / (std::string(stem) + extension);
        if (holds(project.root, script)) return script;
      }
    }
  }
  return std::nullopt;
}

/// A checkout, unlike a release, lacks `configure`, and needs the tools that its macros name.
std::vector<std::pair<std::string, std::string>> tools_of_autotools(const fs::path& folder) {
  std::vector<std::pair<std::string, std::string>> tools = {{"make", "make"}};
  if (holds(folder, "configure")) return tools;
  tools.emplace_back("autoreconf", "autoconf automake");
  const std::string macros = "\n" + read_if_present(folder / "configure.ac");
  if (has_any(macros, {"\nLT_INIT", "\nAC_PROG_LIBTOOL"}))
    tools.emplace_back("libtoolize", "libtool");
  if (has_any(macros, {"\nAM_GNU_GETTEXT_VERSION"}))
    tools.emplace_back("autopoint", "autopoint gettext");
  return tools;
}

std::string describe(const Config& config, const BuildPlan& plan) {
  if (plan.system == BuildSystem::command) {
    return config.build ? fmt::format("Building with `{}`, from culprit.toml.", trim(*config.build))
                        : "There is no build step; culprit.toml has the test commands.";
  }
  std::string text = fmt::format("Building with {}", to_string(plan.system));
  if (!plan.root.empty()) text += fmt::format(" in {}/", plan.root.string());
  if (!plan.preset.empty()) text += fmt::format(", preset {}", plan.preset);
  if (!plan.inherited_options.empty()) {
    const fs::path& folder = *plan.existing_build;
    text += fmt::format(", with the options of {}/", folder.empty() ? "." : folder.string());
  }
  if (!plan.options.empty()) text += fmt::format(", with {}", fmt::join(plan.options, " "));
  return text + ".";
}

}  // namespace

std::string_view to_string(BuildSystem system) {
  constexpr std::array names = {"culprit.toml", "CMake", "Meson", "Autotools", "Make"};
  return names.at(static_cast<std::size_t>(system));
}

BuildPlan plan_build(const Project& project, const Config& config, const BuildOptions& options) {
  BuildPlan plan = config.build ? BuildPlan{.root = config.build_root.value_or("")}
                                : find_build(project, config);
  plan.options = config.options;
  plan.options.insert(plan.options.end(), options.configure_arguments.begin(),
                      options.configure_arguments.end());
  if (config.build && !plan.options.empty() && !has_any(*config.build, {"$@", "$*"})) {
    throw Error(
        fmt::format("the build command in culprit.toml has no place for {}", plan.options[0]),
        "Put \"$@\" where the options belong.");
  }
  if (plan.system != BuildSystem::command && plan.system != BuildSystem::make) {
    choose_options(project, config, plan);
  }
  plan.roles = role_rules(project.root, config);
  plan.roles.push_back(made_by_build(project.root));
  plan.build_folder = plan.root;
  if (plan.system == BuildSystem::cmake || plan.system == BuildSystem::meson) {
    plan.build_folder = choose_build_folder(project, plan);
    plan.roles.push_back(
        {Role::generated, "/" + plan.build_folder.string(), "in the build folder"});
  }
  if (!plan.declares_tests) plan.test_script = find_test_script(project, plan);
  plan.notes.push_back(describe(config, plan));
  return plan;
}

std::vector<std::pair<std::string, std::string>> needed_tools(const Project& project,
                                                              const BuildPlan& plan) {
  switch (plan.system) {
    case BuildSystem::cmake:
      return {{"cmake", "cmake"}, {"ctest", "cmake"}, {"ninja", "ninja-build"}};
    case BuildSystem::meson:
      return {{"meson", "meson"}, {"ninja", "ninja-build"}};
    case BuildSystem::autotools:
      return tools_of_autotools(project.root / plan.root);
    case BuildSystem::make:
      return {{"make", "make"}};
    case BuildSystem::command:
      break;
  }
  return {};
}

}  // namespace culprit
