#include "analysis/experiment/canaries.h"

#include <algorithm>

#include "analysis/support/words.h"

namespace culprit::experiment {
namespace {

constexpr std::size_t most_canaries = 4;
constexpr std::size_t fewest_canaries = 2;
constexpr std::size_t most_candidates = 300;
constexpr double least_likeness = 0.5;

/// The share of the words of one text that the other has too.
double likeness(const std::string& one, const std::string& other) {
  static constexpr std::size_t tail = 400;
  const auto words = [](std::string_view text) {
    const std::vector<std::string> all =
        words_of(text.substr(text.size() - std::min(text.size(), tail)));
    return std::set(all.begin(), all.end());
  };
  const std::set<std::string> first = words(one);
  const std::set<std::string> second = words(other);
  const auto shared =
      std::ranges::count_if(first, [&](const auto& word) { return second.contains(word); });
  const std::size_t most = std::max(first.size(), second.size());
  return most == 0 ? 1 : static_cast<double>(shared) / static_cast<double>(most);
}

}  // namespace

std::optional<Run> Canaries::run(const Worker& worker, const Canary& canary, Version version) {
  const std::optional<Manner> manner = trials_.manner_for(worker, version.layer, canary.test);
  if (!manner) return std::nullopt;
  version.choices.push_back(canary.choice);
  return trials_.run(worker, version, {canary.test}, *manner);
}

std::vector<Canary> Canaries::find(const Worker& worker, const Rig& rig, const std::string& layer) {
  std::vector<Canary> found;
  const std::size_t stride = 1 + (candidates_.size() / most_candidates);
  for (std::size_t i = 0; i < candidates_.size() && found.size() < most_canaries; i += stride) {
    const Canary& canary = candidates_[i];
    if (std::ranges::count(found, canary.line, &Canary::line) > 0) continue;
    const std::optional<Run> broken = run(worker, canary, {layer});
    if (!broken || broken->verdict != Verdict::failed) continue;
    if (rig.unchanged.is_abnormal() ||
        (broken->code == rig.unchanged.code &&
         likeness(broken->output, rig.unchanged.output) >= least_likeness)) {
      found.push_back(canary);
    }
  }
  return found;
}

bool Canaries::are_silenced(const Worker& worker, const Rig& rig, const Version& version,
                            const SourceLine& line) {
  std::unique_lock lock(mutex_);
  if (!chosen_) chosen_ = find(worker, rig, version.layer);
  lock.unlock();
  std::size_t silenced = 0;
  for (const Canary& canary : *chosen_) {
    if (canary.line == line ||
        std::ranges::count(version.choices, canary.choice.slot, &CulpritChoice::slot) > 0)
      continue;
    const std::optional<Run> beside = run(worker, canary, version);
    if (!beside || beside->verdict != Verdict::passed) return false;
    ++silenced;
  }
  return silenced >= fewest_canaries;
}

}  // namespace culprit::experiment
