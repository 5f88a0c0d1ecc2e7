#include "analysis/instrument/plugin/loop_probes.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

#include "analysis/runtime/probe_format.h"

namespace culprit::plugin {
namespace {

class Merger {
 public:
  Merger(Function& function, const Body& body, std::vector<PlannedProbe>& planned)
      : function_(function), body_(body), planned_(planned), runs_(body.chains.size()) {
    for (std::uint32_t index = 0; index < planned.size(); ++index) {
      if (function.probes[index].kind == Probe::Kind::run) runs_[chain_of(index)].push_back(index);
    }
    for (unsigned chain = 0; chain < runs_.size(); ++chain) merge_into(chain);
  }

 private:
  unsigned chain_of(std::uint32_t probe) const {
    return body_.chain_of.at(body_.instructions[planned_[probe].at]->getParent());
  }

  /// A crash before the head's run would hide the merged nodes, so they must add no line.
  bool adds_no_line(const Probe& tail, const Probe& head) const {
    return !head.nodes.empty() && llvm::all_of(tail.nodes, [&](NodeId node) {
      return function_.nodes[node].range.begin.line ==
             function_.nodes[head.nodes.front()].range.begin.line;
    });
  }

  void merge_into(unsigned chain) {
    if (runs_[chain].empty() || planned_[runs_[chain].front()].way_in) return;
    const std::uint32_t head = runs_[chain].front();
    llvm::BasicBlock* entrance = body_.instructions[body_.chains[chain].begin]->getParent();
    const bool is_loop = llvm::any_of(llvm::predecessors(entrance), [&](llvm::BasicBlock* from) {
      return body_.chain_of.lookup(from) > chain;
    });
    const bool has_one_call = !planned_[head].test || planned_[head].test->targets.empty();
    const auto before =
        llvm::ArrayRef(body_.instructions)
            .slice(body_.chains[chain].begin, planned_[head].at - body_.chains[chain].begin);
    const bool calls_first =
        llvm::any_of(before, [](auto* step) { return leaves_function(*step); });
    if (!is_loop || !has_one_call || calls_first) return;
    const bool accesses_first = head > 0 && function_.probes[head - 1].kind != Probe::Kind::run &&
                                chain_of(head - 1) == chain;

    for (llvm::BasicBlock* from : llvm::predecessors(entrance)) {
      const auto source = body_.chain_of.find(from);
      if (source == body_.chain_of.end() || source->second == chain ||
          runs_[source->second].empty()) {
        continue;
      }
      const std::uint32_t tail = runs_[source->second].back();
      const auto* jump = llvm::dyn_cast<llvm::BranchInst>(body_.instructions[planned_[tail].at]);
      const bool can_wait = jump == from->getTerminator() && jump->isUnconditional() &&
                            !planned_[tail].test && planned_[tail].variants.empty() &&
                            !function_.probes[tail].nodes.empty();
      const bool fits =
          planned_[tail].values.size() + planned_[head].values.size() <= culprit_most_probe_values;
      if (can_wait && fits &&
          (!accesses_first || adds_no_line(function_.probes[tail], function_.probes[head]))) {
        merge(tail, head, from);
      }
    }
  }

  /// The tail becomes the head's probe for that way in. The head's values keep their slots.
  void merge(std::uint32_t tail, std::uint32_t head, llvm::BasicBlock* from) {
    Probe& probe = function_.probes[tail];
    PlannedProbe& planned = planned_[tail];
    const PlannedProbe& shared = planned_[head];
    for (const NodeId node : probe.nodes) {
      for (Capture& capture : function_.nodes[node].captures) {
        capture.slot += shared.values.size() + (shared.compares() ? 2 : 0);
      }
    }
    llvm::append_range(probe.nodes, function_.probes[head].nodes);
    probe.current = function_.probes[head].current;
    planned.values.insert(planned.values.begin(), shared.values.begin(), shared.values.end());
    planned.at = shared.at;
    planned.way_in = {from, shared.values.size()};
    planned_[head].variants.push_back(tail);
  }

  Function& function_;
  const Body& body_;
  std::vector<PlannedProbe>& planned_;
  std::vector<llvm::SmallVector<std::uint32_t, 2>> runs_;  ///< By chain, as first planned.
};

}  // namespace

void merge_into_loop_heads(Function& function, const Body& body,
                           std::vector<PlannedProbe>& probes) {
  const Merger merger(function, body, probes);
}

}  // namespace culprit::plugin
