#include "analysis/experiment/round.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "analysis/support/hash.h"
#include "analysis/support/trees.h"

namespace culprit::experiment {
namespace {

/// Each change is screened on one of so many failing tests of its group, and forcings on several.
constexpr std::size_t screening_tests = 4;
constexpr std::size_t tests_for_forcing = 3;
constexpr std::size_t most_screening_attempts = 12;
constexpr std::size_t most_extra_binaries = 3;
/// How much of the suite a cure is tried on, to weigh it, and then as a fix. Verifying does the
/// rest.
constexpr std::size_t sampled_failing = 10;
constexpr std::size_t sampled_passing = 16;
constexpr std::size_t telling_failures = 3;
constexpr std::size_t confirming_failing = 40;
constexpr std::size_t confirming_passing = 300;
/// After so many cures of one sort on a line, only one that may be a fix is worth weighing.
constexpr std::uint32_t weighed_cures = 3;

Tests slice(const Tests& tests, std::size_t from, std::size_t to) {
  return {tests.begin() + std::min(from, tests.size()), tests.begin() + std::min(to, tests.size())};
}

}  // namespace

Round::Round(Laboratory& lab, std::vector<Experiment> experiments,
             const std::vector<UnitKey>& units)
    : lab_(lab), experiments_(std::move(experiments)), layer_(lab.rebuilder.new_layer()) {
  for (const Experiment& experiment : experiments_) {
    const std::string& file = experiment.idea->proposal.change.line.file;
    if (!sources_.contains(file)) sources_[file] = lab.source(file);
    schemata_.add(experiment.idea->proposal);
  }
  const Objects objects = compile(units);
  if (objects.empty()) obstacle_ = "Culprit could not compile the suspects' files again";
  if (obstacle_.empty()) link(objects);
  screen_.emplace(lab.trials, lab.suite, layer_, schemata_.slot_count());
  if (obstacle_.empty()) choose_tests();
  plan();
  study_oracle();
}

Round::~Round() {
  std::error_code ignored;
  fs::remove_all(lab_.rebuilder.layers() / layer_, ignored);
}

Objects Round::compile(const std::vector<UnitKey>& units) {
  Objects objects;
  lab_.for_each(units.size(), lab_.budget.for_search(),
                [&](const Worker& worker, std::size_t index) {
                  const std::optional<fs::path> object =
                      schemata_.compile(units[index], lab_.rebuilder, worker.stop);
                  const std::scoped_lock lock(mutex_);
                  if (object) objects[units[index]] = *object;
                });
  return objects;
}

/// A library may be linked into hundreds of programs. Those of the failing tests are needed, and a
/// few more give most of the passing tests.
void Round::link(const Objects& objects) {
  const Suite& suite = lab_.suite;
  std::set<FunctionId> changed;
  for (const Experiment& experiment : experiments_) {
    const std::set<FunctionId>& own =
        suite.lines.at(experiment.idea->proposal.change.line).functions;
    changed.insert(own.begin(), own.end());
  }
  std::map<std::string, std::size_t> users;
  for (const Test& test : suite.tests) {
    for (const std::string& binary : test.result->binaries)
      users[binary] += test.fails() ? suite.tests.size() : 1;
  }
  std::vector<std::string> binaries;
  std::size_t needed = 0;
  for (const auto& [binary, count] : users) {
    if (!lab_.specimen.binaries.contains(binary)) continue;
    std::set<FunctionId> held;
    std::set<FunctionId> woven;
    for (const UnitKey unit : lab_.specimen.binaries.at(binary).units) {
      for (const FunctionId id : lab_.rebuilder.unit(unit).functions) {
        if (changed.contains(id)) held.insert(id);
        if (changed.contains(id) && objects.contains(unit)) woven.insert(id);
      }
    }
    if (!held.empty()) stale_binaries_.insert(binary);
    const bool has_failure = count >= suite.tests.size();
    if (woven.empty() || (woven != held && !has_failure)) continue;
    binaries.push_back(binary);
    needed += has_failure ? 1 : 0;
  }
  std::ranges::stable_sort(binaries, std::greater(),
                           [&](const std::string& binary) { return users[binary]; });
  const std::size_t stale = stale_binaries_.size();
  const std::size_t count =
      std::min(binaries.size(), std::min(needed, screening_tests) + most_extra_binaries);
  lab_.for_each(count, lab_.budget.for_search(), [&](const Worker& worker, std::size_t index) {
    if (!lab_.rebuilder.link(binaries[index], objects, layer_, true, worker.stop)) return;
    const std::scoped_lock lock(mutex_);
    stale_binaries_.erase(binaries[index]);
  });
  for (const auto& [unit, object] : objects) fs::remove(object);
  if (stale_binaries_.size() == stale) obstacle_ = "Culprit could not link the test programs again";
}

Tests Round::runnable(Tests tests) const {
  if (stale_binaries_.empty()) return tests;
  std::erase_if(tests, [&](TestId test) {
    return std::ranges::any_of(lab_.suite.tests[test].result->binaries, [&](const auto& binary) {
      return stale_binaries_.contains(binary);
    });
  });
  return tests;
}

void Round::choose_tests() {
  const Suite& suite = lab_.suite;
  std::atomic<bool> any = false;
  lab_.for_each(
      suite.groups.size(), lab_.budget.for_search(), [&](const Worker& worker, std::size_t group) {
        Tests tests = slice(runnable(suite.groups[group]), 0, most_screening_attempts);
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
          if ((alone && screen_->add_test(worker, *alone)) || screen_->add_test(worker, test)) chosen.push_back(test);
        }
        if (!chosen.empty()) any = true;
      });
  if (any) return;
  const auto first = std::ranges::find_if(suite.tests, &Test::fails);
  obstacle_ = fmt::format(
      "{} does not fail in the sandbox as it does outside. It may need the network or files "
      "outside the project, build its own program, or depend on undefined behaviour",
      first != suite.tests.end() ? first->details().name : "the failing test");
}

