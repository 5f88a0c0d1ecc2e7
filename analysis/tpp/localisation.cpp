#include "analysis/tpp/localisation.h"

namespace culprit::tpp {

Localisation::Localisation(const Model& model, const Suspects& suspects,
                           std::span<const std::string_view> names)
    : suspects_(suspects), observer_(model, names), values_(observer_.observe(suspects.signals)) {
  groundings_.reserve(suspects.trees.size());
  for (const Observed& observed : observed_trees(suspects.trees, values_)) {
    for (std::uint32_t line = 0; line < observed.tree->lines.size(); ++line)
      places_.push_back({static_cast<std::uint32_t>(groundings_.size()), line});
    groundings_.emplace_back(model, observed);
  }
}

double Localisation::score(std::size_t line) const {
  const auto [tree, own] = places_[line];
  return groundings_[tree].log_odds(own) + suspects_.log_priors[line];
}

double Localisation::score(std::size_t line, std::span<const float> signals,
                           double log_prior) const {
  const auto [tree, own] = places_[line];
  return groundings_[tree].log_odds(own, observer_.observe(signals)) + log_prior;
}

}  // namespace culprit::tpp
