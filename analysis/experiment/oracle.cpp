#include "analysis/experiment/oracle.h"

#include <algorithm>

#include "analysis/support/words.h"

namespace culprit::experiment {
namespace {

constexpr std::size_t most_canaries = 5;
constexpr std::size_t fewest_canaries = 2;
constexpr std::size_t most_candidates = 200;
constexpr double least_likeness = 0.4;

/// The share of their words that two outputs have in common at their ends, and in their first
/// lines.
double likeness(std::string_view one, std::string_view other) {
  static constexpr std::size_t tail = 400;
  const auto shared = [](std::string_view first, std::string_view second) {
    const std::vector<std::string> some =
        words_of(first.substr(first.size() - std::min(first.size(), tail)));
    const std::vector<std::string> more =
        words_of(second.substr(second.size() - std::min(second.size(), tail)));
    const std::set<std::string> own(some.begin(), some.end());
    const std::set<std::string> theirs(more.begin(), more.end());
    const auto count =
        std::ranges::count_if(own, [&](const auto& word) { return theirs.contains(word); });
    const std::size_t most = std::max(own.size(), theirs.size());
    return most == 0 ? 1 : static_cast<double>(count) / static_cast<double>(most);
  };
  return shared(one, other) +
         (shared(one.substr(0, one.find('\n')), other.substr(0, other.find('\n'))) / 2);
}

Version beside(Version version, const Canary& canary) {
  version.choices.push_back(canary.choice);
  return version;
}

}  // namespace

Oracle::Oracle(const Worker& worker, Trials& trials, const Rig& rig, const std::string& layer,
               const std::vector<Canary>& candidates, const std::function<bool()>& has_time)
    : trials_(trials),
      layer_(layer),
      slot_count_(rig.unchanged.census.size()),
      prints_failures_(!rig.unchanged.output.empty() || rig.unchanged.is_abnormal()) {
  std::multimap<double, Canary, std::greater<>> by_likeness;
  const std::size_t stride = 1 + (candidates.size() / most_candidates);
  for (std::size_t i = 0; i < candidates.size() && has_time(); i += stride) {
    const Canary& canary = candidates[i];
    const std::optional<Run> broken = run(worker, canary.test, {layer, {canary.choice}});
    if (!broken || broken->verdict != Verdict::failed) continue;
    const bool fails_earlier =
        broken->steps < rig.unchanged.steps && broken->output != rig.unchanged.output;
    if (canary.test == rig.test && !fails_earlier) continue;
    if (rig.unchanged.is_abnormal()) {
      // With no words to go by, one that fails late is the likeliest to fail in an assertion.
      by_likeness.emplace(static_cast<double>(broken->steps), canary);
    } else if (const double alike = likeness(broken->output, rig.unchanged.output);
               alike >= least_likeness && broken->code == rig.unchanged.code) {
      by_likeness.emplace(alike, canary);
    }
  }
  for (const auto& [alike, canary] : by_likeness) {
    if (canaries_.size() < most_canaries &&
        std::ranges::count(canaries_, canary.line, &Canary::line) == 0)
      canaries_.push_back(canary);
  }
  for (const Canary& canary : canaries_) {
    counts_.push_back({run(worker, canary.test, {layer}, true)->census,
                       run(worker, canary.test, {layer, {canary.choice}}, true)->census});
  }
}

bool Oracle::is_alarm(std::uint32_t slot) const {
  const auto ringing =
      std::ranges::count_if(counts_, [&](const auto& counts) { return counts[1][slot] > 0; });
  return prints_failures_ &&
         static_cast<std::size_t>(ringing) >= std::max(fewest_canaries + 1, counts_.size() - 1) &&
         std::ranges::all_of(counts_, [&](const auto& counts) { return counts[0][slot] == 0; });
}

std::optional<Run> Oracle::run(const Worker& worker, TestId test, const Version& version,
                               bool counts) const {
  std::optional<Manner> manner = trials_.manner_for(worker, layer_, test);
  if (!manner) return std::nullopt;
  manner->census_slots = counts ? slot_count_ : 0;
  Run outcome = trials_.run(worker, version, {test}, *manner);
  outcome.census.resize(manner->census_slots);
  return outcome;
}

/// In a small program that fails without a word, a true cure may well mend a canary or two.
bool Oracle::silences(const Worker& worker, const Version& version, const SourceLine& line) const {
  std::vector<Canary> others;
  std::ranges::copy_if(canaries_, std::back_inserter(others), [&](const Canary& canary) {
    return canary.line != line &&
           std::ranges::count(version.choices, canary.choice.slot, &CulpritChoice::slot) == 0;
  });
  if (others.size() < fewest_canaries) return false;
  const std::size_t needed =
      prints_failures_ ? std::max(fewest_canaries, (others.size() + 1) / 2) : others.size();
  std::size_t singing = 0;
  for (const Canary& canary : others) {
    const std::optional<Run> outcome = run(worker, canary.test, beside(version, canary));
    if ((!outcome || outcome->verdict != Verdict::passed) && ++singing > others.size() - needed)
      return false;
  }
  return true;
}

bool Oracle::try_checkpoint(const Worker& worker, const SourceLine& line, CulpritChoice forced) {
  if (!prints_failures_ || !silences(worker, {layer_, {forced}}, line)) return false;
  // Code that reports a failure silences them too, but a test that passes has no need of it.
  const bool is_on_the_way = std::ranges::all_of(counts_, [&](const auto& counts) {
    return counts[0][forced.slot] >= counts[1][forced.slot];
  });
  const std::scoped_lock lock(mutex_);
  if (is_on_the_way) checkpoints_[forced.slot] = line;
  return is_on_the_way;
}

bool Oracle::is_switched_off(const Worker& worker, const Rig& rig, const Version& version,
                             const SourceLine& line) const {
  const bool is_partial = version.first_execution != 0;
  if (!rig.unchanged.is_abnormal() && is_alarm(version.choices.front().slot)) return true;
  if (!checkpoints_.empty()) {
    const std::optional<Run> cured = run(worker, rig.test, version, true);
    for (const auto& [slot, place] : checkpoints_) {
      if ((is_partial && place == line) ||
          (cured && cured->census[slot] < rig.unchanged.census[slot]))
        return true;
    }
  }
  return !is_partial && silences(worker, version, line);
}

}  // namespace culprit::experiment
