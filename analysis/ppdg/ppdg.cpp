#include "analysis/ppdg/ppdg.h"

namespace culprit {

void Ppdg::learn(const Trace& trace) {
  for (const Visit& visit : trace.visits) learn(visit.observation, visit.count);
}

void Ppdg::learn(ObservationId observation, std::uint64_t times) {
  for (const ConfigurationId configuration : decoder_->meaning(observation).configurations) {
    counts_[configuration] += times;
    context_counts_[decoder_->configurations[configuration].context] += times;
  }
}

std::uint64_t Ppdg::count(ConfigurationId configuration) const {
  return counts_.get(configuration);
}

std::uint64_t Ppdg::context_count(ContextId context) const { return context_counts_.get(context); }

double Ppdg::probability(ConfigurationId configuration) const {
  const std::uint64_t total = context_count(decoder_->configurations[configuration].context);
  return total == 0 ? 0 : static_cast<double>(count(configuration)) / static_cast<double>(total);
}

void BatchLearner::add(const Trace& trace) {
  for (const Visit& visit : trace.visits) {
    std::uint64_t& total = totals_[visit.observation];
    if (total == 0) seen_.push_back(visit.observation);
    total += visit.count;
  }
}

Ppdg BatchLearner::finish(TraceDecoder& decoder) const {
  Ppdg ppdg(decoder);
  for (const ObservationId observation : seen_) ppdg.learn(observation, totals_.get(observation));
  return ppdg;
}

}  // namespace culprit
