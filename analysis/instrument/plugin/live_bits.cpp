#include "analysis/instrument/plugin/live_bits.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Function.h>

#include <array>

namespace culprit::plugin {

void find_live_bits(const llvm::Function& code, const Body& body,
                    const std::vector<PlannedProbe>& probes, FrameLayout& layout) {
  using Bits = std::array<std::uint64_t, culprit_most_state_words>;
  if (layout.word_count == 0 || layout.word_count > culprit_most_state_words) return;
  for (ProbeEffect& effect : layout.effects) effect.live.assign(layout.word_count, UINT64_MAX);
  // A longjmp takes a way that the graph does not have.
  if (code.callsFunctionThatReturnsTwice()) return;

  llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<ProbeEffect*, 4>> effects;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    effects[body.instructions[probes[i].at]->getParent()].push_back(&layout.effects[i]);
  }
  const llvm::SmallVector<const llvm::BasicBlock*> backwards(llvm::post_order(&code));
  llvm::DenseMap<const llvm::BasicBlock*, Bits> on_entry;
  for (bool changed = true; changed;) {
    changed = false;
    for (const llvm::BasicBlock* block : backwards) {
      Bits live{};
      for (const llvm::BasicBlock* next : llvm::successors(block)) {
        const Bits& more = on_entry[next];
        for (std::size_t word = 0; word < layout.word_count; ++word) live[word] |= more[word];
      }
      for (ProbeEffect* effect : llvm::reverse(effects[block])) {
        std::copy_n(live.begin(), layout.word_count, effect->live.begin());
        for (const CulpritWord& word : effect->words) {
          live[word.index] = (live[word.index] & word.keep) | word.read;
        }
      }
      changed |= std::exchange(on_entry[block], live) != live;
    }
  }
}

}  // namespace culprit::plugin
