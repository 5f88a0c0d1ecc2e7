#include "analysis/experiment/ledger.h"

#include <algorithm>
#include <ranges>

namespace culprit::experiment {
namespace {

using Standing = Cure::Standing;

constexpr std::size_t fixes_of_a_line = 2;
constexpr std::size_t most_witnesses = 6;

/// Changes that tell much the same about a line.
int sort_of(const Change& change, bool is_partial) {
  using enum ChangeKind;
  constexpr std::array last_of_sort = {keyword, cast,          widened, moved,
                                       guard,   forced_branch, skipped, replaced_value};
  const auto sort =
      static_cast<int>(std::ranges::lower_bound(last_of_sort, change.kind) - last_of_sort.begin());
  return (2 * sort) + (is_partial ? 1 : 0);
}

int sort_of(const Cure& cure) {
  return cure.standing != Standing::no_fix ? -1 : sort_of(cure.change, cure.first_execution != 0);
}

auto merit(const Ledger::Entry& entry) {
  const Cure& cure = entry.cure;
  const double unbroken = 1 - (cure.passing_broken / (cure.passing_tried + 1.0));
  const double cured = static_cast<double>(cure.cured.size()) / std::max(1U, cure.failing_tried);
  // The edits settle ties, which would otherwise go to the quicker thread.
  return std::make_tuple(cure.standing,
                         cure.standing == Standing::no_fix ? cured * unbroken * unbroken : 1,
                         entry.value, std::cref(cure.change.edits));
}

}  // namespace

Ledger::Ledger(const Findings& findings)
    : notes_(findings.notes), experiments_(findings.experiments) {
  for (const LineTrials& trials : findings.lines)
    lines_[trials.line] = {.edits = trials.edits, .forced = trials.forced};
  double value = 1;
  for (const Cure& cure : findings.cures) {
    lines_[cure.change.line].cures.push_back(
        {cure, value -= 1e-9, findings.experiments_to_first_fix});
  }
}

std::uint32_t Ledger::count_experiment() {
  const std::scoped_lock lock(mutex_);
  return ++experiments_;
}

void Ledger::add_effect(const Change& change, Effect effect) {
  const std::scoped_lock lock(mutex_);
  Line& line = lines_[change.line];
  Effects& effects = is_edit(change.kind) ? line.edits : line.forced;
  ++effects.tried;
  effects.inert += effect == Effect::inert;
  effects.fatal += effect == Effect::fatal;
  effects.improved += effect == Effect::improved;
  effects.cured += effect == Effect::cured;
  effects.switched_off += effect == Effect::switched_off;
}

void Ledger::add_cure(Entry entry) {
  const std::scoped_lock lock(mutex_);
  ++revision_;
  const Change& change = entry.cure.change;
  Line& line = lines_[change.line];
  ++line.examined[sort_of(change, entry.cure.first_execution != 0)];
  std::erase_if(line.cures, [&](const Entry& other) {
    return is_edit(change.kind) && other.cure.change.edits == change.edits;
  });
  if (!entry.cure.cured.empty()) line.cures.push_back(std::move(entry));
  std::ranges::stable_sort(line.cures, std::greater(), merit);
  // Fixes that are not yet verified may still fall, so they have some in reserve.
  std::map<int, std::size_t> kept;
  std::erase_if(line.cures, [&](const Entry& each) {
    const int sort = sort_of(each.cure);
    return ++kept[sort] > (sort < 0 ? 3 * fixes_of_a_line : 1);
  });
}

void Ledger::add_note(const std::string& note) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(notes_, note) == 0) notes_.push_back(note);
}

void Ledger::add_witness(const SourceLine& line, TestId test) {
  const std::scoped_lock lock(mutex_);
  Tests& witnesses = lines_[line].witnesses;
  std::erase(witnesses, test);
  witnesses.insert(witnesses.begin(), test);
  witnesses.resize(std::min(witnesses.size(), most_witnesses));
}

Tests Ledger::witnesses(const SourceLine& line) const {
  const std::scoped_lock lock(mutex_);
  return lines_.contains(line) ? lines_.at(line).witnesses : Tests();
}

std::uint32_t Ledger::cures_like(const Change& change) const {
  const std::scoped_lock lock(mutex_);
  if (!lines_.contains(change.line)) return 0;
  const auto& examined = lines_.at(change.line).examined;
  const auto found = examined.find(sort_of(change, false));
  return found != examined.end() ? found->second : 0;
}

bool Ledger::has_better_fixes(const SourceLine& line, double value) const {
  const std::scoped_lock lock(mutex_);
  if (!lines_.contains(line)) return false;
  std::size_t worth = 0;
  for (const Entry& entry : lines_.at(line).cures) {
    if (entry.value >= value)
      worth += entry.cure.standing == Standing::verified
                   ? 3
                   : entry.cure.standing == Standing::unverified;
  }
  return worth >= 2 * fixes_of_a_line;
}

std::vector<Ledger::Entry> Ledger::fixes(Standing standing) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Entry> found;
  for (const Line& line : lines_ | std::views::values) {
    for (const Entry& entry : line.cures | std::views::take(fixes_of_a_line)) {
      if (entry.cure.standing == standing) found.push_back(entry);
    }
  }
  std::ranges::stable_sort(found, std::greater(), &Entry::value);
  return found;
}

std::uint32_t Ledger::experiments() const {
  const std::scoped_lock lock(mutex_);
  return experiments_;
}

std::uint32_t Ledger::revision() const {
  const std::scoped_lock lock(mutex_);
  return revision_;
}

Findings Ledger::findings() const {
  const std::scoped_lock lock(mutex_);
  Findings findings{.notes = notes_, .experiments = experiments_};
  for (const auto& [place, line] : lines_) {
    findings.lines.push_back({place, line.edits, line.forced});
    std::size_t fixes = 0;
    for (const Entry& entry : line.cures) {
      if (entry.cure.standing != Standing::no_fix && ++fixes > fixes_of_a_line) continue;
      findings.cures.push_back(entry.cure);
      std::uint32_t& first = findings.experiments_to_first_fix;
      if (entry.cure.standing == Standing::verified && (first == 0 || entry.experiment < first))
        first = entry.experiment;
    }
  }
  return findings;
}

}  // namespace culprit::experiment
