// What changing each line did to the failing tests.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/evidence/kinds.h"
#include "analysis/support/text.h"
#include "analysis/tpp/correction.h"

namespace culprit {
namespace {

std::string ordinal(std::uint32_t number) {
  constexpr std::array words = {"first", "second", "third", "fourth", "fifth"};
  if (number <= words.size()) return words.at(number - 1);
  const std::uint32_t digit = number / 10 % 10 == 1 ? 0 : number % 10;
  return fmt::format("{}{}", number, std::array{"th", "st", "nd", "rd"}[digit < 4 ? digit : 0]);
}

bool is_partial(const Cure& cure) {
  return cure.first_execution > 0 &&
         (cure.first_execution > 1 || cure.last_execution < cure.executions);
}

std::string when(const Cure& cure) {
  if (!is_partial(cure)) return "";
  if (cure.first_execution < cure.last_execution) {
    return fmt::format(" from its {} execution on", ordinal(cure.first_execution));
  }
  return fmt::format(" on its {} execution", ordinal(cure.first_execution));
}

std::string whom(const Cure& cure, std::size_t failing) {
  const std::size_t cured = cure.cured.size();
  if (cured >= failing) {
    return failing == 1   ? "the failing test"
           : failing == 2 ? "both failing tests"
                          : fmt::format("all {} failing tests", failing);
  }
  if (cured == 1) return cure.cured.front();
  return cured == cure.failing_tried
             ? fmt::format("the {} failing tests that were tried", cured)
             : fmt::format("{} of the {} failing tests that were tried", cured, cure.failing_tried);
}

std::string account_of(const Cure& cure, std::size_t failing) {
  std::string sentence =
      fmt::format("{}{} makes {} pass", cure.change.action, when(cure), whom(cure, failing));
  if (cure.passing_broken > 0) {
    sentence += fmt::format(", but breaks {} of {} tried", cure.passing_broken,
                            counted(cure.passing_tried, "passing test"));
  }
  return sentence + ".";
}

void add_effects(LineId line, const LineTrials& trials, SignalTable& table) {
  const Effects& edits = trials.edits;
  const Effects& forced = trials.forced;
  const std::uint32_t tried = edits.tried + forced.tried;
  if (tried == 0) return;
  const auto share = [&](std::uint32_t Effects::* effect) {
    return static_cast<double>(edits.*effect + forced.*effect) / tried;
  };
  table.set(line, Signal::tried, 1);
  table.set(line, Signal::inert, share(&Effects::inert));
  table.set(line, Signal::fatal, share(&Effects::fatal));
  table.set(line, Signal::alters,
            std::sqrt(std::max(0.0, 1 - share(&Effects::inert) - share(&Effects::fatal))));
  table.set(line, Signal::progress_share, std::sqrt(share(&Effects::improved)));
  table.set(line, Signal::curing_share, std::sqrt(share(&Effects::cured)));
  table.set(line, Signal::forcing_share, std::sqrt(forced.cured / (forced.tried + 1.0)));
  table.set(line, Signal::edit_share, std::sqrt(edits.cured / (edits.tried + 1.0)));
  table.set(line, Signal::switches_off, share(&Effects::switched_off) > 0 ? 1 : 0);
  table.raise(line, Signal::no_effect, share(&Effects::inert) == 1 ? 1 : 0, [tried] {
    return fmt::format("{} here made no difference to the failure.", counted(tried, "experiment"));
  });
  if (share(&Effects::cured) > 0) return;
  table.raise(line, Signal::progress, share(&Effects::improved) > 0 ? 1 : 0,
              [] { return "A change here makes the test fail later, or in fewer checks."; });
}

Signal signal_of_edit(ChangeKind kind) {
  using enum ChangeKind;
  if (kind < negated) return Signal::terminal_cures;
  if (kind < deleted) return Signal::condition_cures;
  return kind == deleted ? Signal::deletion_cures : Signal::insertion_cures;
}

bool swaps_name(ChangeKind kind) {
  using enum ChangeKind;
  return kind == variable || kind == member || kind == callee || kind == arguments;
}

/// Sums how likely the line's cures were to be its correction, on a logarithmic scale.
void add_likelihood(LineId line, Signal signal, double probability, SignalTable& table) {
  constexpr double remote = 0.002;
  table.set(line, signal, std::log(std::exp(table.get(line, signal)) + (probability / remote)));
}

void add_cure(const Inquiry& inquiry, LineId line, const Cure& cure, SignalTable& table) {
  const double reach = inquiry.counts(Fact::line, line).failing / inquiry.failing.tests();
  const double cured = reach * cure.cured.size() / std::max(1U, cure.failing_tried);
  const bool is_unexamined = cure.passing_tried == 0 && cure.standing == Cure::Standing::no_fix &&
                             inquiry.passing.tests_with(Fact::line, line) > 0;
  const double unbroken =
      is_unexamined ? 0.5 : 1 - (cure.passing_broken / (cure.passing_tried + 1.0));
  const auto remark = [&cure, failing = inquiry.failures.size()] {
    return account_of(cure, failing);
  };
  const ChangeKind kind = cure.change.kind;
  if (cure.standing != Cure::Standing::no_fix) {
    table.raise(line, Signal::fixed, 1, remark);
    table.raise(line, Signal::verified, cure.standing == Cure::Standing::verified ? 1 : 0);
    table.raise(line, Signal::fix_support, std::log1p(cure.passing_tried));
    add_likelihood(line, Signal::natural_fix, believed_probability(cure.change), table);
    if (swaps_operator(kind)) table.set(line, Signal::operator_fix, 1);
    if (swaps_name(kind)) table.set(line, Signal::name_fix, 1);
  }
  if (kind == ChangeKind::forced_branch) table.set(line, Signal::branch_cures, 1);
  if (is_edit(kind)) {
    const double quality = cured * unbroken * unbroken;
    add_likelihood(line, Signal::natural_edit, quality * believed_probability(cure.change), table);
    table.raise(line, signal_of_edit(kind), quality);
    table.raise(line, Signal::edit_cures, cured);
    table.raise(line, Signal::harmless_edit, unbroken == 1 ? cured : 0);
    table.raise(line, Signal::best_edit, quality, remark);
  } else if (is_partial(cure)) {
    const bool is_flip = kind == ChangeKind::forced_branch;
    table.raise(line, is_flip ? Signal::one_flip_cures : Signal::one_change_cures, cured, remark);
    if (cure.last_execution >= cure.executions) table.raise(line, Signal::late_flip_cures, cured);
  } else {
    table.raise(line, Signal::forcing_cures, cured * unbroken, remark);
  }
}

}  // namespace

void add_experiments(const Inquiry& inquiry, SignalTable& table) {
  if (inquiry.findings == nullptr || inquiry.findings->lines.empty()) {
    for (const LineId line : inquiry.lines) forget(table.row(line), EvidenceKind::experiments);
    return;
  }
  std::map<SourceLine, LineId> ids;
  for (const LineId line : inquiry.lines) ids.emplace(inquiry.decoder.lines[line], line);
  std::set<std::string_view> failing;
  for (const Failure* failure : inquiry.failures) failing.insert(failure->name);

  for (const LineTrials& trials : inquiry.findings->lines) {
    if (ids.contains(trials.line)) add_effects(ids[trials.line], trials, table);
  }
  for (const Cure& cure : inquiry.findings->cures) {
    const bool is_for_group =
        std::ranges::any_of(cure.cured, [&](const auto& name) { return failing.contains(name); });
    if (is_for_group && ids.contains(cure.change.line)) {
      add_cure(inquiry, ids[cure.change.line], cure, table);
      table.set(ids[cure.change.line], Signal::tried, 1);
    }
  }
  add_nearby_cures(inquiry, table);
  add_rare_effects(inquiry, table);
  for (const LineId line : inquiry.lines) {
    if (table.get(line, Signal::tried) > 0) continue;
    float* const row = table.row(line).data();
    std::fill(row + index_of(Signal::inert), row + index_of(Signal::tried), NAN);
  }
}

}  // namespace culprit
