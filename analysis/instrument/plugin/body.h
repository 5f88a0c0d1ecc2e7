// A function's IR as straight runs of code, with the conditions that the user wrote picked out.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <vector>

#include "analysis/instrument/plugin/source_map.h"

namespace llvm {
class BasicBlock;
class Function;
class Value;
}  // namespace llvm

namespace culprit::plugin {

/// Blocks that follow one another unless something throws, as a range of Body::instructions.
struct Chain {
  unsigned begin = 0;
  unsigned end = 0;
};

/// The instruction that decides a simple condition, or a switch.
struct Decision {
  const Site* site = nullptr;
  const Condition* condition = nullptr;  ///< Null if it cannot be told from others of its macro.
};

struct Body {
  /// Leaves out what only runs while an exception passes through.
  std::vector<llvm::Instruction*> instructions;
  std::vector<Chain> chains;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> chain_of;
  llvm::DenseMap<const llvm::Value*, Decision> decisions;
};

Body lay_out_body(llvm::Function& function, const SourceMap& source);

/// Looks through negation and widening, and flips `negated` for each negation.
llvm::Value* bare_truth(llvm::Value* value, const SourceMap& source, bool& negated);

/// All but the edge that an exception takes.
llvm::SmallVector<llvm::BasicBlock*, 2> normal_successors(llvm::BasicBlock& block);

}  // namespace culprit::plugin
