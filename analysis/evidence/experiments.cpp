// What changing each line did to the failing tests.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/evidence/kinds.h"
#include "analysis/support/text.h"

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
  table.set(line, Signal::experiments, std::log1p(tried));
  table.set(line, Signal::inert, share(&Effects::inert));
  table.set(line, Signal::fatal, share(&Effects::fatal));
  table.set(line, Signal::curing_share, std::sqrt(share(&Effects::cured)));
  table.set(line, Signal::switches_off, share(&Effects::switched_off) > 0 ? 1 : 0);
  table.raise(line, Signal::no_effect, share(&Effects::inert) == 1 ? 1 : 0, [tried] {
    return fmt::format("{} here made no difference to the failure.", counted(tried, "experiment"));
  });
  if (share(&Effects::cured) > 0) return;
  table.raise(line, Signal::progress, share(&Effects::improved) > 0 ? 1 : 0,
              [] { return "A change here makes the test fail later, or in fewer checks."; });
}

void add_cure(const Inquiry& inquiry, LineId line, const Cure& cure, SignalTable& table) {
  const double reach = inquiry.counts(Fact::line, line).failing / inquiry.failing.tests();
  const double cured = reach * cure.cured.size() / std::max(1U, cure.failing_tried);
  const double unbroken = 1 - (cure.passing_broken / (cure.passing_tried + 1.0));
  const auto remark = [&cure, failing = inquiry.failures.size()] {
    return account_of(cure, failing);
  };
  const ChangeKind kind = cure.change.kind;
  if (cure.standing != Cure::Standing::no_fix) {
    table.raise(line, Signal::fixed, 1, remark);
    table.raise(line, Signal::fix_support, std::log1p(cure.passing_tried));
  }
  if (is_edit(kind)) {
    table.raise(line, Signal::edit_cures, cured);
    table.raise(line, Signal::harmless_edit, cure.passing_broken == 0 ? cured : 0);
    table.raise(line, Signal::best_edit, cured * unbroken * unbroken, remark);
  } else if (is_partial(cure)) {
    const bool is_flip = kind == ChangeKind::forced_branch;
    table.raise(line, is_flip ? Signal::one_flip_cures : Signal::one_change_cures, cured, remark);
  } else {
    table.raise(line, Signal::forcing_cures, cured * unbroken, remark);
  }
}

}  // namespace

void add_experiments(const Inquiry& inquiry, SignalTable& table) {
  if (inquiry.findings == nullptr) return;
  std::map<SourceLine, LineId> ids;
  for (const VertexId vertex : inquiry.vertices) {
    ids.emplace(inquiry.decoder.lines[inquiry.line_of(vertex)], inquiry.line_of(vertex));
  }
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
    }
  }
}

}  // namespace culprit
