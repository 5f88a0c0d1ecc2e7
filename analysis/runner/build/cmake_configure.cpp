#include "analysis/runner/build/cmake_configure.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/runner/build/build_files.h"
#include "analysis/runner/build/cmake_downloads.h"
#include "analysis/runner/build/cmake_presets.h"
#include "analysis/runner/build/shell_line.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Words = std::vector<std::string>;

/// Runs after each project() call.
constexpr std::string_view project_hook = R"cmake(
# A project or its toolchain file may name another compiler by its full path.
macro(culprit_use_wrappers)
  foreach(culprit_language C CXX)
    foreach(culprit_rule COMPILE_OBJECT LINK_EXECUTABLE CREATE_SHARED_LIBRARY CREATE_SHARED_MODULE)
      set(culprit_rule CMAKE_${culprit_language}_${culprit_rule})
      if(DEFINED ${culprit_rule})
        string(REPLACE "<CMAKE_${culprit_language}_COMPILER>" "\"${CULPRIT_${culprit_language}}\""
               ${culprit_rule} "${${culprit_rule}}")
      endif()
    endforeach()
  endforeach()
endmacro()

function(culprit_drop_linters folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(linter CLANG_TIDY CPPCHECK CPPLINT INCLUDE_WHAT_YOU_USE)
    set_property(TARGET ${targets} PROPERTY C_${linter})
    set_property(TARGET ${targets} PROPERTY CXX_${linter})
  endforeach()
  get_directory_property(subfolders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    culprit_drop_linters("${subfolder}")
  endforeach()
endfunction()

culprit_use_wrappers()
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  enable_testing()
  if(NOT CMAKE_VERSION VERSION_LESS 3.19)
    cmake_language(DEFER CALL culprit_drop_linters "${CMAKE_SOURCE_DIR}")
  endif()
endif()
)cmake";

/// What a finished configure step leaves for later runs.
struct Configured {
  std::string stamp;
  Words notes;
  Words environment;  ///< Names and values in turn.

  CULPRIT_FIELDS(stamp, notes, environment)
};

Command full_command(const Workspace& workspace, bool with_preset, bool with_inherited) {
  const std::string cc = workspace.toolchain.compiler(false);
  const std::string cxx = workspace.toolchain.compiler(true);
  Words words = {"cmake",
                 "-S",
                 workspace.source(),
                 "-B",
                 workspace.build_folder(),
                 "-Wno-dev",
                 "--no-warn-unused-cli"};
  if (with_preset) words.push_back("--preset=" + workspace.plan.preset);
  std::ranges::copy(workspace.options(with_inherited), std::back_inserter(words));
  words.insert(words.end(),
               {uses_makefiles(workspace) ? "-GUnix Makefiles" : "-GNinja",
                "-DCMAKE_C_COMPILER=" + cc, "-DCMAKE_CXX_COMPILER=" + cxx, "-DCULPRIT_C=" + cc,
                "-DCULPRIT_CXX=" + cxx, "-DCMAKE_CXX_SCAN_FOR_MODULES=OFF",
                "-DCMAKE_PROJECT_INCLUDE=" + workspace.memo("project.cmake").string()});
  return {words, workspace.source()};
}

ProcessResult configure_anew(Workspace& workspace, bool guessing) {
  const BuildPlan& plan = workspace.plan;
  const bool with_preset = !plan.preset.empty() && (guessing || !plan.guessed);
  workspace.environment = workspace.config.environment;
  if (with_preset) workspace.environment.merge(preset_environment(workspace.source(), plan.preset));
  fs::remove(workspace.build_folder() / "CMakeCache.txt");
  return configure_offline_if_need_be(workspace, full_command(workspace, with_preset, guessing));
}

Command reconfigure(const Workspace& workspace, const Words& options = {}) {
  Command command = {{"cmake", "-Wno-dev", workspace.build_folder()}, workspace.source()};
  command.arguments.insert(command.arguments.end(), options.begin(), options.end());
  return command;
}

/// The options that would turn tests on, but for those that the user has set.
Words test_switches(const Workspace& workspace) {
  CMakeCache cache = read_cmake_cache(workspace.build_folder());
  std::set<std::string> names(workspace.plan.test_switches.begin(),
                              workspace.plan.test_switches.end());
  for (const auto& [name, entry] : cache) {
    if (entry.type == "BOOL" && names_test_switch(name)) names.insert(name);
  }
  Words options;
  for (const std::string& name : names) {
    const bool is_on = is_any(lower(cache[name].value), {"on", "1", "true", "yes", "y"});
    const auto sets_it = [&](const std::string& option) {
      return has_any(option, {name + "=", name + ":"});
    };
    if (is_on != is_negative_switch(name) ||
        starts_with_any(lower(name), {"gtest_", "gmock_", "catch_", "doctest_"}) ||
        std::ranges::any_of(workspace.plan.options, sets_it)) {
      continue;
    }
    options.push_back(fmt::format("-D{}={}", name, is_on ? "OFF" : "ON"));
  }
  return options;
}

void switch_tests_on(const Workspace& workspace, Words& notes) {
  if (workspace.config.replaces_tests()) return;
  if (!declared_tests(workspace.build_folder()).empty()) return;
  const Words options = test_switches(workspace);
  if (options.empty()) return;
  notes.push_back(switched_on_note(options));
  const ProcessResult result =
      configure_offline_if_need_be(workspace, reconfigure(workspace, options));
  if (result.succeeded()) return;
  workspace.monitor.note(notes.back());
  workspace.fail(configuring, result);
}

void read_test_file(const fs::path& file, Words& tests, int depth = 0) {
  constexpr int deepest = 64;
  for (const std::string& line : split(read_if_present(file), "\n")) {
    const std::string_view text = trim(line);
    if (text.starts_with("add_test(")) tests.emplace_back(text);
    if (!starts_with_any(text, {"subdirs(", "include("}) || depth > deepest) continue;
    const std::size_t start = text.find('(') + 1;
    const Words names = unquote_words(text.substr(start, text.rfind(')') - start));
    if (names.empty()) continue;
    const fs::path path = file.parent_path() / names[0];
    read_test_file(text.starts_with("subdirs") ? path / "CTestTestfile.cmake" : path, tests,
                   depth + 1);
  }
}

}  // namespace

