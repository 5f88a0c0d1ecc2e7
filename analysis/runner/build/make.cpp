// Builds with Make, after a configure script if there is one.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/runner/build/build_files.h"
#include "analysis/runner/build/build_systems.h"
#include "analysis/runner/build/recipe.h"
#include "analysis/runner/build/shell_line.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/runner/build/targets.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Words = std::vector<std::string>;

bool is_automake(const Workspace& workspace) {
  return workspace.plan.system == BuildSystem::autotools &&
         fs::exists(workspace.source() / "Makefile.am");
}

void configure(const Workspace& workspace) {
  const fs::path source = workspace.source();
  const fs::path memo = workspace.memo("configured");
  if (fs::exists(memo) && find_makefile(source)) return;
  if (!fs::exists(source / "configure")) {
    const ProcessResult result = workspace.attempt(configuring, {{"autoreconf", "-fi"}, source});
    if (!result.succeeded() && !fs::exists(source / "autogen.sh"))
      workspace.fail(configuring, result);
    if (!result.succeeded()) {
      workspace.run(configuring, {{"sh", "autogen.sh"}, source, {{"NOCONFIGURE", "1"}}});
    }
  }
  save_state(memo, workspace.configure_with_guesses([&](bool guessing) {
    Words words = workspace.options(guessing);
    words.insert(words.begin(),
                 {"sh", "-c", R"(chmod +x configure && exec ./configure "$@")", "sh"});
    return workspace.attempt(configuring, {words, source});
  }));
}

/// A compiler that the Makefile names bare is found among the wrappers by PATH. One that it names
/// by a full path, or that this machine lacks, is replaced on the command line, with its flags.
Words compiler_overrides(const Workspace& workspace) {
  std::map<std::string, std::string> overrides;
  for (const std::string& line : split(read_makefiles(workspace.source()), "\n")) {
    const std::size_t equals = line.find('=');
    const std::string name(trim(line.substr(0, equals), " \t:"));
    if (equals == line.npos || !is_any(name, {"CC", "CXX", "LD"})) continue;
    Words words = split(line.substr(equals + 1), " \t");
    if (!words.empty() && words[0].ends_with("ccache")) words.erase(words.begin());
    if (words.empty() || !names_compiler(fs::path(words[0]).filename().native())) continue;
    if (!has_any(words[0], {"/"}) && fs::exists(workspace.toolchain.bin() / words[0])) continue;
    words[0] = has_any(words[0], {"++"}) ? "c++" : "cc";
    overrides[name] = fmt::format("{}={}", name, fmt::join(words, " "));
  }
  Words words;
  for (const auto& [name, word] : overrides) words.push_back(word);
  return words;
}

Command make(const Workspace& workspace, const Words& arguments) {
  Words words = compiler_overrides(workspace);
  words.insert(words.begin(), "make");
  if (workspace.plan.system == BuildSystem::make) {
    std::ranges::copy(workspace.options(false), std::back_inserter(words));
  }
  words.insert(words.end(), arguments.begin(), arguments.end());
  return {words, workspace.source()};
}

/// A call of make in which culprit-recipe is the shell of the `actions`, in every Makefile.
Command holding(const Workspace& workspace, const std::set<std::string>& actions,
                const Words& arguments) {
  const fs::path shell = workspace.toolchain.lib() / "culprit-recipe";
  write_file(workspace.memo("hold.mk"),
             fmt::format("{0}: private SHELL := {1}\n{0}: private .SHELLFLAGS = $@\n",
                         fmt::join(actions, " "), replace_all(shell.native(), " ", "\\ ")));
  start_holding(workspace.memo("holding"));
  Command command = make(workspace, arguments);
  command.environment = {{"MAKEFILES", workspace.memo("hold.mk")},
                         {held_lines_variable, workspace.memo("holding")}};
  return command;
}

/// Whether a line of a recipe starts one of the project's programs, and not to make the target.
bool starts_a_program(std::string_view line) {
  if (!line.starts_with('\t')) return false;
  line = trim(line, "\t @-");
  return line.starts_with("./") &&
         !has_any(line.substr(std::min(line.find(' '), line.size())), {"$@"});
}

