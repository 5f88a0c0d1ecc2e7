#include "analysis/runner/testing/command_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/runner/testing/names.h"
#include "analysis/support/stopwatch.h"

namespace culprit {
namespace {

constexpr double default_seconds = 60;
/// A project sets its limits for optimised code without probes; the user sets one for Culprit.
constexpr double slowdown_for_project_limit = 20;
constexpr double slowdown_for_user_limit = 3;
/// One fault can hang hundreds of tests, which are not each worth the full wait. A test that is
/// stuck anywhere else gets it all the same.
constexpr std::size_t hangs_before_hurry = 2;
constexpr double hurried_seconds = 3;
constexpr std::size_t most_restarts = 500;

/// The function that it ran most in a loop, or else the one that it waits in. 0 if unknown.
FunctionId where_it_hangs(const Case& hung, const Catalog& catalog) {
  constexpr std::uint64_t fewest_turns = 1'000'000;
  const Trace trace = hung.result.trace ? unpack(*hung.result.trace, catalog.size()) : Trace();
  const auto hottest = std::ranges::max_element(trace.visits, {}, &Visit::count);
  if (hottest != trace.visits.end() && hottest->count >= fewest_turns) {
    return catalog[hottest->observation].function;
  }
  return trace.last ? catalog[*trace.last].function : 0;
}

/// A case keeps the verdict of the first attempt that ran it.
void merge(CommandRun& run, FoundCases findings) {
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < run.cases.size(); ++i) places[run.cases[i].name()] = i;
  for (Case& each : findings.cases) {
    const auto place = places.find(each.name());
    if (place == places.end()) {
      run.cases.push_back(std::move(each));
    } else if (run.cases[place->second].left_out) {
      run.cases[place->second] = std::move(each);
    }
  }
  run.outside.merge(findings.outside);
  run.notes.insert(run.notes.end(), findings.notes.begin(), findings.notes.end());
}

/// Makes the plan leave out what has run. Returns false if there is no need to go on, or no way.
bool plan_the_rest(Selection& plan, const std::vector<Case>& cases) {
  bool goes_on = false;
  for (const Case& each : cases) {
    if (each.left_out) continue;
    const bool is_new = !each.key.empty() && plan.never.insert(each.key).second;
    if (!each.cut_short) continue;
    goes_on |= is_new;
    for (const std::string& pattern : each.dependants) {
      if (std::ranges::count(plan.exclude, pattern) > 0) continue;
      plan.exclude.push_back(pattern);
      goes_on = true;
    }
    // A harness that repeats its test functions would hang in every round.
    if (each.verdict() == Verdict::timeout && each.kind == Case::Kind::function) {
      plan.exclude.push_back(without_number(each.key));
    }
  }
  return goes_on;
}

/// The patterns are those that plan_the_rest added.
void skip_the_stranded(CommandRun& run, const std::vector<std::string>& patterns) {
  for (Case& each : run.cases) {
    if (!each.left_out || !matches_any(patterns, without_number(each.key))) continue;
    each.left_out = false;
    each.result.test.verdict = Verdict::skipped;
    each.result.test.message = "Not run, since its set-up crashed or an earlier round of it hung.";
  }
}

/// The project's own name for a test is better than that of the one function that it runs.
void name_sole_function(CommandRun& run, const TestCommand& command) {
  if (run.cases.size() != 1 || run.cases[0].kind != Case::Kind::function) return;
  run.cases[0].result.test.name = command.name;
  run.cases[0].key.clear();
}

}  // namespace

bool CommandRun::passed() const { return std::ranges::none_of(cases, &Case::fails); }

bool CommandRun::is_partial() const { return std::ranges::any_of(cases, &Case::left_out); }

CommandRunner::CommandRunner(const Project& project, Catalog& catalog, bool has_one_command,
                             std::optional<double> timeout_seconds, Watchdog::UsualWork usual_work)
    : stations_(fs::absolute(project.state) / "attempts"),
      paths_(project),
      catalog_(catalog),
      has_one_command_(has_one_command),
      timeout_seconds_(timeout_seconds),
      usual_work_(std::move(usual_work)) {}

