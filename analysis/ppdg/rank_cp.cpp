#include "analysis/ppdg/rank_cp.h"

#include <algorithm>

namespace culprit {

std::vector<RankedNode> rank_cp(const Trace& failing, const Ppdg& ppdg) {
  TraceDecoder& decoder = ppdg.decoder();
  std::vector<RankedNode> ranked;
  DenseTable<std::uint32_t> places;  // In `ranked`, from 1.
  std::size_t index = 0;
  // A repeat of a configuration has the same probability, so only first occurrences matter.
  for (const Visit& visit : failing.visits) {
    for (const ConfigurationId configuration : decoder.meaning(visit.observation).configurations) {
      const RankedNode seen{decoder.configurations[configuration].vertex,
                            ppdg.probability(configuration), configuration, ++index};
      std::uint32_t& place = places[seen.vertex];
      if (place == 0) {
        ranked.push_back(seen);
        place = ranked.size();
      } else if (seen.probability < ranked[place - 1].probability) {
        ranked[place - 1] = seen;
      }
    }
  }
  std::ranges::sort(ranked, {},
                    [](const RankedNode& node) { return std::pair(node.probability, node.index); });
  return ranked;
}

}  // namespace culprit