/// The targets whose recipes may run tests, from make's database.
std::set<std::string> test_actions(const Workspace& workspace) {
  if (is_automake(workspace)) return {std::string(automake_test_target), "check-local"};
  std::set<std::string> actions = {"test", "check", "tests", "run"};
  if (workspace.plan.test_target.empty()) return actions;
  actions.insert(workspace.plan.test_target);
  // Even a dry run executes the lines that mention $(MAKE), so it too needs the holding shell.
  const Command dry_run = holding(workspace, actions, {"-npk", workspace.plan.test_target});
  std::string target;
  for (const std::string& line : split(workspace.attempt(building, dry_run).output, "\n")) {
    if (!starts_with_any(line, {"#", "\t"})) target = line.substr(0, line.find(':'));
    const bool is_action = line.starts_with("#  Phony target") || starts_a_program(line);
    if (!is_action || has_any(target, {" ", "$", "=", "."})) continue;
    for (const std::string& word : words_of(target)) {
      if (has_any(word, {"test"}) || is_any(word, {"check", "run"})) actions.insert(target);
    }
  }
  return actions;
}

void build(const Workspace& workspace) {
  if (workspace.plan.system == BuildSystem::autotools) configure(workspace);
  const std::string& target = workspace.plan.test_target;
  const bool lists_own_tests = !workspace.config.tests.empty() && !workspace.config.discover;
  if (!workspace.config.targets.empty()) {
    workspace.run(building, make(workspace, workspace.config.targets));
    if (lists_own_tests) return;
  }
  const std::set<std::string> actions = test_actions(workspace);
  // Many Makefiles are wrong in parallel, and then right one step at a time.
  const auto attempt = [&](Words goals) {
    goals.push_back(jobs_flag());
    ProcessResult result = workspace.attempt(building, holding(workspace, actions, goals));
    if (result.succeeded()) return result;
    fs::remove(workspace.toolchain.rejection_mark());
    goals.pop_back();
    return workspace.attempt(building, holding(workspace, actions, goals));
  };
  const auto require = [&](const ProcessResult& result) {
    if (!result.succeeded()) workspace.fail(building, result);
  };
  if (target.empty()) return require(attempt({}));

  // A program named like the target would make it look done.
  const std::vector<fs::path> binaries = workspace.toolchain.binaries();
  if (std::ranges::count(binaries, workspace.source() / target) > 0)
    fs::remove(workspace.source() / target);

  // The test target goes first, as it may set flags of its own. It may also take the default
  // target for granted.
  const auto build_tests = [&] {
    ProcessResult result = attempt({target});
    fs::remove_all(workspace.memo("held"));
    fs::rename(workspace.memo("holding"), workspace.memo("held"));
    return result;
  };
  const ProcessResult tests = build_tests();
  if (tests.succeeded() && !workspace.config.targets.empty()) return;
  const ProcessResult rest = attempt({});
  if (tests.succeeded()) {
    if (fs::exists(workspace.toolchain.rejection_mark()) || workspace.toolchain.binaries().empty())
      require(rest);
    return;
  }
  require(rest);
  require(build_tests());
}

/// A line that starts a program of the build's, as a test of its own.
std::optional<TestCommand> as_test(const Workspace& workspace, const HeldLine& line,
                                   const std::vector<fs::path>& binaries) {
  if (!is_plain_call(line.shell_line, line.directory)) return std::nullopt;
  Command command = shell_command(line.shell_line, line.directory);
  const fs::path program = fs::canonical(command.directory / command.arguments[0]);
  if (std::ranges::count(binaries, program) == 0) return std::nullopt;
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
  Command command = make(workspace, {"-k", "--eval=.PHONY: " + target, target});
  command.directory = folder;
  const fs::path place = within(folder, workspace.source()).value_or("");
  return {.name = "make " + (place / target).string(),
          .command = workspace.with_compilers(command),
          .serial = true};
}

std::vector<TestCommand> list_tests(const Workspace& workspace) {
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
  for (const HeldLine& line : lines) {
    std::optional<TestCommand> test = as_test(workspace, line, binaries);
    // A line that comes twice may be meant for two builds of its program.
    if (!test || std::ranges::count(tests, test->name, &TestCommand::name) > 0) {
      workspace.monitor.note(
          fmt::format("The tests run as `make {}`.", workspace.plan.test_target));
      return {whole_target(workspace, workspace.plan.test_target, workspace.source())};
    }
    tests.push_back(std::move(*test));
  }
  if (!tests.empty()) {
    workspace.monitor.note(
        fmt::format("The tests are the programs that `make {}` runs.", workspace.plan.test_target));
    return tests;
  }
  return linked_test_programs(workspace);
}

}  // namespace

std::vector<TestCommand> build_with_make(Workspace& workspace) {
  workspace.rebuild_if_needed([&] { build(workspace); });
  for (const std::string& note :
       load_state<Words>(workspace.memo("configured")).value_or(Words{})) {
    workspace.monitor.note(note);
  }
  if (!workspace.config.tests.empty() && !workspace.config.discover) return {};
  return list_tests(workspace);
}

}  // namespace culprit