TimeLimit CommandRunner::limit_for(const TestCommand& command) const {
  if (timeout_seconds_ > 0) return {*timeout_seconds_, slowdown_for_user_limit};
  if (command.timeout_seconds > 0) return {*command.timeout_seconds, slowdown_for_project_limit};
  return {default_seconds};
}

/// A limit that the user or the project gives is kept in full.
Watchdog::UsualWork CommandRunner::usual_work_in(const TestCommand& command) const {
  if (!usual_work_ || timeout_seconds_ > 0 || command.timeout_seconds > 0) return {};
  return [&](const std::string& name) {
    std::optional<std::uint64_t> work = usual_work_(qualified(name, command.name));
    if (!work) work = usual_work_(name);
    return work ? work : usual_work_(command.name);
  };
}

bool CommandRunner::can_hurry(const TimeLimit& limit) {
  const std::scoped_lock lock(mutex_);
  return hangs_.size() >= hangs_before_hurry && limit.seconds * limit.slowdown > hurried_seconds;
}

bool CommandRunner::accept_hangs(const std::vector<Case>& cases, bool hurried) {
  const std::scoped_lock lock(mutex_);
  for (const Case& each : cases) {
    if (each.verdict() != Verdict::timeout) continue;
    const FunctionId function = where_it_hangs(each, catalog_);
    if (!hurried) hangs_.insert(function);
    if (hurried && (function == 0 || !hangs_.contains(function))) return false;
  }
  return true;
}

CommandRun CommandRunner::run(const TestCommand& command, Selection plan,
                              const std::stop_token& stop, const OnProgress& on_progress) {
  const Stopwatch stopwatch;
  if (!can_be_divided(command)) plan = {};
  const auto excluded_at_first = std::ssize(plan.exclude);
  CommandRun run;
  std::size_t begun_earlier = 0;
  const TimeLimit limit = limit_for(command);
  bool needs_patience = false;
  for (std::size_t restarts = 0;; ++restarts) {
    const bool hurried = !needs_patience && can_hurry(limit);
    std::size_t begun = 0;
    const auto report = [&](const CulpritBoard& board) {
      begun = begun_earlier + (board.begun > 0 ? board.begun : board.steps);
      if (on_progress) on_progress(begun, begun_earlier + board.planned, board.name);
    };
    const Attempt attempt(
        command, {.stations = stations_,
                  .plan = plan,
                  .limit = hurried ? TimeLimit{std::min(limit.seconds, hurried_seconds)} : limit,
                  .usual_work = usual_work_in(command),
                  .stop = stop,
                  .on_progress = report});

    if (!run.survivors) run.survivors = attempt.result().survivors;
    FoundCases findings =
        find_cases(command, attempt, {paths_, catalog_, has_one_command_, false, stop});
    needs_patience = !accept_hangs(findings.cases, hurried);
    if (needs_patience) continue;
    begun_earlier = begun;
    const bool goes_on = plan_the_rest(plan, findings.cases);
    // The command as a whole has failed already, in the case that stopped it.
    if (!run.cases.empty()) {
      std::erase_if(findings.cases,
                    [](const Case& each) { return each.kind == Case::Kind::command; });
    }
    merge(run, std::move(findings));
    if (!goes_on) break;
    if (restarts >= most_restarts) {
      run.notes.push_back(fmt::format("{} stopped {} times, so the rest of its cases did not run.",
                                      command.name, most_restarts));
      break;
    }
  }
  skip_the_stranded(run, {plan.exclude.begin() + excluded_at_first, plan.exclude.end()});
  name_sole_function(run, command);
  run.seconds = stopwatch.seconds();
  return run;
}

CommandRun CommandRunner::record(const TestCommand& command, const std::stop_token& stop,
                                 int& exit_status) {
  const Attempt attempt(command, {.stations = stations_,
                                  .foreground = true,
                                  .stop = stop,
                                  .on_progress = [](const CulpritBoard&) {}});
  const ProcessResult& result = attempt.result();
  exit_status = result.code + (result.end == ProcessResult::End::exited ? 0 : 128);
  CommandRun run;
  merge(run, find_cases(command, attempt, {paths_, catalog_, true, true, stop}));
  name_sole_function(run, command);
  return run;
}

}  // namespace culprit
