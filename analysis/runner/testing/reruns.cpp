#include "analysis/runner/testing/reruns.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/runner/testing/schedule.h"
#include "analysis/support/stopwatch.h"

namespace culprit {
namespace {

constexpr int rounds = 3;
constexpr double least_budget_seconds = 5;
/// After the first, reruns only look for rarer flakiness, which is not worth a wait.
constexpr double quick_seconds = 1;
constexpr double longest_whole_rerun_seconds = 30;
constexpr double seconds_for_predecessors = 2;
constexpr std::size_t most_predecessors = 8;

struct Tally {
  Case* failure = nullptr;
  int passes_alone = 0;  ///< Without the other cases of its command.
  int passes = 0;
  int failures_alone = 0;
  int failures = 0;
  std::optional<Case> passing;

  bool ever_passed() const { return passes_alone + passes > 0; }
};

struct Suspect {
  std::map<std::string, Tally> cases;
  double rerun_seconds = 0;
  int reruns = 0;

  bool ever_passed() const {
    return std::ranges::any_of(cases, [](const auto& entry) { return entry.second.ever_passed(); });
  }
};

class Rerunner {
 public:
  Rerunner(const std::vector<TestCommand>& commands, FirstRun& first, CommandRunner& runner,
           const Monitor& monitor)
      : commands_(commands), first_(first), runner_(runner), monitor_(monitor) {
    for (auto& [index, run] : first.commands) {
      for (Case& each : run.cases) {
        if (!each.fails() || each.verdict() == Verdict::timeout) continue;
        suspects_[index].cases[each.name()].failure = &each;
      }
    }
  }

  std::vector<std::string> run() {
    for (int round = 0; round < rounds; ++round) run_round();
    std::size_t untried = 0;
    for (auto& [index, suspect] : suspects_) {
      if (suspect.reruns == 0) untried += suspect.cases.size();
      for (auto& [name, tally] : suspect.cases) conclude(index, tally);
    }
    if (untried > 0) {
      notes_.push_back(fmt::format(
          "To save time, {} of the failures were not run again to see if they are flaky.",
          untried));
    }
    return std::move(notes_);
  }

 private:
  bool is_worth_a_rerun(std::size_t index, const Suspect& suspect) const {
    if (suspect.ever_passed()) return true;
    if (suspect.reruns == 0 && first_.incomplete.contains(index)) return true;
    const bool is_long = needs_whole_run(index, suspect) && !first_.disturbed.contains(index) &&
                         first_.commands.at(index).seconds > longest_whole_rerun_seconds;
    const double spent = stopwatch_.seconds();
    return spent < std::max(least_budget_seconds, first_.seconds / 4) &&
           suspect.rerun_seconds < quick_seconds && !is_long && !would_hang_again(index);
  }

  bool needs_whole_run(std::size_t index, const Suspect& suspect) const {
    return suspect.ever_passed() || (suspect.reruns == 0 && first_.incomplete.contains(index)) ||
           std::ranges::any_of(suspect.cases,
                               [](const auto& entry) { return entry.second.failure->key.empty(); });
  }

  bool would_hang_again(std::size_t index) const {
    return std::ranges::any_of(first_.commands.at(index).cases, [](const Case& each) {
      return each.verdict() == Verdict::timeout && each.key.empty();
    });
  }

  /// A test may need what the quick tests just before it leave behind.
  void add_predecessors(std::size_t index, std::set<std::size_t>& chosen) const {
    double seconds = 0;
    auto earlier = first_.commands.find(index);
    for (std::size_t n = 0; n < most_predecessors && earlier != first_.commands.begin(); ++n) {
      seconds += (--earlier)->second.seconds;
      if (seconds > seconds_for_predecessors && n > 0) break;
      if (earlier->second.seconds > 0 && seconds < least_budget_seconds)
        chosen.insert(earlier->first);
    }
  }

