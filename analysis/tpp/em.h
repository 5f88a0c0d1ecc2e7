// Fits a model's weights to functions by expectation maximisation.
#pragma once

#include "analysis/tpp/grounding.h"

namespace culprit::tpp {

struct Sample {
  Observed observed;
  double weight = 1;
};

class Em {
 public:
  /// Each distribution starts from `smoothing` imagined observations, which for leaves and Buggy
  /// are spread as in the samples as a whole. It refers to the samples.
  Em(std::span<const Sample> samples, const Model& model, double smoothing);

  /// One step. Returns the log-likelihood of the model as it was.
  double improve(Model& model) const;

 private:
  std::span<const Sample> samples_;
  double smoothing_;
  Tables frequencies_;
  double guilt_ = 0;
};

}  // namespace culprit::tpp
