// The paper's algorithms, word for word, on traces that list every event.
#pragma once

#include <map>
#include <vector>

#include "analysis/program/function.h"
#include "tests/analysis/random_program.h"

namespace culprit::test {

using NaiveNode = std::pair<const Function*, NodeId>;
using NaiveState = std::vector<std::uint32_t>;

struct NaiveEvent {
  enum class Kind { enter, leave, node };

  Kind kind = Kind::node;
  NaiveNode node;
  NaiveState state;
};

using NaiveTrace = std::vector<NaiveEvent>;

struct NaiveConfiguration {
  NaiveNode node;
  NaiveState state;
  NaiveState parent_states;

  auto operator<=>(const NaiveConfiguration&) const = default;
};

/// Interprets the program. Only the lists of nodes, uses and parents come from the graphs.
NaiveTrace naive_trace(const RandomProgram& program, const std::vector<const Function*>& graphs,
                       int a, int b, int fuel, int& result);

class NaivePpdg {
 public:
  /// Figure 4.
  explicit NaivePpdg(const std::vector<NaiveTrace>& traces);

  double probability(const NaiveConfiguration& configuration) const;

  /// Figure 5.
  std::vector<std::pair<NaiveConfiguration, double>> rank_cp(const NaiveTrace& failing) const;

  std::map<NaiveConfiguration, std::uint64_t> counts;

 private:
  std::map<std::pair<NaiveNode, NaiveState>, std::uint64_t> parent_counts_;
};

}  // namespace culprit::test
