// Bounds that keep graphs linear in the size of the code, and traces independent of running time.
#pragma once

#include <cstddef>

namespace culprit::plugin {

/// When more definitions reach a use, or more conditions control a node, none of them is a parent.
/// The state still says which definition it was.
inline constexpr std::size_t most_listed_parents = 12;
inline constexpr std::size_t most_uses = 12;
inline constexpr std::size_t most_captured_operands = 3;
/// A probe's observations are combinations of its nodes' configurations.
inline constexpr std::size_t most_nodes_per_run = 12;

}  // namespace culprit::plugin
