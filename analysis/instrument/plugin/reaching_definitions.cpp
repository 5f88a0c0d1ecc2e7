#include "analysis/instrument/plugin/reaching_definitions.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Function.h>

#include <algorithm>

#include "analysis/instrument/plugin/limits.h"

namespace culprit::plugin {
namespace {

using namespace llvm;

template <class T>
using ByBlock = DenseMap<const BasicBlock*, SmallVector<T, 2>>;

class Analysis {
 public:
  Analysis(const std::vector<Step>& steps, const std::vector<bool>& kills,
           const DominatorTree& tree)
      : steps_(steps), kills_(kills), tree_(tree), current_(kills.size()), used_(steps.size()) {
    add_version({on_entry});
    place_merges();
    rename();
    propagate();
  }

  SmallVector<Reaching, 2> reaching(unsigned step) const {
    SmallVector<Reaching, 2> found;
    for (const unsigned version : used_[step]) found.push_back(versions_[version].reaching);
    return found;
  }

 private:
  struct Version {
    Reaching reaching;
    SmallVector<unsigned, 2> flows_into;
  };
  struct Merge {
    unsigned variable;
    unsigned version;
  };

  unsigned add_version(SmallVector<std::uint32_t, 2> own) {
    versions_.push_back({std::move(own), {}});
    return versions_.size() - 1;
  }

  ByBlock<const BasicBlock*> frontiers() const {
    ByBlock<const BasicBlock*> found;
    for (const BasicBlock& join : *tree_.getRoot()->getParent()) {
      if (tree_[&join] == nullptr || !join.hasNPredecessorsOrMore(2)) continue;
      for (const BasicBlock* way : predecessors(&join)) {
        for (const DomTreeNode* at = tree_[way]; at != nullptr && at != tree_[&join]->getIDom();
             at = at->getIDom()) {
          auto& frontier = found[at->getBlock()];
          if (!frontier.empty() && frontier.back() == &join) break;
          frontier.push_back(&join);
        }
      }
    }
    return found;
  }

  void place_merges() {
    std::vector<SmallVector<const BasicBlock*, 2>> defining(kills_.size());
    // A variable that is always defined before its use in the same block needs no merges.
    std::vector<bool> crosses_blocks(kills_.size());
    for (unsigned index = 0; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      steps_of_[step.block].push_back(index);
      for (const unsigned variable : step.uses) {
        const bool local = kills_[variable] && !defining[variable].empty() &&
                           defining[variable].back() == step.block;
        if (!local) crosses_blocks[variable] = true;
      }
      for (const unsigned variable : step.definitions) defining[variable].push_back(step.block);
    }
    const auto frontier_of = frontiers();
    for (unsigned variable = 0; variable < defining.size(); ++variable) {
      auto& pending = defining[variable];
      while (crosses_blocks[variable] && !pending.empty()) {
        const auto frontier = frontier_of.find(pending.pop_back_val());
        if (frontier == frontier_of.end()) continue;
        for (const BasicBlock* join : frontier->second) {
          auto& merges = merges_[join];
          if (!merges.empty() && merges.back().variable == variable) continue;
          merges.push_back({variable, add_version({})});
          pending.push_back(join);
        }
      }
    }
  }

  void assign(unsigned variable, unsigned version) {
    undo_.push_back({variable, std::exchange(current_[variable], version)});
  }

  void rename_block(const BasicBlock& block) {
    for (const Merge& merge : merges_[&block]) assign(merge.variable, merge.version);
    for (const unsigned index : steps_of_[&block]) {
      for (const unsigned variable : steps_[index].uses) used_[index].push_back(current_[variable]);
      for (const unsigned variable : steps_[index].definitions) {
        const unsigned version = add_version({index});
        if (!kills_[variable]) versions_[current_[variable]].flows_into.push_back(version);
        assign(variable, version);
      }
    }
    for (const BasicBlock* next : successors(&block)) {
      for (const Merge& merge : merges_[next]) {
        auto& targets = versions_[current_[merge.variable]].flows_into;
        if (targets.empty() || targets.back() != merge.version) targets.push_back(merge.version);
      }
    }
  }

  /// Without recursion: a long function has a deep dominator tree.
  void rename() {
    SmallVector<std::pair<const DomTreeNode*, std::size_t>> pending{{tree_.getRootNode(), 0}};
    while (!pending.empty()) {
      const auto [node, depth] = pending.pop_back_val();
      for (; undo_.size() > depth; undo_.pop_back()) {
        current_[undo_.back().variable] = undo_.back().version;
      }
      rename_block(*node->getBlock());
      for (const DomTreeNode* child : *node) pending.emplace_back(child, undo_.size());
    }
    // A handler for which nothing can throw is never reached.
    for (unsigned index = 0; index < steps_.size(); ++index) {
      used_[index].resize(steps_[index].uses.size());
    }
  }

  static bool absorb(Reaching& into, const Reaching& from) {
    if (!into) return false;
    if (from && std::ranges::includes(*into, *from)) return false;
    SmallVector<std::uint32_t, 2> both;
    if (from) std::ranges::set_union(*into, *from, std::back_inserter(both));
    into = from && both.size() <= most_listed_parents ? Reaching(std::move(both)) : std::nullopt;
    return true;
  }

  /// A set can grow only a bounded number of times, so this is linear.
  void propagate() {
    std::vector<unsigned> pending(versions_.size());
    for (unsigned version = 0; version < pending.size(); ++version) pending[version] = version;
    while (!pending.empty()) {
      const Version& from = versions_[pending.back()];
      pending.pop_back();
      for (const unsigned target : from.flows_into) {
        if (absorb(versions_[target].reaching, from.reaching)) pending.push_back(target);
      }
    }
  }

  const std::vector<Step>& steps_;
  const std::vector<bool>& kills_;
  const DominatorTree& tree_;
  std::vector<Version> versions_;
  ByBlock<unsigned> steps_of_;
  ByBlock<Merge> merges_;
  std::vector<unsigned> current_;
  std::vector<Merge> undo_;
  std::vector<SmallVector<unsigned, 2>> used_;
};

}  // namespace

std::vector<SmallVector<Reaching, 2>> find_reaching_definitions(const std::vector<Step>& steps,
                                                                const std::vector<bool>& kills,
                                                                const DominatorTree& tree) {
  const Analysis analysis(steps, kills, tree);
  std::vector<SmallVector<Reaching, 2>> reaching;
  reaching.reserve(steps.size());
  for (unsigned step = 0; step < steps.size(); ++step) reaching.push_back(analysis.reaching(step));
  return reaching;
}

}  // namespace culprit::plugin
