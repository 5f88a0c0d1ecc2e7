// Fault localisation: the odds that a line is the buggy one, given that exactly one is.
#pragma once

#include "analysis/tpp/grounding.h"
#include "analysis/tpp/suspects.h"

namespace culprit::tpp {

/// Refers to its arguments. `names` are those of the signals in a row.
class Localisation {
 public:
  Localisation(const Model& model, const Suspects& suspects,
               std::span<const std::string_view> names);
  Localisation(const Localisation&) = delete;

  /// The logarithm of a line's probability, up to a term that all lines share.
  double score(std::size_t line) const;
  /// The same, had the line these signals and this prior.
  double score(std::size_t line, std::span<const float> signals, double log_prior) const;

 private:
  struct Place {
    std::uint32_t tree = 0;
    std::uint32_t line = 0;
  };

  const Suspects& suspects_;
  Observer observer_;
  std::vector<Value> values_;
  std::vector<Grounding> groundings_;
  std::vector<Place> places_;
};

}  // namespace culprit::tpp
