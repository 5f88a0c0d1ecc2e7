#include "analysis/runner/build.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/runner/build/build_systems.h"
#include "analysis/runner/build/failure.h"
#include "analysis/runner/build/targets.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

std::vector<TestCommand> build_with_command(Workspace& workspace) {
  if (!workspace.config.build) return {};
  workspace.rebuild_if_needed([&] {
    std::vector<std::string> words = workspace.options(false);
    words.insert(words.begin(), {"sh", "-c", *workspace.config.build, "build"});
    workspace.run(building, {words, workspace.source()});
  });
  return linked_test_programs(workspace);
}

std::vector<TestCommand> build_and_discover(Workspace& workspace) {
  switch (workspace.plan.system) {
    case BuildSystem::cmake:
      return build_with_cmake(workspace);
    case BuildSystem::meson:
      return build_with_meson(workspace);
    case BuildSystem::autotools:
    case BuildSystem::make:
      return build_with_make(workspace);
    case BuildSystem::command:
      break;
  }
  return build_with_command(workspace);
}

/// A script that does not name the build folder expects to start in it.
TestCommand script_test(const Workspace& workspace) {
  const fs::path& name = *workspace.plan.test_script;
  const fs::path script = workspace.in_copy(name);
  const bool names_build =
      has_any(read_file(script), {"build/", "\"build\"", "'build'", "cd build"});
  Command command = {{name.extension() == ".py" ? "python3" : "bash", script},
                     names_build ? workspace.source() : workspace.build_folder()};
  workspace.monitor.note(
      fmt::format("The build lists no tests, so {} is run{}.", name.string(),
                  command.directory == workspace.source() ? "" : " in the build folder"));
  return {.name = name, .command = workspace.with_compilers(command)};
}

[[noreturn]] void report_no_tests(const BuildPlan& plan) {
  const char* how = "";
  if (plan.system == BuildSystem::cmake) {
    how =
        "Register them with add_test(), or pass the option that builds them after --, as in "
        "`culprit run -- -DBUILD_TESTS=ON`. Or list";
  } else if (plan.system == BuildSystem::meson) {
    how = "Register them with test(), or pass the option that builds them after --. Or list";
  } else {
    how = plan.system == BuildSystem::command ? "List"
                                              : "Give the Makefile a `check` target, or list";
  }
  throw Error("the project builds, but no tests were found",
              fmt::format("{} them in culprit.toml:\n  [[test]]\n  command = \"./unit\"", how));
}

/// CTest and Meson allow one name in several folders.
void make_names_unique(std::vector<TestCommand>& tests) {
  std::set<std::string> taken;
  for (TestCommand& test : tests) {
    const std::string name = test.name;
    for (int copy = 2; !taken.insert(test.name).second; ++copy) {
      test.name = fmt::format("{} ({})", name, copy);
    }
  }
}

Build build_in(Workspace& workspace) {
  const Config& config = workspace.config;
  std::vector<TestCommand> tests = build_and_discover(workspace);
  workspace.copy.accept_build();
  if (config.replaces_tests()) tests.clear();
  if (tests.empty() && config.tests.empty() && workspace.plan.test_script) {
    tests.push_back(script_test(workspace));
  }
  for (TestCommand& test : tests) {
    test.harness = config.harness;
    test.command.environment.insert(config.environment.begin(), config.environment.end());
    if (config.timeout_seconds) test.timeout_seconds = config.timeout_seconds;
  }
  for (TestCommand& test : configured_tests(workspace)) {
    if (!test.timeout_seconds) test.timeout_seconds = config.timeout_seconds;
    tests.push_back(std::move(test));
  }
  if (tests.empty()) report_no_tests(workspace.plan);
  make_names_unique(tests);
  return {.tests = std::move(tests),
          .set_aside = config.set_aside,
          .binaries = workspace.toolchain.binaries(),
          .files = workspace.copy.hashes(),
          .layout = workspace.copy.layout()};
}

}  // namespace

Build build_project(const Project& project, const BuildOptions& options, const Monitor& monitor) {
  try {
    const Config config = read_config(project.root);
    const BuildPlan plan = plan_build(project, config, options);
    require_tools(project, plan);
    for (const std::string& note : plan.notes) monitor.note(note);
    Workspace workspace(project, config, plan, monitor);
    return build_in(workspace);
  } catch (const fs::filesystem_error& error) {
    throw Error(
        fmt::format("cannot prepare the build: {}: {}", error.path1().string(),
                    error.code().message()),
        fmt::format(
            "Check that {} is writable and has room, or set CULPRIT_STATE to another folder.",
            project.state.string()));
  }
}

}  // namespace culprit
