#include "analysis/experiment/trials.h"

#include <algorithm>

#include "analysis/runner/testing.h"
#include "analysis/runner/testing/command_verdict.h"
#include "analysis/runner/testing/verdicts.h"

namespace culprit::experiment {
namespace {

using End = sandbox::Report::End;

constexpr std::uint64_t least_fuel = 30'000;
constexpr std::uint64_t patient_fuel = 200'000'000;
constexpr std::uint32_t least_milliseconds = 400;
constexpr std::uint32_t patient_milliseconds = 60'000;
constexpr std::uint64_t slowest_steps_per_millisecond = 20'000;

sandbox::Call call_of(const Command& command) {
  sandbox::Call call{
      .arguments = command.arguments, .directory = command.directory, .environment = command.unset};
  if (command.input) call.input = command.directory / *command.input;
  call.environment.push_back("PWD=" + call.directory);
  for (const auto& [name, value] : command.environment)
    call.environment.push_back(name + "=" + value);
  return call;
}

/// The fixtures that a command needs and the tests that it depends on, each after its own.
void add_set_up(const TestCommand& command, const std::vector<TestCommand>& all,
                std::vector<const TestCommand*>& found, std::set<const TestCommand*>& seen) {
  if (!needs_others(command)) return;
  for (const TestCommand& other : all) {
    const bool is_needed =
        std::ranges::count(command.depends, other.name) > 0 ||
        std::ranges::find_first_of(other.fixtures_setup, command.fixtures_required) !=
            other.fixtures_setup.end();
    if (!is_needed || other.disabled || !seen.insert(&other).second) continue;
    add_set_up(other, all, found, seen);
    found.push_back(&other);
  }
}

/// A test that finds none of its files may pass by doing nothing.
bool has_done_little(const Run& run, const Test& test) { return 4 * run.steps < 3 * test.calls; }

std::uint64_t assertions_of(const Tests& tests, const Suite& suite) {
  std::uint64_t assertions = 0;
  for (const TestId id : tests) assertions += suite.tests[id].assertions;
  return assertions;
}

/// An interpreter that leaves a script in the middle may well say that all went well.
bool has_skipped_assertions(const Run& run, const Tests& tests, const Suite& suite) {
  return run.events.empty() && run.checks() == 0 &&
         run.progress.assertions < assertions_of(tests, suite);
}

/// What the marks of one run say.
struct Marks {
  struct Case {
    bool has_ended = false;
    bool has_failed = false;
    bool has_listener = false;
  };

  explicit Marks(const Run& run) {
    for (const CulpritTrialEvent& event : run.events) {
      const bool is_failure =
          event.kind == culprit_mark_failure || event.kind == culprit_mark_doubt;
      if (event.test == 0) {
        if (is_failure) troubles.insert(event.number);
        continue;
      }
      Case& each = cases[event.test];
      each.has_listener = event.has_listener != 0;
      each.has_failed |= is_failure;
      if (event.kind != culprit_mark_test_end) continue;
      each.has_ended = true;
      each.has_failed |= each.has_listener && event.number != culprit_outcome_passed;
    }
    for (const auto& [key, each] : cases) {
      if (each.has_failed || !each.has_ended) troubles.insert(key);
    }
  }

