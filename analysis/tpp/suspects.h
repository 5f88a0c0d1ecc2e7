// What a model is shown of a failure.
#pragma once

#include "analysis/tpp/grammar.h"

namespace culprit::tpp {

/// The functions that one group of failing tests ran. Lines are in the order of the trees' own.
struct Suspects {
  std::vector<Tree> trees;
  std::vector<float> signals;     ///< A row for each line. NaN is unknown.
  std::vector<float> log_priors;  ///< What multiplies each line's odds, from outside the model.
};

}  // namespace culprit::tpp
