// Reaching definitions, found sparsely through SSA form (Cytron and others, 1991).
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace llvm {
class BasicBlock;
class DominatorTree;
}  // namespace llvm

namespace culprit::plugin {

/// A step uses its variables and then defines some.
struct Step {
  const llvm::BasicBlock* block = nullptr;
  llvm::SmallVector<unsigned, 2> uses;
  llvm::SmallVector<unsigned, 1> definitions;
};

/// Stands among the indices of steps for the value that a variable has on entry.
inline constexpr std::uint32_t on_entry = UINT32_MAX;

/// Sorted. Absent if there are more than most_listed_parents.
using Reaching = std::optional<llvm::SmallVector<std::uint32_t, 2>>;

/// The steps whose definitions reach each use of each step. Steps of one block must be in order.
/// A definition hides earlier ones only of a variable for which `kills` is set.
std::vector<llvm::SmallVector<Reaching, 2>> find_reaching_definitions(
    const std::vector<Step>& steps, const std::vector<bool>& kills,
    const llvm::DominatorTree& tree);

}  // namespace culprit::plugin