void configure_cmake(Workspace& workspace) {
  std::string stamp = workspace.options_stamp();
  if (!workspace.plan.preset.empty()) {
    stamp += read_if_present(workspace.source() / "CMakePresets.json") +
             read_if_present(workspace.source() / "CMakeUserPresets.json");
  }
  // The cache would keep an option's old default.
  const Changes& changes = workspace.copy.changes();
  const bool edited = std::ranges::any_of(changes.edited, [](const std::string& path) {
    return ends_with_any(path, {"CMakeLists.txt", ".cmake"});
  });

  const fs::path memo = workspace.memo("configured");
  std::optional<Configured> configured = load_state<Configured>(memo);
  if (configured && configured->stamp == stamp && !edited &&
      fs::exists(workspace.build_folder() / "CMakeCache.txt")) {
    for (std::size_t i = 0; i + 1 < configured->environment.size(); i += 2) {
      workspace.environment[configured->environment[i]] = configured->environment[i + 1];
    }
    // The build files may list sources by a glob, or copy test data while configuring.
    if (!changes.added.empty() || !changes.removed.empty() ||
        !std::ranges::all_of(changes.edited, is_c_or_cpp)) {
      workspace.run(configuring, reconfigure(workspace));
    }
  } else {
    fs::remove(memo);
    write_file(workspace.memo("project.cmake"), project_hook);
    write_file(workspace.build_folder() / ".cmake/api/v1/query/codemodel-v2", "");
    borrow_downloads(workspace);
    configured = {.stamp = stamp};
    configured->notes = workspace.configure_with_guesses(
        [&](bool guessing) { return configure_anew(workspace, guessing); });
    switch_tests_on(workspace, configured->notes);
    for (const auto& [name, value] : workspace.environment) {
      configured->environment.insert(configured->environment.end(), {name, value});
    }
    save_state(memo, *configured);
  }
  for (const std::string& note : configured->notes) workspace.monitor.note(note);
  note_stand_ins(workspace);
}

void prefer_makefiles(const Workspace& workspace) {
  write_file(workspace.memo("makefiles"), "");
  fs::remove(workspace.memo("configured"));
  fs::remove_all(workspace.build_folder());
}

bool uses_makefiles(const Workspace& workspace) { return fs::exists(workspace.memo("makefiles")); }

Words declared_tests(const fs::path& build_folder) {
  Words tests;
  read_test_file(build_folder / "CTestTestfile.cmake", tests);
  return tests;
}

}  // namespace culprit
