#include "analysis/experiment/examination.h"

#include <algorithm>

namespace culprit::experiment {
namespace {

/// How much of the suite a cure is tried on, to weigh it, and then as a fix. Verifying does the
/// rest.
constexpr std::size_t sampled_failing = 10;
constexpr std::size_t sampled_passing = 16;
constexpr std::size_t telling_failures = 3;
constexpr std::size_t confirming_failing = 40;
constexpr std::size_t confirming_passing = 300;
/// After so many cures of one sort on a line, only one that may be a fix is worth weighing.
constexpr std::uint32_t weighed_cures = 3;

}  // namespace

std::optional<Cure> examine(Laboratory& lab, const WovenBuild& build, const Worker& worker,
                            const Proposal& proposal, TestId cured) {
  const Change& change = proposal.change;
  const Version version{build.layer(), *build.schemata().choices_for(proposal)};
  Trials& trials = lab.trials;
  const Tests witnesses = build.runnable(lab.ledger.witnesses(change.line));
  if (lab.ledger.cures_like(change) >= weighed_cures &&
      !trials.check(worker, version, witnesses, 1).failed.empty()) {
    return std::nullopt;
  }
  const LineFacts& facts = lab.suite.lines.at(change.line);
  const Tests& group = lab.suite.groups[facts.group];
  Tests failing = {cured};
  std::ranges::copy_if(
      build.runnable(facts.failing), std::back_inserter(failing),
      [&](TestId test) { return test != cured && std::ranges::binary_search(group, test); });
  const Tests passing = build.runnable(lab.suite.reaching(proposal, &LineFacts::passing));

  Checked mended = trials.check(worker, version, slice(failing, 0, sampled_failing));
  if (mended.passed.empty()) return std::nullopt;
  Checked kept =
      trials.check(worker, version, slice(passing, 0, sampled_passing), telling_failures);
  const bool may_fix =
      is_edit(change.kind) &&
      std::ranges::includes(lab.suite.reaching(proposal, &LineFacts::failing), group);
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
        ((lab.suite.tests[test].fails() ? mended : kept).*list).push_back(test);
    }
  };
  go_on(witnesses);
  go_on(slice(failing, sampled_failing, confirming_failing));
  go_on(slice(passing, sampled_passing, confirming_passing));
  for (const Checked* checked : {&mended, &kept}) {
    if (!checked->failed.empty()) lab.ledger.add_witness(change.line, checked->failed.front());
  }
  return Cure{
      .change = change,
      .cured = lab.suite.names_of(mended.passed),
      .failing_tried = static_cast<std::uint32_t>(mended.tried()),
      .passing_tried = static_cast<std::uint32_t>(kept.tried()),
      .passing_broken = static_cast<std::uint32_t>(kept.failed.size()),
      .standing = may_fix && is_clean() ? Cure::Standing::unverified : Cure::Standing::no_fix};
}

}  // namespace culprit::experiment
