#include "analysis/runner/testing.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "analysis/runner/testing/names.h"
#include "analysis/runner/testing/reruns.h"
#include "analysis/runner/testing/schedule.h"
#include "analysis/runner/testing/users_failures.h"
#include "analysis/support/machine.h"
#include "analysis/support/stopwatch.h"

namespace culprit {
namespace {

Case skipped_case(const std::string& name, const std::string& command, const std::string& why) {
  return {
      .result = {
          .test = {.name = name, .command = command, .verdict = Verdict::skipped, .message = why}}};
}

bool has_passed(const Case& each) { return each.verdict() == Verdict::passed; }

void add_results(TestRun& run, std::vector<Case>& cases) {
  for (Case& each : cases) run.results.push_back(std::move(each.result));
  std::ranges::sort(run.results, {}, [](const TestResult& result) -> const std::string& {
    return result.test.name;
  });
}

/// Counts by case. A command counts as one until it shows that it has more.
class ProgressBar {
 public:
  ProgressBar(const Monitor& monitor, std::size_t commands)
      : monitor_(monitor), progress_{"Testing", 0, commands, ""} {}

  void update(std::size_t command, std::size_t done, std::size_t total, const std::string& detail) {
    const std::scoped_lock lock(mutex_);
    Counts& counts = counts_[command];
    done = std::max(done, counts.done);
    total = std::max({total, done, counts.total});
    progress_.done += done - std::exchange(counts.done, done);
    progress_.total += total - std::exchange(counts.total, total);
    progress_.total = std::max(progress_.total, progress_.done);
    progress_.detail = detail;
    monitor_.progress(progress_);
  }

  void finish(std::size_t command, const std::string& name) {
    std::unique_lock lock(mutex_);
    const std::size_t total = counts_[command].total;
    lock.unlock();
    update(command, total, total, name);
  }

 private:
  struct Counts {
    std::size_t done = 0;
    std::size_t total = 1;
  };

  const Monitor& monitor_;
  std::mutex mutex_;
  Progress progress_;
  std::map<std::size_t, Counts> counts_;
};

class Session {
 public:
  Session(const Project& project, const Build& build, const TestOptions& options, Catalog& catalog,
          const Monitor& monitor)
      : failed_for_user_(failures_of_users_runner(project, build)),
        commands_(build.tests),
        options_(options),
        monitor_(monitor),
        runner_(project, catalog, build.tests.size() == 1, options.timeout_seconds,
                options.usual_work),
        set_aside_(options.set_aside) {
    set_aside_.insert(set_aside_.end(), build.set_aside.begin(), build.set_aside.end());
    first_.plan.exclude = set_aside_;
  }

  TestRun run() {
    run_commands(choose_commands());
    TestRun result;
    result.notes = rerun_failures(commands_, first_, runner_, monitor_);
    std::vector<Case> cases;
    for (auto& [index, run] : first_.commands) {
      const TestCommand& command = commands_[index];
      result.notes.insert(result.notes.end(), run.notes.begin(), run.notes.end());
      if (failed_for_user_.contains(command.name) && !run.is_partial() && run.passed() &&
          std::ranges::any_of(run.cases, has_passed)) {
        result.notes.push_back(fmt::format(
            "{} failed in your last run, but passes in Culprit's build (Clang, not optimised). "
            "Undefined behaviour is a likely cause: try building with "
            "-fsanitize=address,undefined.",
            command.name));
      }
      if (!run.outside.empty()) result.outside_cases[command.name].merge(run.outside);
      for (Case& each : run.cases) {
        if (each.left_out && is_settled(each, command)) result.narrowed.insert(command.name);
        cases.push_back(std::move(each));
      }
    }
    // Cases that were left out take part, so that names do not depend on the choice.
    make_unique_in_project(cases, options_.settled_cases);
    for (Case& each : cases) set_aside_if_asked(each);
    std::erase_if(cases, [&](const Case& each) { return each.left_out || !is_wanted(each); });
    add_results(result, cases);
    return result;
  }

 private:
  static bool is_named(const std::vector<std::string>& patterns, const Case& each) {
    return matches_any(patterns, each.name()) || matches_any(patterns, each.result.test.command) ||
           matches_any(patterns, unqualified(each.name())) ||
           (each.kind == Case::Kind::function && matches_any(patterns, without_number(each.key)));
  }

  bool is_wanted(const Case& each) const {
    return options_.only.empty() || is_named(options_.only, each);
  }

  void set_aside_if_asked(Case& each) const {
    if (!is_named(set_aside_, each)) return;
    const auto definition = each.result.test.definition;
    each = skipped_case(each.name(), each.result.test.command, set_aside_message);
    each.result.test.definition = definition;
  }

  const std::set<std::string>& settled_in(const TestCommand& command) const {
    static const std::set<std::string> none;
    const auto found = options_.settled_cases.find(command.name);
    return found == options_.settled_cases.end() ? none : found->second;
  }

  bool is_settled(const Case& each, const TestCommand& command) const {
    return settled_in(command).contains(each.name()) ||
           settled_in(command).contains(qualified(each.name(), command.name));
  }

