// Orders the lines that a group of failing tests ran.
#pragma once

#include <optional>
#include <vector>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/diagnosis/fusion.h"

namespace culprit {

struct RankedLine {
  LineId line = 0;
  VertexId vertex = 0;  ///< The most suspicious node on it.
  /// Absent if the node never finished, as when it crashed.
  std::optional<ConfigurationId> configuration;
  double score = 0;
  double weight = 0;  ///< In proportion to its probability.
};

/// Best first. Ties go by a hash of the place, so that the order of a file favours no line.
/// Only Method::fused needs a fusion.
std::vector<RankedLine> rank_lines(const Inquiry& inquiry, Method method, const Fusion* fusion);

}  // namespace culprit
