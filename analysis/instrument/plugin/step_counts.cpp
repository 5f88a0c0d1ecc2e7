#include "analysis/instrument/plugin/step_counts.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace culprit::plugin {
namespace {

void call_at_start(llvm::BasicBlock& block, llvm::StringRef name) {
  llvm::IRBuilder<> builder(&block, block.getFirstNonPHIOrDbgOrAlloca());
  builder.CreateCall(block.getModule()->getOrInsertFunction(name, builder.getVoidTy()))
      ->setDoesNotThrow();
}

}  // namespace

void count_steps(llvm::Function& code) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(code, back_edges);
  llvm::SmallSetVector<llvm::BasicBlock*, 8> places;
  places.insert(&code.getEntryBlock());
  for (const auto& [from, head] : back_edges) places.insert(const_cast<llvm::BasicBlock*>(head));

  for (llvm::BasicBlock* block : places) call_at_start(*block, "__culprit_step");
}

void count_assertions(llvm::Function& code) {
  call_at_start(code.getEntryBlock(), "__culprit_asserting");
}

}  // namespace culprit::plugin
