// RankCP (Baah, Podgurski and Harrold, figure 5).
#pragma once

#include <vector>

#include "analysis/ppdg/ppdg.h"

namespace culprit {

struct RankedNode {
  VertexId vertex = 0;
  double probability = 0;  ///< The lowest of any of its executions.
  ConfigurationId configuration = 0;
  /// Orders first occurrences as the paper's index does, though repeats are not counted in it.
  std::size_t index = 0;
};

/// The nodes of one failing trace, least probable first, and on a tie earliest first.
std::vector<RankedNode> rank_cp(const Trace& failing, const Ppdg& ppdg);

}  // namespace culprit
