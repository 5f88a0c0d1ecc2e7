// The conditional probability tables, and LearnParam (Baah, Podgurski and Harrold, figure 4).
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/ppdg/decoder.h"
#include "analysis/support/dense_table.h"

namespace culprit {

class Ppdg {
 public:
  explicit Ppdg(TraceDecoder& decoder) : decoder_(&decoder) {}

  /// The online form of LearnParam: the tables are right after each trace.
  void learn(const Trace& trace);
  void learn(ObservationId observation, std::uint64_t times);

  std::uint64_t count(ConfigurationId configuration) const;
  std::uint64_t context_count(ContextId context) const;

  /// Equations 1 and 2. Parent states that learning never met give 0, as in section 4.3.
  double probability(ConfigurationId configuration) const;

  TraceDecoder& decoder() const { return *decoder_; }

 private:
  TraceDecoder* decoder_;
  DenseTable<std::uint64_t> counts_;
  DenseTable<std::uint64_t> context_counts_;
};

/// The batch form of LearnParam, which adds up the traces before it expands anything into nodes.
class BatchLearner {
 public:
  void add(const Trace& trace);
  Ppdg finish(TraceDecoder& decoder) const;

 private:
  DenseTable<std::uint64_t> totals_;  ///< By observation.
  std::vector<ObservationId> seen_;   ///< In order, which unlike their numbers is repeatable.
};

}  // namespace culprit
