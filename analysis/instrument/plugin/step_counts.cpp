#include "analysis/instrument/plugin/step_counts.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace culprit::plugin {

void count_steps(llvm::Function& code) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(code, back_edges);
  llvm::SmallSetVector<llvm::BasicBlock*, 8> places;
  places.insert(&code.getEntryBlock());
  for (const auto& [from, head] : back_edges) places.insert(const_cast<llvm::BasicBlock*>(head));

  const llvm::FunctionCallee step = code.getParent()->getOrInsertFunction(
      "__culprit_step", llvm::Type::getVoidTy(code.getContext()));
  for (llvm::BasicBlock* block : places) {
    llvm::IRBuilder<>(block, block->getFirstNonPHIOrDbgOrAlloca())
        .CreateCall(step)
        ->setDoesNotThrow();
  }
}

}  // namespace culprit::plugin