/// The census tells what each experiment costs. One that is dear for its value waits for a later
/// round.
void Round::plan() {
  double cheapest = INFINITY;
  for (const Experiment& experiment : experiments_) {
    const auto choices = schemata_.choices_for(experiment.idea->proposal);
    std::vector<const Rig*> rigs =
        choices ? screen_->rigs_for(*choices) : std::vector<const Rig*>();
    const Tests& group =
        lab_.suite.groups[lab_.suite.lines.at(experiment.idea->proposal.change.line).group];
    std::erase_if(rigs,
                  [&](const Rig* rig) { return !std::ranges::binary_search(group, lab_.suite.real_test(rig->test)); });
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
    if (planned.experiment.window != 0 || planned.choices.size() != 1 || !planned.rigs.front()->has_hidden_oracle) continue;
    rig = planned.rigs.front();
    const Tests passing = runnable(slice(lab_.suite.lines.at(change.line).passing, 0, screening_tests));
    if (passing.empty()) continue;
    if (fixes_outcome(change)) forced.push_back(&planned);
    const bool is_scripted = lab_.suite.tests[rig->test].original.has_value();
    canaries.push_back({change.line, planned.choices[0], is_scripted ? rig->test : passing[canaries.size() % passing.size()]});
  }
  if (rig == nullptr) return;
  constexpr double most_share = 0.04;
  const std::stop_token stop = lab_.budget.for_search();
  double end = lab_.budget.left() - (most_share * lab_.budget.total());
  const auto has_time = [&] { return lab_.budget.left() > end; };
  lab_.for_each(1, stop, [&](const Worker& worker, std::size_t) { oracle_.emplace(worker, lab_.trials, *rig, layer_, canaries, has_time); });
  end -= most_share * lab_.budget.total();
  lab_.for_each(forced.size(), stop, [&](const Worker& worker, std::size_t index) {
    Idea& idea = *forced[index]->experiment.idea;
    if (!idea.is_checkpoint && !has_time()) return;
    idea.is_checkpoint |= oracle_->try_checkpoint(worker, idea.proposal.change.line, forced[index]->choices[0]);
  });
}

