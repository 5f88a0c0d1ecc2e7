// culprit doctor: what a run would build, run and rank, and what is missing. It builds nothing.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>

#include "analysis/runner/build/failure.h"
#include "analysis/runner/build/plan.h"
#include "analysis/runner/build/toolchain.h"
#include "analysis/runner/build/user_files.h"
#include "analysis/sandbox/sandbox.h"
#include "analysis/support/temporary_folder.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"
#include "server/cli/command.h"

namespace culprit::cli {
namespace {

struct DoctorOptions {
  std::string folder;
  bool all_files = false;
  BuildOptions build;
};

class Doctor {
 public:
  explicit Doctor(const DoctorOptions& options)
      : options_(options), project_(open_project(options.folder)) {}

  int examine() {
    check_toolchain();
    check_sandbox();
    heading("Project");
    line(project_.root.string());
    line("State is kept in " + project_.state.string());
    try {
      const Config config = read_config(project_.root);
      const BuildPlan plan = plan_build(project_, config, options_.build);
      show_build(plan);
      show_tests(config, plan);
      show_code(config, plan);
    } catch (const Error& error) {
      problems_.push_back(error);
    }
    for (const std::string& path : missing_submodules(project_.root)) {
      problems_.emplace_back(fmt::format("the submodule {} is empty", path),
                             "Run: git submodule update --init --recursive");
    }
    return conclude();
  }

 private:
  static void heading(std::string_view text) { fmt::print("\n{}\n", text); }
  static void line(std::string_view text, int indent = 2) {
    for (const std::string& part : split(text, "\n")) {
      fmt::print("{:{}}{}\n", "", indent, printable(part));
    }
  }

  static std::string version_of(const fs::path& program) {
    const std::vector<std::string> lines =
        split(run_process({{program, "--version"}}).output, "\n");
    return lines.empty() ? "" : lines[0];
  }

  void check_toolchain() {
    fmt::print("Toolchain\n");
    try {
      Toolchain::fingerprint();
      line(version_of(clang_path(false)));
      const ProcessResult loading =
          run_process({{clang_path(true), "-fplugin=" + plugin_path().string(), "-fsyntax-only",
                        "-xc++", "-include", "cstdlib", "/dev/null"}});
      if (!loading.succeeded()) {
        throw Error(
            "Clang cannot compile with Culprit's plugin:\n" + loading.output,
            "Install the standard headers (apt install g++), or rebuild Culprit for this Clang.");
      }
      line("The plugin loads: " + plugin_path().string());
    } catch (const Error& error) {
      problems_.push_back(error);
    }
  }

  /// A run does without one, so its absence is no problem.
  static void check_sandbox() try {
    const TemporaryFolder folder;
    const auto made = [&](const char* name) {
      fs::create_directory(folder.path() / name);
      return folder.path() / name;
    };
    const Sandbox sandbox(
        {.project = made("project"), .layers = made("layers"), .runtime_folder = made("runtime")});
    line("The sandbox for experiments works.");
  } catch (const NoSandbox& error) {
    line(fmt::format("There will be no experiments or fixes, for want of a sandbox: {}",
                     error.what()));
    line(error.remedy(), 4);
  }

  void show_build(const BuildPlan& plan) {
    heading("Build");
    for (const std::string& note : plan.notes) line(note);
    for (const auto& [tool, package] : needed_tools(project_, plan)) {
      if (const auto path = find_program(tool)) line("Found " + path->string());
    }
    try {
      require_tools(project_, plan);
    } catch (const Error& error) {
      problems_.push_back(error);
    }
  }

  void show_tests(const Config& config, const BuildPlan& plan) {
    heading("Tests");
    for (const TestConfig& test : config.tests) {
      line(fmt::format("{}: `{}`{}", test.origin, trim(test.command),
                       test.inputs.empty() ? "" : " for each of " + test.inputs));
    }
    if (!config.replaces_tests()) line(discovery(plan));
    if (!config.set_aside.empty()) {
      line(fmt::format("Set aside: {}", fmt::join(config.set_aside, ", ")));
    }
  }

