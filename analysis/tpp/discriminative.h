// Trains the buggy side of each rule on the likelihood of the ranking.
//
// The clean side stays as it was learned. The buggy side becomes a sum over a few modes of fault,
// each of which is the clean network tilted by a factor for each attribute. Tilted leaves are
// distributions again, so what is unknown is still summed out exactly.
#pragma once

#include <stop_token>

#include "analysis/tpp/model.h"

namespace culprit::tpp {

/// The lines among which one group of failures has its cause.
struct Contest {
  std::span<const Tree> trees;
  std::vector<Value> values;
  std::span<const float> log_priors;
  std::span<const Value> buggy;  ///< At least one is 1.
  double weight = 1;
};

/// Standard deviations of the Gaussian priors on the logarithms of the factors. 0 leaves a part
/// out.
struct Spreads {
  double slope = 0.4;      ///< For each unit of an attribute, over the square root of its range.
  double bend = 0.2;       ///< From a straight line, over an attribute's whole range.
  double by_mode = 0.1;    ///< From the common slope.
  double by_class = 0.05;  ///< Likewise.
  double by_rule = 0.12;   ///< Of a rule's odds, and again for each of its classes and modes.
};

struct RankingOptions {
  std::size_t modes = 3;
  Spreads spreads;
  int steps = 100;
};

/// Classes and modes together.
inline constexpr std::size_t most_parts = 8;

/// `centres` has the typical signal for each value of each attribute.
void train_ranking(Model& model, const Tables& centres, std::span<const Contest> contests,
                   const RankingOptions& options, Random& random, const std::stop_token& stop);

}  // namespace culprit::tpp
