// Turns the recipe lines that a Make build held back into tests.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/runner/build/make.h"
#include "analysis/runner/build/recipe.h"
#include "analysis/runner/build/shell_line.h"
#include "analysis/runner/build/targets.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

/// A line that starts a program of the build's, as a test of its own.
std::optional<TestCommand> as_test(const Workspace& workspace, const HeldLine& line,
                                   const std::vector<fs::path>& binaries) {
  std::vector<std::string> programs = programs_in(line.shell_line);
  std::erase(programs, "cd");
  // A line that writes a file may be there for the next line.
  if (programs.size() != 1 || has_any(line.shell_line, {">"})) return std::nullopt;
  const auto is_it = [&](const fs::path& binary) {
    return binary.filename() == fs::path(programs[0]).filename();
  };
  if (std::ranges::none_of(binaries, is_it)) return std::nullopt;
  Command command = shell_command(line.shell_line, line.directory);
  for (const std::string& setting : line.environment) {
    const std::string name = setting.substr(0, setting.find('='));
    if (!starts_with_any(name, {"MAKE", "MFLAGS", "CULPRIT_", "GIT_", "NINJA_", "CCACHE_"}) &&
        !is_any(name, {"CC", "CXX", "PWD", "OLDPWD", "SHLVL", "_", "LANGUAGE"})) {
      command.environment[name] = setting.substr(name.size() + 1);
    }
  }
  if (command.environment["PATH"] == workspace.with_compilers({}).environment["PATH"]) {
    command.environment.erase("PATH");
  }
  std::string name(trim(line.shell_line));
  if (name.starts_with("./")) name.erase(0, 2);
  name = (within(line.directory, workspace.source()).value_or("") / name).string();
  // Make would run them one after another.
  return TestCommand{.name = name, .command = command, .serial = true};
}

TestCommand whole_target(const Workspace& workspace, const std::string& target,
                         const fs::path& folder) {
  Command command = make_command(workspace, {"-k", "--eval=.PHONY: " + target, target});
  command.directory = folder;
  const fs::path place = within(folder, workspace.source()).value_or("");
  return {.name = "make " + (place / target).string(),
          .command = workspace.with_compilers(command),
          .serial = true};
}

}  // namespace

std::vector<TestCommand> list_make_tests(const Workspace& workspace) {
  const std::vector<HeldLine> lines = held_lines(workspace.memo("held"));
  const std::vector<fs::path> binaries = workspace.toolchain.binaries();
  std::vector<TestCommand> tests;
  if (is_automake(workspace)) {
    std::set<std::pair<std::string, std::string>> actions;
    for (const HeldLine& line : lines) actions.emplace(line.directory, line.target);
    for (const auto& [folder, target] : actions) {
      if (target != automake_test_target)
        tests.push_back(whole_target(workspace, target, folder));
      else
        std::ranges::move(automake_tests(workspace, folder), std::back_inserter(tests));
    }
    return tests;
  }

  // Make stops at the first failure, so where it is safe each line becomes a test of its own.
  bool whole = fs::exists(workspace.memo(whole_target_mark));
  for (const HeldLine& line : lines) {
    std::optional<TestCommand> test = as_test(workspace, line, binaries);
    // A line that comes twice may be meant for two builds of its program.
    whole |= !test || std::ranges::count(tests, test->name, &TestCommand::name) > 0;
    if (!whole) tests.push_back(std::move(*test));
  }
  if (whole) {
    workspace.monitor.note(fmt::format("The tests run as `make {}`.", workspace.plan.test_target));
    return {whole_target(workspace, workspace.plan.test_target, workspace.source())};
  }
  if (!tests.empty()) {
    workspace.monitor.note(
        fmt::format("The tests are the programs that `make {}` runs.", workspace.plan.test_target));
    return tests;
  }
  return linked_test_programs(workspace);
}

}  // namespace culprit