  static std::string discovery(const BuildPlan& plan) {
    std::string text;
    if (plan.test_script) {
      text = fmt::format("The build declares none, so {} will run.", plan.test_script->string());
    } else if (!plan.declares_tests) {
      text = "The build declares none, so the programs made from test code will run, if any.";
    } else if (plan.test_target.empty()) {
      text = fmt::format("Those that {} lists.",
                         plan.system == BuildSystem::cmake ? "CTest" : "Meson");
    } else {
      text = fmt::format("Those that `make {}` runs.", plan.test_target);
    }
    if (plan.test_switches.empty()) return text;
    return fmt::format("{}\nIf there are none by default, Culprit tries to switch them on with {}.",
                       text, listed(plan.test_switches));
  }

  void show_code(const Config& config, const BuildPlan& plan) {
    std::map<Role, std::map<std::string, std::vector<std::string>>> groups;
    std::vector<std::string> paths;
    for (const UserFile& file : list_user_files(project_, config.exclude)) {
      paths.push_back(file.path);
      if (file.kind != UserFile::Kind::file || !is_c_or_cpp(file.path)) continue;
      const auto [role, reason] =
          classify(file.path, read_file(project_.root / file.path), plan.roles);
      groups[role][reason].push_back(file.path);
    }
    if (!groups.contains(Role::product)) {
      problems_.emplace_back("no file counts as product code, so there is nothing to rank",
                             "Name it in culprit.toml:\n  [roles]\n  product = [\"src\"]");
    }

    heading("Code (only product code is ranked)");
    for (auto& [role, by_reason] : groups) {
      for (auto& [reason, files] : by_reason) {
        line(fmt::format("{}, {}: {}", to_string(role), counted(files.size(), "file"), reason));
        show_files(files);
      }
    }
    line(
        "Files that only the build makes are generated code. [roles] in culprit.toml overrides the "
        "rest.");
    for (const RoleRule& rule : config.roles) {
      if (std::ranges::any_of(paths,
                              [&](const auto& path) { return path_matches(rule.glob, path); }))
        continue;
      line(fmt::format("No file matches {}.", rule.reason));
    }
  }

  void show_files(std::vector<std::string>& files) const {
    constexpr std::size_t most = 8;
    std::ranges::sort(files);
    if (options_.all_files || files.size() <= most) {
      for (const std::string& file : files) line(file, 4);
      return;
    }
    std::map<std::string, std::size_t> folders;
    for (const std::string& file : files) {
      const std::vector<std::string> names = split(file, "/");
      ++folders[names.size() == 1 ? "." : names.size() == 2 ? names[0] : names[0] + "/" + names[1]];
    }
    for (const auto& [folder, count] : folders) line(fmt::format("{}/ ({})", folder, count), 4);
  }

  int conclude() const {
    heading(problems_.empty() ? "Nothing that Culprit can check without building is missing."
                              : "Problems");
    for (const Error& problem : problems_) {
      line(problem.what());
      line(problem.remedy(), 4);
    }
    return problems_.empty() ? exit_success : exit_trouble;
  }

  const DoctorOptions& options_;
  Project project_;
  std::vector<Error> problems_;
};

Subcommand doctor_command() {
  const auto options = std::make_shared<DoctorOptions>();
  return {
      .name = "doctor",
      .help = "Show what would be built, run and ranked, and what is missing",
      .arguments = {{.name = "DIR", .help = "The project's folder", .target = &options->folder},
                    {.name = "--files", .help = "List every file", .target = &options->all_files}},
      .trailing = &options->build.configure_arguments,
      .run = [options](const Monitor&) { return Doctor(*options).examine(); },
      .examples = {
          {"culprit doctor", "Check the toolchain and this folder's project."},
          {"culprit doctor --files", "See which files count as product code, one by one."}}};
}

const Registration registration(doctor_command);

}  // namespace
}  // namespace culprit::cli