Effect Round::effect_of(const Worker& worker, const Rig& rig, const Version& version,
                        const SourceLine& line) {
  const Effect effect = screen_->effect_of(worker, rig, version);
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
      schemata_.choice_for(line.file, *proposal.unconditional);
  if (!always || !oracle_->silences(worker, {layer_, {*always}}, line)) return false;
  const Tests passing = runnable(slice(lab_.suite.lines.at(line).passing, 0, sampled_passing));
  return lab_.trials.check(worker, {layer_, {*always}}, passing, 1).failed.empty();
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
    const Effect effect = effect_of(
        worker, *rig, {layer_, planned.choices, window->first, window->second}, change.line);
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
  const Version version{layer_, planned.choices};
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
    if (std::optional<Cure> cure = examine(worker, planned, lab_.suite.real_test(rig.test))) {
      const Ledger::Entry entry{std::move(*cure), idea.line->weight * idea.prior, number};
      lab_.ledger.add_cure(entry);
      if (entry.cure.standing != Cure::Standing::no_fix) on_fix(worker, entry);
    }
    return;
  }
}

std::optional<Cure> Round::examine(const Worker& worker, const Planned& planned, TestId cured) {
  const Proposal& proposal = planned.experiment.idea->proposal;
  const Change& change = proposal.change;
  const Version version{layer_, planned.choices};
  Trials& trials = lab_.trials;
  const Tests witnesses = runnable(lab_.ledger.witnesses(change.line));
  if (lab_.ledger.cures_like(change) >= weighed_cures &&
      !trials.check(worker, version, witnesses, 1).failed.empty()) {
    return std::nullopt;
  }
  const LineFacts& facts = lab_.suite.lines.at(change.line);
  const Tests& group = lab_.suite.groups[facts.group];
  Tests failing = {cured};
  std::ranges::copy_if(runnable(facts.failing), std::back_inserter(failing), [&](TestId test) {
    return test != cured && std::ranges::binary_search(group, test);
  });
  const Tests passing = runnable(lab_.suite.reaching(proposal, &LineFacts::passing));

  Checked mended = trials.check(worker, version, slice(failing, 0, sampled_failing));
  if (mended.passed.empty()) return std::nullopt;
  Checked kept =
      trials.check(worker, version, slice(passing, 0, sampled_passing), telling_failures);
  const bool may_fix =
      is_edit(change.kind) &&
      std::ranges::includes(lab_.suite.reaching(proposal, &LineFacts::failing), group);
  const auto is_clean = [&] { return mended.failed.empty() && kept.failed.empty(); };
  const auto go_on = [&](const Tests& tests) {
    Tests fresh;
    std::ranges::copy_if(tests, std::back_inserter(fresh), [&](TestId test) {
      return std::ranges::count(mended.passed, test) + std::ranges::count(kept.passed, test) == 0;
    });
    const Checked more =
        may_fix && is_clean() ? trials.check(worker, version, fresh, 1) : Checked();
    for (const auto list : {&Checked::passed, &Checked::failed}) {
      for (const TestId test : more.*list)
        ((lab_.suite.tests[test].fails() ? mended : kept).*list).push_back(test);
    }
  };
  go_on(witnesses);
  go_on(slice(failing, sampled_failing, confirming_failing));
  go_on(slice(passing, sampled_passing, confirming_passing));
  for (const Checked* checked : {&mended, &kept}) {
    if (!checked->failed.empty()) lab_.ledger.add_witness(change.line, checked->failed.front());
  }
  return Cure{
      .change = change,
      .cured = lab_.suite.names_of(mended.passed),
      .failing_tried = static_cast<std::uint32_t>(mended.tried()),
      .passing_tried = static_cast<std::uint32_t>(kept.tried()),
      .passing_broken = static_cast<std::uint32_t>(kept.failed.size()),
      .standing = may_fix && is_clean() ? Cure::Standing::unverified : Cure::Standing::no_fix};
}

}  // namespace culprit::experiment
