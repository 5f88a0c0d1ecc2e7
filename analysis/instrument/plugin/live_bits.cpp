#include "analysis/instrument/plugin/live_bits.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Function.h>

#include <array>

namespace culprit::plugin {
namespace {

using Bits = std::array<std::uint64_t, culprit_most_state_words>;

void add_live_before(ProbeEffect& effect, Bits live, Bits& before) {
  std::copy_n(live.begin(), effect.live.size(), effect.live.begin());
  for (const CulpritWord& word : effect.words) {
    live[word.index] = (live[word.index] & word.keep) | word.read;
  }
  for (std::size_t word = 0; word < effect.live.size(); ++word) before[word] |= live[word];
}

void find_loops(llvm::Function& code, const Body& body, const std::vector<PlannedProbe>& probes,
                FrameLayout& layout) {
  const llvm::LoopInfo loops{llvm::DominatorTree(code)};
  llvm::DenseMap<const llvm::Loop*, std::size_t> numbers;
  for (const auto [probe, effect] : llvm::zip(probes, layout.effects)) {
    const llvm::Loop* loop = loops.getLoopFor(body.instructions[probe.at]->getParent());
    if (loop == nullptr || !loop->isInnermost()) continue;
    const auto [number, added] = numbers.try_emplace(loop, numbers.size());
    if (added) layout.loop_bits.emplace_back(layout.word_count);
    effect.loop = number->second;
    for (const CulpritWord& word : effect.words) {
      layout.loop_bits[number->second][word.index] |= word.read | ~word.keep;
    }
  }
}

}  // namespace

void find_live_bits(llvm::Function& code, const Body& body, const std::vector<PlannedProbe>& probes,
                    FrameLayout& layout) {
  if (layout.word_count == 0 || layout.word_count > culprit_most_state_words) return;
  for (ProbeEffect& effect : layout.effects) effect.live.assign(layout.word_count, UINT64_MAX);
  find_loops(code, body, probes, layout);
  // A longjmp takes a way that the graph does not have.
  if (code.callsFunctionThatReturnsTwice()) return;

  llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<std::uint32_t, 4>> probes_in;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (!probes[i].way_in) probes_in[body.instructions[probes[i].at]->getParent()].push_back(i);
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
      for (const std::uint32_t probe : llvm::reverse(probes_in[block])) {
        const Bits after = std::exchange(live, Bits{});
        add_live_before(layout.effects[probe], after, live);
        for (const std::uint32_t variant : probes[probe].variants) {
          add_live_before(layout.effects[variant], after, live);
        }
      }
      changed |= std::exchange(on_entry[block], live) != live;
    }
  }
}

}  // namespace culprit::plugin
