#include "analysis/runner/build/make.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/runner/build/build_files.h"
#include "analysis/runner/build/build_systems.h"
#include "analysis/runner/build/recipe.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Words = std::vector<std::string>;

void configure(const Workspace& workspace) {
  const fs::path source = workspace.source();
  const fs::path memo = workspace.memo("configured");
  if (fs::exists(memo) && find_makefile(source)) return;
  if (!fs::exists(source / "configure")) {
    const ProcessResult result = workspace.attempt(configuring, {{"autoreconf", "-fi"}, source});
    if (!result.succeeded() && !fs::exists(source / "autogen.sh")) {
      workspace.fail(configuring, result);
    }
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
  int conditions = 0;
  for (const std::string& line : split(read_makefiles(workspace.source()), "\n")) {
    conditions += starts_with_any(trim(line, " "), {"ifeq", "ifneq", "ifdef", "ifndef"}) ? 1 : 0;
    conditions -= trim(line) == "endif" ? 1 : 0;
    const std::size_t equals = line.find('=');
    const std::string name(trim(line.substr(0, equals), " \t:"));
    if (equals == line.npos || !is_any(name, {"CC", "CXX", "LD"})) continue;
    Words words = split(line.substr(equals + 1), " \t");
    if (!words.empty() && words[0].ends_with("ccache")) words.erase(words.begin());
    if (words.empty() || !names_compiler(fs::path(words[0]).filename().native())) continue;
    if (!has_any(words[0], {"/"}) && fs::exists(workspace.toolchain.bin() / words[0])) continue;
    if (conditions > 0 && !fs::exists(words[0])) continue;  // Meant for another machine.
    words[0] = has_any(words[0], {"++"}) ? "c++" : "cc";
    overrides[name] = fmt::format("{}={}", name, fmt::join(words, " "));
  }
  Words words;
  for (const auto& [name, word] : overrides) words.push_back(word);
  return words;
}

/// A call of make in which culprit-recipe is the shell of the `actions`, in every Makefile.
Command holding(const Workspace& workspace, const std::set<std::string>& actions,
                const Words& arguments) {
  start_holding(workspace.memo("holding"));
  Command command = make_command(workspace, arguments);
  for (const char* setting : {"SHELL := culprit-recipe", ".SHELLFLAGS = $@"}) {
    command.arguments.push_back(
        fmt::format("--eval={}: private {}", fmt::join(actions, " "), setting));
  }
  command.environment = {{held_lines_variable, workspace.memo("holding")}};
  return command;
}

/// Whether a line of a recipe starts one of the project's programs, and not to make the target.
bool starts_a_program(std::string_view line, const std::string& target) {
  if (!line.starts_with('\t')) return false;
  const Words words = split(trim(line, "\t @-"), " \t;>");
  return std::ranges::any_of(words,
                             [](const std::string& word) { return word.starts_with("./"); }) &&
         std::ranges::none_of(words, [&](const std::string& word) {
           return is_any(word, {"$@", "-o", "-c", target});
         });
}

/// The targets whose recipes may run tests, from make's database.
std::set<std::string> test_actions(const Workspace& workspace) {
  if (is_automake(workspace)) return {std::string(automake_test_target), "check-local"};
  std::set<std::string> actions = {"test", "check", "tests", "run"};
  if (workspace.plan.test_target.empty()) return actions;
  actions.insert(workspace.plan.test_target);
  // Even a dry run executes the lines that mention $(MAKE), so it too needs the holding shell.
  const Command dry_run = holding(workspace, actions, {"-npk", workspace.plan.test_target});
  // The database lists the whole environment, so it stays out of the log.
  const ProcessResult database =
      run_process(workspace.as_step(dry_run),
                  {.stop = workspace.monitor.stop, .output_limit = std::size_t{64} << 20});
  std::string target;
  for (const std::string& line : split(database.output, "\n")) {
    if (!starts_with_any(line, {"#", "\t"})) target = line.substr(0, line.find(':'));
    const bool is_action = line.starts_with("#  Phony target") || starts_a_program(line, target);
    if (!is_action || has_any(target, {" ", "$", "=", "."})) continue;
    for (const std::string& word : words_of(target)) {
      if (has_any(word, {"test"}) || is_any(word, {"check", "run"})) actions.insert(target);
    }
  }
  return actions;
}

bool is_build_error(const Workspace& workspace, const ProcessResult& result) {
  return fs::exists(workspace.toolchain.rejection_mark()) ||
         has_any(result.output, {"linker command failed", "No rule to make target"});
}

/// Some Makefiles run each test to make a file, such as unit.ok, and so have run them by now.
/// Removing those files lets the tests run again. Returns whether there were any.
bool remove_test_results(const Workspace& workspace, fs::file_time_type since) {
  const std::map<std::string, std::uint64_t> users = workspace.copy.hashes();
  std::vector<fs::path> results;
  for (const auto& entry : fs::recursive_directory_iterator(workspace.project.copy())) {
    const std::string path = *within(entry.path(), workspace.project.copy());
    if (entry.is_symlink() || !entry.is_regular_file() || entry.last_write_time() < since) continue;
    if (!users.contains(path) &&
        ends_with_any(path, {".ok", ".out", ".log", ".result", ".res", ".diff", ".pass", ".passed",
                             ".stamp", ".run", ".done", ".tested"})) {
      results.push_back(entry.path());
    }
  }
  for (const fs::path& result : results) fs::remove(result);
  return !results.empty();
}

class MakeBuild {
 public:
  explicit MakeBuild(const Workspace& workspace)
      : workspace_(workspace),
        target_(workspace.plan.test_target),
        actions_(test_actions(workspace)) {}

  void run() const {
    if (target_.empty()) return require(attempt({}));
    // A program named like the target would make it look done.
    const fs::path namesake = workspace_.source() / target_;
    if (std::ranges::count(workspace_.toolchain.binaries(), namesake) > 0) fs::remove(namesake);
    const fs::path started = workspace_.memo("started");
    write_file(started, "now");

    // The test target goes first, as it may set flags of its own. It may also take the default
    // target for granted.
    ProcessResult tests = build_tests();
    const ProcessResult rest = workspace_.config.targets.empty() ? attempt({}) : ProcessResult{};
    if (!tests.succeeded()) {
      if (is_build_error(workspace_, rest)) require(rest);
      tests = build_tests();
      if (is_build_error(workspace_, tests) || workspace_.toolchain.binaries().empty()) {
        require(tests);
      }
    } else if (fs::exists(workspace_.toolchain.rejection_mark()) ||
               workspace_.toolchain.binaries().empty()) {
      require(rest);
    }
    if (is_automake(workspace_) || !held_lines(workspace_.memo("held")).empty()) {
      return require(tests);
    }

    if (remove_test_results(workspace_, fs::last_write_time(started)) || !tests.succeeded()) {
      write_file(workspace_.memo(whole_target_mark), "");
    }
  }

 private:
  ProcessResult attempt(Words goals) const {
    goals.push_back(jobs_flag());
    ProcessResult result = workspace_.attempt(building, holding(workspace_, actions_, goals));
    const bool is_wrong_code = fs::exists(workspace_.toolchain.rejection_mark()) &&
                               !has_any(result.output, {"file not found"});
    if (result.succeeded() || is_wrong_code) return result;
    // Many Makefiles are wrong in parallel, and right one step at a time.
    fs::remove(workspace_.toolchain.rejection_mark());
    goals.pop_back();
    return workspace_.attempt(building, holding(workspace_, actions_, goals));
  }

  ProcessResult build_tests() const {
    ProcessResult result = attempt({target_});
    fs::remove_all(workspace_.memo("held"));
    fs::rename(workspace_.memo("holding"), workspace_.memo("held"));
    return result;
  }

  void require(const ProcessResult& result) const {
    if (!result.succeeded()) workspace_.fail(building, result);
  }

  const Workspace& workspace_;
  const std::string& target_;
  std::set<std::string> actions_;
};

void build(const Workspace& workspace) {
  if (workspace.plan.system == BuildSystem::autotools) configure(workspace);
  if (!workspace.config.targets.empty()) {
    workspace.run(building, make_command(workspace, workspace.config.targets));
    if (workspace.config.replaces_tests()) return;
  }
  MakeBuild(workspace).run();
}

}  // namespace

bool is_automake(const Workspace& workspace) {
  return workspace.plan.system == BuildSystem::autotools &&
         fs::exists(workspace.source() / "Makefile.am");
}

Command make_command(const Workspace& workspace, const Words& arguments) {
  Words words = compiler_overrides(workspace);
  words.insert(words.begin(), "make");
  if (workspace.plan.system == BuildSystem::make) {
    std::ranges::copy(workspace.options(false), std::back_inserter(words));
  }
  words.insert(words.end(), arguments.begin(), arguments.end());
  return {words, workspace.source()};
}

std::vector<TestCommand> build_with_make(Workspace& workspace) {
  workspace.rebuild_if_needed([&] { build(workspace); });
  for (const std::string& note :
       load_state<Words>(workspace.memo("configured")).value_or(Words{})) {
    workspace.monitor.note(note);
  }
  if (workspace.config.replaces_tests()) return {};
  return list_make_tests(workspace);
}

}  // namespace culprit