  std::map<std::uint64_t, Case> cases;
  /// As in Habits::known_failures.
  std::set<std::uint64_t> troubles;
};

}  // namespace

std::uint64_t fuel_for_mending(std::uint64_t steps, const Suite& suite) {
  return least_fuel + (6 * steps) + (2 * suite.usual_steps);
}

std::vector<const CulpritTrialEvent*> Run::failures() const {
  std::vector<const CulpritTrialEvent*> found;
  for (const CulpritTrialEvent& event : events) {
    if (event.kind == culprit_mark_failure || event.kind == culprit_mark_doubt)
      found.push_back(&event);
  }
  return found;
}

Trials::Habits& Trials::habits_of(const TestCommand& command) {
  const auto [entry, is_new] = habits_.try_emplace(&command);
  if (is_new) {
    entry->second.needs_cold_start =
        !is_direct(command.command, specimen_) || needs_others(command);
    for (auto [other, end] = suite_.uncounted.equal_range(command.name); other != end; ++other) {
      entry->second.known_failures.insert(suite_.key_of(*other->second));
    }
  }
  return entry->second;
}

Trials::Standing Trials::standing_of(TestId test) {
  const std::scoped_lock lock(mutex_);
  return standings_[test];
}

std::uint64_t Trials::fuel_for(const Tests& tests, const Habits& habits, bool is_patient) const {
  std::uint64_t fuel = least_fuel + (4 * habits.overhead_steps);
  for (const TestId id : tests) {
    const Test& test = suite_.tests[id];
    const Verdict verdict = test.details().verdict;
    fuel += verdict == Verdict::timeout
                ? (20 * least_fuel) + std::min(4 * suite_.most_steps, 40 * suite_.usual_steps)
            : test.fails() ? fuel_for_mending(test.steps, suite_)
                           : 4 * test.steps;
    // A crash in a list of checks has hidden all that come after it.
    is_patient |= verdict == Verdict::crashed && test.is_part() && !standings_[id].has_own_marks;
  }
  return fuel + (is_patient ? patient_fuel : 0);
}

sandbox::Job Trials::job_for(const Version& version, const Tests& tests, const Manner& manner) {
  const Test& first = suite_.tests[tests.front()];
  const TestCommand& command = *first.command;
  Selection plan;
  if (can_be_divided(command)) {
    plan.exclude = specimen_.build.set_aside;
    for (const TestId id : tests) {
      const Test& test = suite_.tests[id];
      if (manner.selects && test.is_part()) plan.only.insert(suite_.own_name(test.details()));
    }
    for (auto [other, end] = suite_.uncounted.equal_range(command.name); other != end; ++other) {
      if (other->second->message == set_aside_message)
        plan.never.insert(suite_.own_name(*other->second));
    }
    // They would end the process before the cases that matter.
    for (const TestId id : manner.selects ? Tests() : suite_.by_command.at(&command)) {
      const Test& other = suite_.tests[id];
      if (other.fails() && other.details().verdict != Verdict::failed &&
          std::ranges::count(tests, id) == 0)
        plan.never.insert(suite_.own_name(other.details()));
    }
  }
  sandbox::Job job{.layer = version.layer,
                   .keeps_files = manner.keeps_files,
                   .call = call_of(command.command),
                   .fork_at = manner.fork_at,
                   .board = board_bytes(command.harness, plan),
                   .drops_errors = command.expected_output.has_value()};
  std::vector<const TestCommand*> fixtures;
  std::set<const TestCommand*> seen = {&command};
  add_set_up(command, specimen_.build.tests, fixtures, seen);
  for (const TestCommand* fixture : fixtures) job.set_up.push_back(call_of(fixture->command));
  if (is_judged_by_output(command) || !command.fail_patterns.empty()) {
    job.output_limit = std::uint32_t{16} << 20;
  }

  CulpritOrders& orders = job.orders;
  std::ranges::copy(version.choices, orders.choices);
  orders.first_execution = version.first_execution;
  orders.last_execution = version.last_execution;
  orders.census_slots = manner.census_slots;
  orders.counts_assertions = assertions_of(tests, suite_) > 0;
  orders.stop_at = manner.stop_at;
  orders.stops_after_failure = manner.stops_after_failure;
  orders.watched_line = first.check_line;
  const std::scoped_lock lock(mutex_);
  const Habits& habits = habits_of(command);
  const Tests& running = manner.selects ? tests : suite_.by_command.at(&command);
  const std::uint64_t fuel =
      manner.fuel != 0 ? manner.fuel : fuel_for(running, habits, manner.is_patient);
  orders.fuel = static_cast<std::int64_t>(fuel);
  job.milliseconds = std::min<std::uint64_t>(
      (manner.is_patient ? patient_milliseconds : least_milliseconds) +
          (4 * habits.milliseconds * running.size()) + (fuel / slowest_steps_per_millisecond),
      INT32_MAX / 100);
  return job;
}

Run Trials::run(const Worker& worker, const Version& version, const Tests& tests,
                const Manner& manner) {
  const sandbox::Job job = job_for(version, tests, manner);
  Run run{worker.sandbox.run(job, worker.stop)};
  run.steps = std::clamp<std::int64_t>(job.orders.fuel - run.progress.fuel, 0, job.orders.fuel);
  // Time that no step accounts for is spent asleep or in code without probes.
  const bool has_stalled = run.end == End::out_of_time || run.end == End::over_limit;
  budget_.charge(Budget::cost_of_run(run.steps) * (manner.fork_at ? 1 : 3) +
                 (has_stalled ? std::min(job.milliseconds, 2 * least_milliseconds) : 0));
  if (run.end == End::exited || run.end == End::signalled) {
    const ProcessResult result{
        .end = run.end == End::exited ? ProcessResult::End::exited : ProcessResult::End::signalled,
        .code = run.code,
        .output = run.output};
    const TestCommand& command = *suite_.tests[tests.front()].command;
    const bool is_partial = manner.selects && !run.events.empty() &&
                            suite_.tests[tests.front()].details().name != command.name &&
                            can_be_divided(command);
    run.verdict = judge_ending(command, result, run.output, is_partial).verdict;
  } else {
    run.verdict = run.end == End::stopped ? Verdict::skipped : Verdict::timeout;
  }
  return run;
}

std::vector<Fate> Trials::fates(const Run& run, const Tests& tests) {
  const Marks marks(run);
  const bool all_pass = run.verdict == Verdict::passed;
  const std::scoped_lock lock(mutex_);
  const Habits& habits = habits_of(*suite_.tests[tests.front()].command);
  const std::set<std::uint64_t>& known = habits.known_failures;
  // Where the command fails, a case passes only if some other accounts for that.
  const bool is_explained = run.end == End::stopped || !marks.troubles.empty();
  const auto passes = [&](TestId id) -> std::optional<bool> {
    const TestCase& test = suite_.tests[id].details();
    const bool fails = is_failure(test.verdict);
    if (const auto found = marks.cases.find(suite_.key_of(test)); found != marks.cases.end()) {
      const auto& [has_ended, has_failed, has_listener] = found->second;
      if (has_listener) return has_ended && !has_failed;
      if (all_pass) return has_ended || !fails;
      return has_ended && !has_failed && is_explained && (!fails || known.contains(found->first));
    }
    if (standings_[id].has_own_marks) return std::nullopt;
    if (all_pass) return true;
    if (!marks.cases.empty() && !standings_[id].is_checked && !fails && tests.size() > 1)
      return std::nullopt;
    const std::uint32_t line = (fails ? test.failure : test.definition).value_or(SourceLine()).line;
    return !run.is_abnormal() && is_explained && test.name != test.command &&
           !marks.troubles.contains(line) &&
           (!fails || known.contains(line) || run.end == End::stopped);
  };
  std::vector<Fate> fates;
  for (const TestId id : tests) {
    const std::optional<bool> passed = passes(id);
    fates.push_back(!passed ? Fate::not_run : *passed ? Fate::passed : Fate::failed);
  }
  const bool has_new_trouble =
      !all_pass && (!is_explained || !std::ranges::includes(known, marks.troubles) ||
                    (run.is_abnormal() && std::ranges::all_of(marks.cases, [](const auto& entry) {
                       return entry.second.has_ended;
                     })));
  // A program may also pass by leaving in the middle, with a status that says all is well.
  const bool has_left_early =
      all_pass && (run.checks() < habits.checks - (habits.checks / 10) ||
                   has_skipped_assertions(run, tests, suite_) ||
                   std::ranges::any_of(marks.cases, [&](const auto& entry) {
                     return !entry.second.has_ended && !known.contains(entry.first);
                   }));
  const bool has_no_news = std::ranges::count(fates, Fate::not_run) == std::ssize(fates);
  if (has_no_news ||
      ((has_new_trouble || has_left_early) && std::ranges::count(fates, Fate::failed) == 0))
    fates.front() = Fate::failed;
  return fates;
}

Manner Trials::usual_manner(const Tests& tests) {
  const std::scoped_lock lock(mutex_);
  const bool is_cold = habits_of(*suite_.tests[tests.front()].command).needs_cold_start;
  return {
      .fork_at = is_cold ? std::nullopt : std::optional<std::uint32_t>(0),
      .selects = std::ranges::all_of(tests, [&](TestId test) { return standings_[test].selects; })};
}

std::optional<Manner> Trials::manner_for(const Worker& worker, const std::string& layer,
                                         TestId id) {
  const Test& test = suite_.tests[id];
  if (const Standing standing = standing_of(id); standing.is_checked) {
    return standing.is_usable ? std::optional(usual_manner({id})) : std::nullopt;
  }
  std::vector<Manner> manners = {usual_manner({id})};
  if (test.is_part()) manners.push_back({manners[0].fork_at, false});
  if (manners[0].fork_at) manners.push_back({std::nullopt, manners.size() == 1});
  for (const Manner& manner : manners) {
    Manner patient = manner;
    patient.is_patient = test.details().verdict != Verdict::timeout;
    const Run unchanged = run(worker, {layer}, {id}, patient);
    const Marks marks(unchanged);
    std::unique_lock lock(mutex_);
    Habits& habits = habits_of(*test.command);
    habits.known_failures.insert(marks.troubles.begin(), marks.troubles.end());
    lock.unlock();
    const bool has_marks = marks.cases.contains(suite_.key_of(test.details()));
    const bool ran =
        unchanged.end != End::not_started && (unchanged.steps > 0 || test.steps == 0) &&
        (has_marks || !manner.selects || !test.fails() || unchanged.verdict != Verdict::passed);
    const bool is_hung = unchanged.verdict == Verdict::timeout;
    if (!ran || (fates(unchanged, {id})[0] == Fate::failed) != test.fails() ||
        (is_hung && test.details().verdict != Verdict::timeout)) {
      continue;
    }
    // The trace also has what ran before main.
    patient.fork_at.reset();
    if (!test.fails() && has_done_little(unchanged, test) &&
        has_done_little(run(worker, {layer}, {id}, patient), test))
      continue;
    lock.lock();
    standings_[id] = {.is_checked = true, .selects = manner.selects, .has_own_marks = has_marks};
    habits.needs_cold_start |= !manner.fork_at;
    if (is_hung) return manner;
    if (marks.cases.empty()) habits.checks = unchanged.checks();
    habits.milliseconds = std::max(habits.milliseconds, unchanged.milliseconds);
    habits.overhead_steps =
        std::max(habits.overhead_steps, unchanged.steps - std::min(unchanged.steps, test.steps));
    return manner;
  }
  const std::scoped_lock lock(mutex_);
  standings_[id] = {.is_checked = true, .is_usable = false};
  return std::nullopt;
}

/// Learns what fails in all of a command with nothing changed. Returns false if that was known.
bool Trials::survey(const Worker& worker, const Tests& tests, const Manner& manner) {
  const Test& first = suite_.tests[tests.front()];
  std::unique_lock lock(mutex_);
  if (!first.is_part() || habits_of(*first.command).is_surveyed) return false;
  lock.unlock();
  const Marks marks(run(worker, {}, tests, manner));
  lock.lock();
  Habits& habits = habits_of(*first.command);
  habits.known_failures.insert(marks.troubles.begin(), marks.troubles.end());
  return habits.is_surveyed = true;
}

/// Takes the first test and, up to `most` in all, the others that can run in one process with it.
Tests Trials::take_batch(std::list<TestId>& waiting, const Test& first, std::size_t most) const {
  Tests batch;
  for (auto next = waiting.begin(); next != waiting.end() && batch.size() < most;) {
    const bool belongs = suite_.tests[*next].command == first.command;
    if (belongs) batch.push_back(*next);
    next = belongs ? waiting.erase(next) : std::next(next);
  }
  return batch;
}

Checked Trials::check(const Worker& worker, const Version& version, const Tests& tests,
                      std::size_t most_failures) {
  const bool is_real = version.choices.empty();
  const std::string unchanged = is_real ? "" : version.layer;
  Checked checked;
  std::list<TestId> waiting;
  for (const TestId id : tests) {
    // A test that fails is run unchanged first, or else leaving it out could pass for a cure.
    if (suite_.tests[id].fails()) manner_for(worker, unchanged, id);
    if (is_real || standing_of(id).is_usable) waiting.push_back(id);
  }
  for (std::size_t wave = 4; !waiting.empty() && checked.failed.size() < most_failures;
       wave = std::min(2 * wave, suite_.tests.size())) {
    const Test& first = suite_.tests[waiting.front()];
    const std::size_t cases = suite_.by_command.at(first.command).size();
    Tests batch = take_batch(waiting, first, is_real ? cases : std::min(wave, cases));
    Manner manner = usual_manner(batch);
    manner.selects &= !is_real;
    manner.is_patient = is_real;
    manner.keeps_files = is_real;
    const Run outcome = run(worker, version, batch, manner);
    // A harness that cannot leave cases out has answered for all of them.
    if (Marks(outcome).cases.empty()) {
      std::ranges::copy(take_batch(waiting, first, cases - batch.size()),
                        std::back_inserter(batch));
    }

    std::vector<Fate> results = fates(outcome, batch);
    if (is_real && results.front() == Fate::failed && survey(worker, batch, manner))
      results = fates(outcome, batch);
    Tests again;
    bool has_calibrated = false;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const TestId id = batch[i];
      const bool was_checked = standing_of(id).is_checked;
      if (results[i] == Fate::failed && !was_checked && !std::exchange(has_calibrated, true)) {
        manner_for(worker, unchanged, id);
      }
      const Test& test = suite_.tests[id];
      if (is_real && !was_checked && has_done_little(outcome, test))
        manner_for(worker, unchanged, id);
      // A second run would lack the files of the tests before it.
      const bool had_its_chance =
          is_real && standing_of(id).is_checked && usual_manner({id}).fork_at == manner.fork_at;
      // The passing of one that ends otherwise unchanged says nothing, unless it does all its work.
      if (results[i] == Fate::passed &&
          (standing_of(id).is_usable || (!test.fails() && !has_done_little(outcome, test)))) {
        checked.passed.push_back(id);
      } else if (!standing_of(id).is_usable) {
        checked.unusable.push_back(id);
      } else if (results[i] == Fate::failed && (was_checked || had_its_chance)) {
        checked.failed.push_back(id);
      } else {
        // It did not run, or may only have lacked the steps or the time that it is now given.
        again.push_back(id);
      }
    }
    waiting.insert(waiting.begin(), again.begin(), again.end());
  }
  return checked;
}

}  // namespace culprit::experiment