  void run_round() {
    std::set<std::size_t> wanted;
    for (const auto& [index, suspect] : suspects_) {
      if (is_worth_a_rerun(index, suspect)) wanted.insert(index);
    }
    std::set<std::size_t> chosen = wanted;
    for (const std::size_t index : wanted) {
      if (first_.disturbed.contains(index)) add_predecessors(index, chosen);
    }
    std::vector<std::shared_ptr<void>> survivors;
    const auto run = [&](std::size_t index, const std::stop_token& stop) {
      const TestCommand& command = commands_[index];
      const auto next = wanted.lower_bound(index);
      const bool is_fixture = !command.fixtures_setup.empty() || !command.fixtures_cleanup.empty();
      if (!is_fixture && (next == wanted.end() || !is_worth_a_rerun(*next, suspects_[*next]))) {
        return true;
      }
      monitor_.progress({"Rerunning failures",
                         static_cast<std::size_t>(std::distance(wanted.begin(), next)),
                         wanted.size(), command.name});
      const CommandRun again =
          wanted.contains(index) ? rerun(index, stop) : runner_.run(command, first_.plan, stop);
      survivors.push_back(again.survivors);
      return again.passed();
    };
    run_schedule(commands_, {.order = {chosen.begin(), chosen.end()}, .run = run}, monitor_.stop);
  }

  /// Empty unless a plan can name each of the failures, and no other case with it.
  std::set<std::string> keys_if_distinct(std::size_t index, const Suspect& suspect) const {
    std::set<std::string> keys;
    for (const auto& [name, tally] : suspect.cases) keys.insert(tally.failure->key);
    const auto named = std::ranges::count_if(
        first_.commands.at(index).cases, [&](const Case& each) { return keys.contains(each.key); });
    return keys.contains("") || named != std::ssize(keys) ? std::set<std::string>() : keys;
  }

  CommandRun rerun(std::size_t index, const std::stop_token& stop) {
    Suspect& suspect = suspects_[index];
    Selection plan = first_.plan;
    for (const Case& each : first_.commands.at(index).cases) {
      const bool may_hang =
          each.verdict() == Verdict::timeout ||
          (each.verdict() == Verdict::skipped && each.kind == Case::Kind::function);
      if (may_hang && !each.key.empty()) plan.never.insert(each.key);
    }
    if (!needs_whole_run(index, suspect)) {
      for (const auto& [name, tally] : suspect.cases) plan.only.insert(tally.failure->key);
    } else if (suspect.reruns == 0) {
      plan.last = keys_if_distinct(index, suspect);
    }
    CommandRun again = runner_.run(commands_[index], plan, stop);
    ++suspect.reruns;
    suspect.rerun_seconds = again.seconds;
    const bool alone = !plan.only.empty() && again.is_partial();
    for (const Case& each : again.cases) {
      const auto found = suspect.cases.find(each.name());
      if (found == suspect.cases.end() || each.left_out) continue;
      Tally& tally = found->second;
      if (each.fails()) {
        ++(alone ? tally.failures_alone : tally.failures);
      } else {
        ++(alone ? tally.passes_alone : tally.passes);
        tally.passing = each;
      }
    }
    // A command that counted as one failing case has its usual cases when it passes.
    for (auto& [name, tally] : suspect.cases) {
      if (again.passed() && !again.is_partial() && !tally.passing) ++tally.passes;
    }
    return again;
  }

  void conclude(std::size_t index, Tally& tally) {
    if (!tally.ever_passed()) return;
    const std::string name = tally.failure->name();
    if (tally.passes == 0 && tally.failures_alone == 0) {
      notes_.push_back(fmt::format("{} passes on its own, and fails after other cases.", name));
      return;
    }
    const bool was_ours = first_.disturbed.contains(index) || first_.incomplete.contains(index);
    if (was_ours && tally.passing && tally.failures + tally.failures_alone == 0) {
      if (first_.disturbed.contains(index)) {
        notes_.push_back(fmt::format(
            "{} failed beside other tests or out of order, and passes in its turn.", name));
      }
      *tally.failure = std::move(*tally.passing);
      return;
    }
    tally.failure->result.test.verdict = Verdict::flaky;
    tally.failure->result.trace.reset();
  }

  const std::vector<TestCommand>& commands_;
  FirstRun& first_;
  CommandRunner& runner_;
  const Monitor& monitor_;
  const Stopwatch stopwatch_;
  std::map<std::size_t, Suspect> suspects_;
  std::vector<std::string> notes_;
};

}  // namespace

std::vector<std::string> rerun_failures(const std::vector<TestCommand>& commands, FirstRun& first,
                                        CommandRunner& runner, const Monitor& monitor) {
  return Rerunner(commands, first, runner, monitor).run();
}

}  // namespace culprit
