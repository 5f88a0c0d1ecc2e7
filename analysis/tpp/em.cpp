#include "analysis/tpp/em.h"

namespace culprit::tpp {
namespace {

/// Calls `take` with each distribution over classes or terminals.
void for_each_weights(Model& model, const auto& take) {
  take(model.roots);
  for (auto& rule : model.rules) {
    for (RuleClass& own : rule) {
      take(own.terminals);
      for (auto& slot : own.children) take(slot);
    }
  }
}

void counts_to_logs(std::vector<double>& counts) {
  if (counts.empty()) return;
  normalise(counts);
  for (double& count : counts) count = std::log(count);
}

}  // namespace

Em::Em(std::span<const Sample> samples, const Model& model, double smoothing)
    : samples_(samples), smoothing_(smoothing) {
  for (const Attribute& attribute : model.attributes)
    frequencies_.emplace_back(attribute.value_count(), 1.0);
  double lines = 2;
  guilt_ = 1;
  for (const auto& [observed, weight] : samples) {
    for (std::size_t line = 0; line < observed.tree->lines.size(); ++line) {
      const Row row = observed.row(line);
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (row[i] != unknown) frequencies_[i][row[i]] += weight;
      }
      lines += weight;
      guilt_ += observed.is_buggy(line) == 1 ? weight : 0;
    }
  }
  for (auto& each : frequencies_) normalise(each);
  guilt_ /= lines;
}

double Em::improve(Model& model) const {
  Model counts = model;
  const auto spread_evenly = [&](std::vector<double>& weights) {
    for (double& weight : weights) weight = smoothing_ / static_cast<double>(weights.size());
  };
  for_each_weights(counts, spread_evenly);
  for (Unit& unit : counts.network.units) {
    spread_evenly(unit.log_weights);
    for (Leaf& leaf : unit.leaves) {
      std::ranges::transform(frequencies_[leaf.attribute], leaf.logs.begin(),
                             [&](double frequency) { return smoothing_ * frequency; });
    }
  }
  for (auto& rule : counts.rules) {
    for (RuleClass& own : rule) {
      own.choice = smoothing_ / production_count;
      own.guilt = smoothing_;
    }
  }
  Tables lines(production_count, std::vector(model.classes(), smoothing_ / guilt_));

  double log_likelihood = 0;
  for (const auto& [observed, weight] : samples_) {
    const Grounding grounding(model, observed);
    log_likelihood += weight * grounding.log_likelihood();
    grounding.add_expectations(weight, counts, lines);
  }

  for_each_weights(counts, [](std::vector<double>& weights) { normalise(weights); });
  for (Unit& unit : counts.network.units) {
    counts_to_logs(unit.log_weights);
    for (Leaf& leaf : unit.leaves) counts_to_logs(leaf.logs);
  }
  for (std::size_t production = 0; production < production_count; ++production) {
    for (std::size_t own = 0; own < model.classes(); ++own)
      counts.rules[production][own].guilt /= lines[production][own];
  }
  counts.normalise_choices();
  model = std::move(counts);
  return log_likelihood;
}

}  // namespace culprit::tpp
