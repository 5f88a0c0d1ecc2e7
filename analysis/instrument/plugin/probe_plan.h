// Where probes go: one for each call-free run of nodes, and one for each access to memory.
#pragma once

#include "analysis/instrument/plugin/graph_builder.h"
#include "analysis/instrument/plugin/predicates.h"

namespace culprit::plugin {

/// A value that is stored into the frame for a probe to keep.
struct SavedValue {
  llvm::Value* value = nullptr;
  unsigned at = 0;
  std::uint8_t bytes = 0;  ///< Zero for a pointer.
};

/// The plugin's side of Function::probes[i].
struct PlannedProbe {
  unsigned at = 0;  ///< Before this one of Body::instructions; for an access, the access.
  std::optional<Test> test;
  llvm::SmallVector<SavedValue, 4> values;

  /// Probes that take this one's place when its chain is entered from certain blocks.
  llvm::SmallVector<std::uint32_t, 2> variants;
  struct WayIn {
    llvm::BasicBlock* from = nullptr;
    std::size_t shared_values = 0;  ///< The first values, which the other probe saves.
  };
  std::optional<WayIn> way_in;  ///< Set in such a variant.

  /// Whether the runtime works out the outcome, and so is given the two operands.
  bool compares() const { return test && test->right != nullptr && test->type != Scalar::floating; }
};

/// Adds the function's probes and its nodes' captures. Every call of the function fires a probe.
std::vector<PlannedProbe> plan_probes(Graph& graph, const Body& body, const Pieces& pieces);

}  // namespace culprit::plugin
