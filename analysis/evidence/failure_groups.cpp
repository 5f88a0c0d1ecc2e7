#include "analysis/evidence/failure_groups.h"

#include <algorithm>

namespace culprit {
namespace {

constexpr std::size_t most_groups = 4;
/// One bug often sends its failing tests down different rare paths, so the bar for a split is high.
constexpr double least_gain = 1.3;

Spectrum spectrum_of(const FailureGroup& group, TraceDecoder& decoder) {
  Spectrum spectrum(decoder);
  for (const Failure* failure : group) spectrum.add_test(failure->trace);
  return spectrum;
}

/// How well the best configuration that all of the group has sets it apart from passing tests.
double cohesion(const FailureGroup& group, const Spectrum& passing, TraceDecoder& decoder) {
  const Spectrum failing = spectrum_of(group, decoder);
  double best = 0;
  for (const Visit& visit : group.front()->trace.visits) {
    for_each_fact(decoder.meaning(visit.observation), decoder, [&](Fact kind, std::uint32_t id) {
      if (kind == Fact::routine || failing.tests_with(kind, id) < group.size()) return;
      best = std::max(best, ochiai(counts_of(kind, id, failing, passing)));
    });
  }
  return best;
}

bool runs_line(const Failure& failure, LineId line, TraceDecoder& decoder) {
  bool found = false;
  for (const Visit& visit : failure.trace.visits) {
    for_each_fact(decoder.meaning(visit.observation), decoder,
                  [&](Fact kind, std::uint32_t id) { found |= kind == Fact::line && id == line; });
    if (found) break;
  }
  return found;
}

}  // namespace

std::vector<FailureGroup> group_failures(const FailureGroup& all, const Spectrum& passing,
                                         TraceDecoder& decoder) {
  if (all.size() < 2) return {all};
  const double shared = cohesion(all, passing, decoder);

  std::vector<FailureGroup> groups;
  for (FailureGroup rest = all; !rest.empty();) {
    const Spectrum failing = spectrum_of(rest, decoder);
    LineId best = 0;
    double best_score = 0;
    for (LineId line = 0; line < decoder.lines.size(); ++line) {
      const double score = ochiai(counts_of(Fact::line, line, failing, passing));
      if (score > best_score) std::tie(best, best_score) = std::pair(line, score);
    }
    const auto others = std::ranges::stable_partition(
        rest, [&](const Failure* failure) { return runs_line(*failure, best, decoder); });
    FailureGroup group(rest.begin(), others.begin());
    rest.erase(rest.begin(), others.begin());
    const double size = static_cast<double>(group.size());
    const double own =
        ochiai({size, static_cast<double>(passing.tests_with(Fact::line, best)), size, 0});
    if (group.empty() || groups.size() == most_groups || own < least_gain * shared) return {all};
    groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(groups, std::greater(), &FailureGroup::size);
  return groups;
}

}  // namespace culprit
