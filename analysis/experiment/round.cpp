#include "analysis/experiment/round.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/experiment/examination.h"
#include "analysis/support/hash.h"

namespace culprit::experiment {
namespace {

/// Each change is screened on one of so many failing tests of its group, and forcings on several.
constexpr std::size_t screening_tests = 4;
constexpr std::size_t tests_for_forcing = 3;
constexpr std::size_t most_screening_attempts = 12;

/// What an unconditional change must pass to count as doing no harm.
constexpr std::size_t tests_for_harm = 16;

std::vector<const Proposal*> proposals_of(const std::vector<Experiment>& experiments) {
  std::vector<const Proposal*> proposals;
  proposals.reserve(experiments.size());
  for (const Experiment& experiment : experiments) proposals.push_back(&experiment.idea->proposal);
  return proposals;
}

}  // namespace

Round::Round(Laboratory& lab, std::vector<Experiment> experiments,
             const std::vector<UnitKey>& units)
    : lab_(lab),
      experiments_(std::move(experiments)),
      build_(lab, proposals_of(experiments_), units),
      screen_(lab.trials, lab.suite, build_.layer(), build_.schemata().slot_count()),
      obstacle_(build_.obstacle()) {
  if (obstacle_.empty()) choose_tests();
  plan();
  study_oracle();
}

void Round::choose_tests() {
  const Suite& suite = lab_.suite;
  std::atomic<bool> any = false;
  lab_.for_each(
      suite.groups.size(), lab_.budget.for_search(), [&](const Worker& worker, std::size_t group) {
        Tests tests = slice(build_.runnable(suite.groups[group]), 0, most_screening_attempts);
        const auto cost = [&](TestId test) {
          const bool hangs = suite.tests[test].details().verdict == Verdict::timeout;
          return Budget::cost_of_run(hangs ? 10 * suite.most_steps + 1'000'000
                                           : suite.tests[test].steps);
        };
        std::ranges::stable_sort(
            tests, {}, [&](TestId test) { return static_cast<int>(std::log2(cost(test))); });
        Tests chosen;
        for (const TestId test : tests) {
          if (chosen.size() == screening_tests ||
              (!chosen.empty() && cost(test) > 4 * cost(chosen.front())))
            break;
          const std::optional<TestId> alone = suite.tests[test].alone;
          if ((alone && screen_.add_test(worker, *alone)) || screen_.add_test(worker, test))
            chosen.push_back(test);
        }
        if (!chosen.empty()) any = true;
      });
  if (any) return;
  const auto group = std::ranges::find_if_not(suite.groups, &Tests::empty);
  obstacle_ = fmt::format(
      "{} does not fail in the sandbox as it does outside. It may need the network or files "
      "outside the project, build its own program, or depend on undefined behaviour",
      group != suite.groups.end() ? suite.tests[group->front()].details().name
                                  : "the failing test");
}

/// The census tells what each experiment costs. One that is dear for its value waits for a later
/// round.
void Round::plan() {
  double cheapest = INFINITY;
  for (const Experiment& experiment : experiments_) {
    const auto choices = build_.schemata().choices_for(experiment.idea->proposal);
    std::vector<const Rig*> rigs = choices ? screen_.rigs_for(*choices) : std::vector<const Rig*>();
    const Tests& group =
        lab_.suite.groups[lab_.suite.lines.at(experiment.idea->proposal.change.line).group];
    std::erase_if(rigs, [&](const Rig* rig) {
      return !std::ranges::binary_search(group, lab_.suite.real_test(rig->test));
    });
    if (rigs.empty()) {
      experiment.idea->done = UINT64_MAX;
      continue;
    }
    cheapest = std::min(cheapest, rigs.front()->cost());
    planned_.push_back({experiment, *choices, std::move(rigs)});
  }
  constexpr double tolerance = 8;
  const double least = experiments_.back().value / tolerance;
  for (Planned& planned : planned_) {
    if (planned.experiment.idea->line->cost == 0)
      planned.experiment.value *= cheapest / planned.rigs.front()->cost();
  }
  for (const Planned& planned : planned_) {
    double& cost = planned.experiment.idea->line->cost;
    if (cost == 0) cost = planned.rigs.front()->cost();
  }
  std::erase_if(planned_, [&](const Planned& planned) { return planned.experiment.value < least; });
  std::ranges::stable_sort(planned_, std::greater(),
                           [](const Planned& planned) { return planned.experiment.value; });
}

/// Where only a script can run the passing tests, the failing test is its own canary.
void Round::study_oracle() {
  const Rig* rig = nullptr;
  std::vector<Canary> canaries;
  std::vector<const Planned*> forced;
  for (const Planned& planned : planned_) {
    const Change& change = planned.experiment.idea->proposal.change;
    if (planned.experiment.window != 0 || planned.choices.size() != 1 ||
        !planned.rigs.front()->has_hidden_oracle)
      continue;
    rig = planned.rigs.front();
    const Tests passing =
        build_.runnable(slice(lab_.suite.lines.at(change.line).passing, 0, screening_tests));
    if (passing.empty()) continue;
    if (fixes_outcome(change)) forced.push_back(&planned);
    const bool is_scripted = lab_.suite.tests[rig->test].original.has_value();
    canaries.push_back({change.line, planned.choices[0],
                        is_scripted ? rig->test : passing[canaries.size() % passing.size()]});
  }
  if (rig == nullptr) return;
  constexpr double most_share = 0.04;
  const std::stop_token stop = lab_.budget.for_search();
  double end = lab_.budget.left() - (most_share * lab_.budget.total());
  const auto has_time = [&] { return lab_.budget.left() > end; };
  lab_.for_each(1, stop, [&](const Worker& worker, std::size_t) {
    oracle_.emplace(worker, lab_.trials, *rig, build_.layer(), canaries, has_time);
  });
  // A late round may have too few changes to find canaries among.
  for (const Planned& planned : planned_) {
    planned.experiment.idea->serves_oracle |=
        std::ranges::any_of(oracle_->canaries(), [&](const Canary& canary) {
          return canary.choice.slot == planned.choices[0].slot &&
                 canary.choice.variant == planned.choices[0].variant;
        });
  }
  end -= most_share * lab_.budget.total();
  lab_.for_each(forced.size(), stop, [&](const Worker& worker, std::size_t index) {
    Idea& idea = *forced[index]->experiment.idea;
    if (!idea.serves_oracle && !has_time()) return;
    idea.serves_oracle |=
        oracle_->try_checkpoint(worker, idea.proposal.change.line, forced[index]->choices[0]);
  });
}

Effect Round::effect_of(const Worker& worker, const Rig& rig, const Version& version,
                        const SourceLine& line) {
  const Effect effect = screen_.effect_of(worker, rig, version);
  const bool is_in_doubt = effect == Effect::cured && rig.has_hidden_oracle && oracle_;
  return is_in_doubt && oracle_->is_switched_off(worker, rig, version, line) ? Effect::switched_off
                                                                             : effect;
}

/// A new condition may switch the product's assertions off for just the case that fails. It does if
/// the same change, made unconditional, switches them off for all.
bool Round::excuses_a_case(const Worker& worker, const Rig& rig, const Proposal& proposal) {
  if (!oracle_ || !rig.has_hidden_oracle || rig.unchanged.output.empty() || !proposal.unconditional)
    return false;
  const SourceLine& line = proposal.change.line;
  const std::optional<CulpritChoice> always =
      build_.schemata().choice_for(line.file, *proposal.unconditional);
  if (!always || !oracle_->silences(worker, {build_.layer(), {*always}}, line)) return false;
  const Tests passing =
      build_.runnable(slice(lab_.suite.lines.at(line).passing, 0, tests_for_harm));
  return lab_.trials.check(worker, {build_.layer(), {*always}}, passing, 1).failed.empty();
}

void Round::run(const std::function<bool(const Experiment&)>& is_worthwhile, const OnFix& on_fix) {
  lab_.for_each(planned_.size(), lab_.budget.for_search(),
                [&](const Worker& worker, std::size_t index) {
                  const Planned& planned = planned_[index];
                  if (planned.experiment.is_done() || !is_worthwhile(planned.experiment)) return;
                  if (planned.experiment.window != 0) {
                    try_window(worker, planned);
                  } else {
                    try_throughout(worker, planned, on_fix);
                  }
                });
  catch_up(on_fix);
  for (const Planned& planned : planned_) planned.experiment.finish();
}

void Round::note_lead(const Idea& idea) {
  const std::scoped_lock lock(mutex_);
  idea.line->leads.insert(idea.proposal.change.kind);
}

/// Which execution is the one differs from test to test, so the cures of one change are gathered.
void Round::try_window(const Worker& worker, const Planned& planned) {
  Idea& idea = *planned.experiment.idea;
  const Change& change = idea.proposal.change;
  const std::uint32_t slot = planned.choices[0].slot;
  const auto rigs = std::span(planned.rigs).first(std::min(planned.rigs.size(), tests_for_forcing));
  for (const Rig* rig : rigs) {
    const std::string& name = lab_.suite.tests[rig->test].details().name;
    const std::uint32_t executions = rig->unchanged.census[slot];
    const auto window = window_of(planned.experiment.window, executions);
    std::unique_lock lock(mutex_);
    if (!window ||
        (window_cures_.contains(&idea) && std::ranges::count(window_cures_[&idea].cured, name) > 0))
      continue;
    lock.unlock();
    const std::uint32_t number = lab_.ledger.count_experiment();
    const Effect effect =
        effect_of(worker, *rig, {build_.layer(), planned.choices, window->first, window->second},
                  change.line);
    lab_.ledger.add_effect(change, effect);
    if (effect != Effect::cured) continue;
    note_lead(idea);
    const std::uint32_t before = rig->executions_before[slot];
    lock.lock();
    Cure& cure =
        window_cures_
            .try_emplace(&idea,
                         Cure{.change = change,
                              .failing_tried = static_cast<std::uint32_t>(rigs.size()),
                              .first_execution = before + window->first,
                              .last_execution = before + std::min(window->second, executions),
                              .executions = before + executions})
            .first->second;
    if (std::ranges::count(cure.cured, name) == 0) cure.cured.push_back(name);
    lab_.ledger.add_cure({cure, planned.experiment.value, number});
  }
}

void Round::try_throughout(const Worker& worker, const Planned& planned, const OnFix& on_fix) {
  const Idea& idea = *planned.experiment.idea;
  const Change& change = idea.proposal.change;
  const Version version{build_.layer(), planned.choices};
  const std::uint32_t number = lab_.ledger.count_experiment();
  // A fix cures every test, so one is enough. Taking turns also finds the changes that cure some.
  const std::size_t first = content_hash(change.action);
  const std::size_t count =
      is_edit(change.kind) ? 1 : std::min(planned.rigs.size(), tests_for_forcing);
  for (std::size_t turn = 0; turn < count; ++turn) {
    const Rig& rig = *planned.rigs[(first + turn) % planned.rigs.size()];
    Effect effect = effect_of(worker, rig, version, change.line);
    if (effect == Effect::cured && excuses_a_case(worker, rig, idea.proposal))
      effect = Effect::switched_off;
    lab_.ledger.add_effect(change, effect);
    if (effect != Effect::cured) continue;
    note_lead(idea);
    const Hit hit{&planned.experiment, lab_.suite.real_test(rig.test), number};
    if (!postpones(hit)) follow_up(worker, hit, on_fix);
    return;
  }
}

void Round::follow_up(const Worker& worker, const Hit& hit, const OnFix& on_fix) {
  const Idea& idea = *hit.experiment->idea;
  const double left = lab_.budget.left();
  std::optional<Cure> cure = examine(lab_, build_, worker, idea.proposal, hit.test);
  if (!cure || cure->standing == Cure::Standing::no_fix) {
    const std::scoped_lock lock(mutex_);
    ++false_hopes_;
    spent_on_false_hopes_ += (left - lab_.budget.left()) / lab_.budget.jobs();
  }
  if (!cure) return;
  const Ledger::Entry entry{std::move(*cure), idea.line->weight * idea.prior, hit.number};
  lab_.ledger.add_cure(entry);
  if (entry.cure.standing != Cure::Standing::no_fix) on_fix(worker, entry);
}

/// Where the passing tests are slow, the first few cures would use up the budget. Which lines can
/// cure at all says more, so the rest are only noted until the round is screened.
bool Round::postpones(const Hit& hit) {
  constexpr std::size_t fewest_timed = 2;
  constexpr double dear_share = 0.005;
  const Idea& idea = *hit.experiment->idea;
  const std::scoped_lock lock(mutex_);
  if (false_hopes_ < fewest_timed ||
      spent_on_false_hopes_ < dear_share * lab_.budget.total() * static_cast<double>(false_hopes_))
    return false;
  const Cure cure{
      .change = idea.proposal.change, .cured = lab_.suite.names_of({hit.test}), .failing_tried = 1};
  lab_.ledger.add_cure({cure, idea.line->weight * idea.prior, hit.number});
  if (is_edit(cure.change.kind)) postponed_.push_back(hit);
  return true;
}

/// Follows up the likeliest edit of each line before the second of any.
void Round::catch_up(const OnFix& on_fix) {
  constexpr double share_of_rest = 0.6;
  std::ranges::stable_sort(postponed_, std::greater(),
                           [](const Hit& hit) { return hit.experiment->value; });
  std::set<const LineState*> lines;
  std::vector<Hit> ordered;
  std::vector<Hit> seconds;
  for (const Hit& hit : postponed_)
    (lines.insert(hit.experiment->idea->line).second ? ordered : seconds).push_back(hit);
  ordered.insert(ordered.end(), seconds.begin(), seconds.end());
  const double end = (1 - share_of_rest) * lab_.budget.left();
  lab_.for_each(ordered.size(), lab_.budget.for_search(),
                [&](const Worker& worker, std::size_t index) {
                  if (lab_.budget.left() > end) follow_up(worker, ordered[index], on_fix);
                });
}

}  // namespace culprit::experiment
