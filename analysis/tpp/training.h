// From bugs with known faulty lines to a model.
#pragma once

#include <stop_token>

#include "analysis/tpp/discriminative.h"
#include "analysis/tpp/localisation.h"

namespace culprit::tpp {

struct Example {
  const Suspects* suspects = nullptr;
  std::span<const Value> buggy;  ///< For each line 0 or 1, and not all 0.
  double weight = 1;
};

enum class Structure {
  fixed,    ///< Latent classes as in a PCFG, fitted by EM.
  learned,  ///< By LearnSPN.
  linear    ///< No tree: a weighted sum of the signals, to compare the others with.
};

struct TrainingOptions {
  Structure structure = Structure::fixed;
  std::size_t classes = 3;
  bool discriminative = true;
  RankingOptions ranking;
  std::vector<std::string_view> names;  ///< Of the signals in a row.
  std::vector<std::string_view> used;   ///< Those that may become attributes.
  /// Those that an early stage of a run lacks. Each example is also learned without them.
  std::vector<std::string_view> late;
  double early_share = 0.6;
  std::uint64_t seed = 1;
};

/// The same examples give the same model. Signals that never vary are left out of it.
Model train(std::span<const Example> examples, const TrainingOptions& options,
            const std::stop_token& stop = {});

}  // namespace culprit::tpp
