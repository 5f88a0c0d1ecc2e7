#include "analysis/experiment/screen.h"

#include <algorithm>
#include <ranges>

#include "analysis/runtime/marks.h"
#include "analysis/support/words.h"

namespace culprit::experiment {
namespace {

using End = sandbox::Report::End;

/// In a list of checks, a fault shows soon after the code that has it.
constexpr std::uint32_t checks_before_failure = 6;

bool fails_alike(const Run& one, const Run& other) {
  const auto place = [](const CulpritTrialEvent* event) {
    return std::tuple(event->test, event->number, event->text);
  };
  return one.end == other.end && one.code == other.code &&
         std::ranges::equal(one.failures(), other.failures(), {}, place, place);
}

std::size_t right_output(const Rig& rig, const Run& run) {
  return std::ranges::mismatch(rig.expected_output, run.output).in1 - rig.expected_output.begin();
}

bool has_improved(const Rig& rig, const Run& run) {
  const Run& before = rig.unchanged;
  if (before.is_abnormal() && !run.is_abnormal())
    return run.steps >= std::min(before.steps, run.steps * 2);
  if (before.verdict == Verdict::crashed)
    return run.verdict == Verdict::crashed && run.steps > before.steps + (before.steps / 10) + 50;
  if (run.is_abnormal()) return false;
  if (run.progress.assertions > before.progress.assertions) return true;

  if (!rig.expected_output.empty()) return right_output(rig, run) > right_output(rig, before);
  const auto old_failures = before.failures();
  const auto new_failures = run.failures();
  if (old_failures.empty() || new_failures.empty()) return false;
  const bool is_later = new_failures[0]->number > old_failures[0]->number;
  return is_later || (new_failures[0]->number == old_failures[0]->number &&
                      new_failures.size() < old_failures.size());
}

/// Where a run can start late and stop early, and still show the test's failure.
Manner narrowed(Manner manner, const Run& whole, const TestCase& test, std::uint64_t key) {
  const auto own = std::ranges::find(whole.events, key, &CulpritTrialEvent::test);
  if (own != whole.events.end()) {
    manner.fork_at = own->boundaries;
    if (own->has_listener != 0) manner.stop_at = own->boundaries + 1;
    manner.stops_after_failure = own->has_listener == 0;
    return manner;
  }
  const std::uint32_t line = test.failure.value_or(SourceLine()).line;
  const auto failures = whole.failures();
  const auto failure = std::ranges::find(failures, line, &CulpritTrialEvent::number);
  const std::uint32_t before =
      failure != failures.end() ? (*failure)->boundaries : whole.progress.boundaries;
  manner.fork_at = before - std::min(before, checks_before_failure);
  // A command that is cut short has no verdict.
  if (test.name != test.command &&
      (before < whole.progress.boundaries || (before > 0 && whole.is_abnormal())))
    manner.stop_at = before + 1;
  return manner;
}

}  // namespace

std::optional<Rig> Screen::rig_for(const Worker& worker, TestId id, Manner manner,
                                   const Rig* model) const {
  const Test& test = suite_.tests[id];
  Rig rig{.test = id, .manner = manner};
  manner.census_slots = slot_count_;
  const Run first = trials_.run(worker, {layer_}, {id}, manner);
  rig.unchanged = trials_.run(worker, {layer_}, {id}, manner);
  const Run& run = rig.unchanged;
  if (run.end == End::not_started || !fails_alike(first, run) ||
      trials_.fates(run, {id})[0] != Fate::failed || run.census.size() != slot_count_) {
    return std::nullopt;
  }
  if (model != nullptr && run.end != End::stopped && manner.stop_at == 0 &&
      (run.end != model->unchanged.end || run.code != model->unchanged.code))
    return std::nullopt;
  if (manner.stop_at != 0 && run.failures().empty() && run.verdict != test.details().verdict)
    return std::nullopt;
  const Run& longest = model != nullptr && manner.stop_at == 0 ? model->unchanged : run;
  if (run.verdict != Verdict::timeout) rig.manner.fuel = fuel_for_mending(longest.steps, suite_);
  rig.repeats_output = first.output == run.output;
  const TestCommand& command = *test.command;
  if (command.expected_output)
    rig.expected_output = read_file(command.command.directory / *command.expected_output);
  rig.has_hidden_oracle = rig.expected_output.empty() && command.pass_patterns.empty() &&
                          run.events.empty() && run.progress.watched_line_ran == 0;
  rig.executions_before.resize(slot_count_);
  return rig;
}

bool Screen::add_test(const Worker& worker, TestId test) {
  const std::optional<Manner> usual = trials_.manner_for(worker, layer_, test);
  std::optional<Rig> whole = usual ? rig_for(worker, test, *usual, nullptr) : std::nullopt;
  if (!whole) return false;
  std::vector<Rig> rigs;
  const auto keep = [&](std::optional<Rig> rig) {
    if (rig) rigs.push_back(std::move(*rig));
  };
  if (usual->fork_at) {
    const TestCase& details = suite_.tests[test].details();
    const Manner late = narrowed(*usual, whole->unchanged, details, suite_.key_of(details));
    Manner short_only = late;
    short_only.fork_at = 0;
    if (late.fork_at > 0) keep(rig_for(worker, test, late, &*whole));
    if (auto rig = late.stop_at != 0 ? rig_for(worker, test, short_only, &*whole) : std::nullopt)
      whole = std::move(rig);
    for (std::size_t slot = 0; !rigs.empty() && slot < slot_count_; ++slot) {
      const std::uint32_t all = whole->unchanged.census[slot];
      rigs[0].executions_before[slot] = all - std::min(all, rigs[0].unchanged.census[slot]);
    }
  }
  keep(std::move(whole));
  // What runs before main can be changed only in a new process.
  if (usual->fork_at) keep(rig_for(worker, test, {std::nullopt, usual->selects}, nullptr));
  const std::scoped_lock lock(mutex_);
  rigs_[test] = std::move(rigs);
  return true;
}

std::vector<const Rig*> Screen::rigs_for(const std::vector<CulpritChoice>& choices) const {
  std::vector<const Rig*> found;
  for (const std::vector<Rig>& rigs : rigs_ | std::views::values) {
    const auto rig = std::ranges::find_if(rigs, [&](const Rig& each) {
      return std::ranges::any_of(choices, [&](const CulpritChoice& choice) {
        return each.unchanged.census[choice.slot] > 0;
      });
    });
    if (rig != rigs.end()) found.push_back(&*rig);
  }
  return found;
}

bool Screen::is_switched_off(const Rig& rig, const Run& run) const {
  constexpr double least_share = 0.7;
  constexpr std::uint64_t long_run = 5000;
  const Run& before = rig.unchanged;
  if (before.progress.watched_line_ran != 0 && run.progress.watched_line_ran == 0) return true;
  if (rig.manner.stop_at != 0 && before.end == End::stopped && run.end != End::stopped) return true;
  // A test that passes has come at least as far as where it failed, unless that was a runaway.
  const bool ran_away = before.verdict == Verdict::timeout ||
                        (before.is_abnormal() && before.steps > suite_.most_steps);
  if (!rig.has_hidden_oracle || ran_away) return false;
  if (before.progress.assertions > 0) {
    // A script that died between two assertions has more to do once it is mended.
    return run.progress.assertions == before.progress.assertions && run.steps <= before.steps &&
           !has_any(lower(before.output), {"assert"}) && !before.output.empty();
  }
  return before.steps > long_run && (before.is_abnormal() || !before.output.empty()) &&
         static_cast<double>(run.steps) < least_share * static_cast<double>(before.steps);
}

Effect Screen::effect_of(const Worker& worker, const Rig& rig, const Version& version) const {
  const Run run = trials_.run(worker, version, {rig.test}, rig.manner);
  if (trials_.fates(run, {rig.test})[0] == Fate::passed) {
    return is_switched_off(rig, run) ? Effect::switched_off : Effect::cured;
  }
  if (run.verdict == Verdict::passed) return Effect::switched_off;
  const bool has_same_output =
      !rig.repeats_output || !run.failures().empty() || run.output == rig.unchanged.output;
  if (has_improved(rig, run)) return Effect::improved;
  if (fails_alike(run, rig.unchanged) && has_same_output) return Effect::inert;
  return run.is_abnormal() && !rig.unchanged.is_abnormal() ? Effect::fatal : Effect::changed;
}

}  // namespace culprit::experiment