  /// Known failures come first.
  std::vector<std::size_t> choose_commands() {
    // Any command may hold a case that a pattern matches, unless it is a command's own name.
    const bool names_commands =
        !options_.only.empty() && std::ranges::all_of(options_.only, [&](const std::string& name) {
          return std::ranges::count(commands_, name, &TestCommand::name) > 0;
        });
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < commands_.size(); ++i) {
      const TestCommand& command = commands_[i];
      if (options_.settled_commands.contains(command.name)) continue;
      if (names_commands && !matches_any(options_.only, command.name)) continue;
      if (command.disabled || matches_any(set_aside_, command.name)) {
        first_.commands[i].cases = {skipped_case(command.name, command.name, "Disabled.")};
      } else {
        order.push_back(i);
      }
    }
    std::ranges::stable_partition(
        order, [&](std::size_t i) { return options_.known_failing.contains(commands_[i].name); });
    return order;
  }

  void run_commands(const std::vector<std::size_t>& order) {
    const Stopwatch stopwatch;
    const std::set<std::size_t> chosen(order.begin(), order.end());
    ProgressBar bar(monitor_, order.size());
    std::mutex mutex;
    std::vector<std::shared_ptr<void>> survivors;
    const auto run = [&](std::size_t index, const std::stop_token& stop) {
      const TestCommand& command = commands_[index];
      const auto report = [&](std::size_t begun, std::size_t total, const std::string& name) {
        bar.update(index, begun - std::min<std::size_t>(begun, 1), std::max(total, begun),
                   name.empty() ? command.name : name);
      };
      CommandRun done = chosen.contains(index) ? run_command(command, stop, report)
                                               : runner_.run(command, {}, stop);
      bar.finish(index, command.name);
      const bool passed = done.passed();
      const std::scoped_lock lock(mutex);
      survivors.push_back(std::move(done.survivors));
      if (has_doubtful_failure(done, command)) first_.incomplete.insert(index);
      // A fixture that ran only for another's sake is news only if it failed.
      if (chosen.contains(index) || !passed) first_.commands[index] = std::move(done);
      return passed;
    };
    const auto skip = [&](std::size_t index) {
      const std::string& name = commands_[index].name;
      const std::scoped_lock lock(mutex);
      first_.commands[index].cases = {skipped_case(name, name, "Its fixture could not be set up.")};
    };
    const unsigned jobs = options_.jobs > 0 ? options_.jobs : usable_cores();
    first_.disturbed = run_schedule(commands_, {order, jobs, run, skip}, monitor_.stop);
    first_.seconds = stopwatch.seconds();
  }

  CommandRun run_command(const TestCommand& command, const std::stop_token& stop,
                         const CommandRunner::OnProgress& report) {
    // Such a command is judged by all that it prints, or is needed for all that it does.
    const bool runs_whole = !command.pass_patterns.empty() || !command.fixtures_setup.empty();
    Selection plan = first_.plan;
    if (!runs_whole && !matches_any(options_.only, command.name)) {
      for (const std::string& pattern : options_.only) {
        plan.filter.insert(plan.filter.end(), {pattern, unqualified(pattern), pattern + " #*"});
      }
    }
    Selection narrow = plan;
    if (!runs_whole) {
      for (const std::string& name : settled_in(command))
        narrow.spare.insert({name, unqualified(name)});
    }
    CommandRun run = runner_.run(command, narrow, stop, report);
    // A namesake of a settled case was left out with it, or the rest could not be told apart.
    const bool went_wrong = std::ranges::any_of(run.cases, [&](const Case& each) {
      return each.left_out ? narrow.spare.contains(each.key) && !is_settled(each, command)
                           : each.kind == Case::Kind::command && !narrow.spare.empty() &&
                                 !narrow.spare.contains(command.name);
    });
    return went_wrong ? runner_.run(command, plan, stop, report) : run;
  }

  bool has_doubtful_failure(const CommandRun& run, const TestCommand& command) const {
    const std::set<std::string>& known = options_.known_failing_cases;
    const auto is_new = [&](const Case& each) {
      return each.fails() && !known.contains(each.name()) &&
             !known.contains(qualified(each.name(), command.name));
    };
    const auto was_spared = [&](const Case& each) {
      return each.left_out && !is_named(set_aside_, each);
    };
    return std::ranges::any_of(run.cases, was_spared) && std::ranges::any_of(run.cases, is_new);
  }

  const std::set<std::string> failed_for_user_;
  const std::vector<TestCommand>& commands_;
  const TestOptions& options_;
  const Monitor& monitor_;
  CommandRunner runner_;
  std::vector<std::string> set_aside_;
  FirstRun first_;
};

}  // namespace

TestRun run_tests(const Project& project, const Build& build, const TestOptions& options,
                  Catalog& catalog, const Monitor& monitor) {
  return Session(project, build, options, catalog, monitor).run();
}

TestRun record_tests(const Project& project, const TestCommand& command, Catalog& catalog,
                     const Monitor& monitor, int& exit_status) {
  CommandRun run =
      CommandRunner(project, catalog, true, {}).record(command, monitor.stop, exit_status);
  TestRun result = {.notes = std::move(run.notes)};
  result.outside_cases[command.name] = std::move(run.outside);
  add_results(result, run.cases);
  return result;
}

}  // namespace culprit
