#include "analysis/instrument/plugin/control_dependence.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <memory>

#include "analysis/instrument/plugin/limits.h"

namespace culprit::plugin {
namespace {

using namespace llvm;
using Decisions = SmallVector<const Value*, 2>;

class Analysis {
 public:
  Analysis(const Body& body, const SourceMap& source)
      : body_(body), source_(source), vertices_(body.chains.size()) {
    for (unsigned chain = 0; chain < vertices_.size(); ++chain) {
      for (BasicBlock* next : normal_successors(*exit_of(chain)->getParent())) {
        vertices_[chain].successors.push_back(body_.chain_of.at(next));
      }
    }
    for (unsigned chain = 0; chain < vertices_.size(); ++chain) find_deciders(chain);
    if (!body.decisions.empty()) find_controlling_chains();
  }

  const Decisions& controllers(unsigned chain) {
    Vertex& vertex = vertices_[chain];
    if (!std::exchange(vertex.resolved, true)) {
      Decisions found;
      for (const unsigned branch : vertex.controlling) add_deciders(branch, found);
      if (found.size() <= most_listed_parents) vertex.controllers = std::move(found);
    }
    return vertex.controllers;
  }

 private:
  struct Vertex {
    SmallVector<unsigned, 2> successors;
    Decisions deciders;  ///< What picks among the successors; none if the compiler's own code does.
    SmallVector<unsigned, 2> controlling;
    Decisions controllers;
    bool resolved = false;
  };

  Instruction* exit_of(unsigned chain) const {
    return body_.instructions[body_.chains[chain].end - 1];
  }

  void find_deciders(unsigned chain) {
    Instruction* exit = exit_of(chain);
    if (body_.decisions.contains(exit) && isa<SwitchInst>(exit)) {
      vertices_[chain].deciders = {exit};
    } else if (auto* branch = dyn_cast<BranchInst>(exit); branch && branch->isConditional()) {
      thread(chain, branch->getCondition(), body_.chain_of.at(branch->getSuccessor(0)),
             body_.chain_of.at(branch->getSuccessor(1)));
    }
  }

  /// Loops compute `a && b` as a value and then branch on it. This gives each of `a` and `b` the
  /// edges that it would have in an if.
  void thread(unsigned chain, Value* value, unsigned if_true, unsigned if_false) {
    bool negated = false;
    value = bare_truth(value, source_, negated);
    if (negated) std::swap(if_true, if_false);
    vertices_[chain].successors = {if_true, if_false};
    auto* merge = dyn_cast<PHINode>(value);
    if (merge == nullptr || body_.chain_of.lookup(merge->getParent()) != chain) {
      add_feeding_decisions(value, vertices_[chain].deciders);
      return;
    }
    for (unsigned i = 0; i < merge->getNumIncomingValues(); ++i) {
      const auto from = body_.chain_of.find(merge->getIncomingBlock(i));
      if (from == body_.chain_of.end()) continue;
      auto& successors = vertices_[from->second].successors;
      if (auto* constant = dyn_cast<ConstantInt>(merge->getIncomingValue(i))) {
        replace(successors, chain, constant->isOne() ? if_true : if_false);
      } else if (successors.size() == 1) {
        thread(from->second, merge->getIncomingValue(i), if_true, if_false);
      }
    }
  }

  void add_feeding_decisions(Value* value, Decisions& found) const {
    bool negated = false;
    value = bare_truth(value, source_, negated);
    if (auto* merge = dyn_cast<PHINode>(value)) {
      for (Value* incoming : merge->incoming_values()) add_feeding_decisions(incoming, found);
    } else if (body_.decisions.contains(value)) {
      found.push_back(value);
    }
  }

  /// LLVM finds post-dominators only in a function, so the edited graph is copied into one.
  void find_controlling_chains() {
    LLVMContext& context = body_.instructions.front()->getContext();
    const std::unique_ptr<llvm::Function> copy(llvm::Function::Create(
        FunctionType::get(Type::getVoidTy(context), false), GlobalValue::PrivateLinkage));
    std::vector<BasicBlock*> blocks;
    DenseMap<const BasicBlock*, unsigned> chain_of;
    for (unsigned chain = 0; chain < vertices_.size(); ++chain) {
      blocks.push_back(BasicBlock::Create(context, "", copy.get()));
      chain_of[blocks.back()] = chain;
    }
    for (const auto [vertex, block] : zip(vertices_, blocks)) {
      auto* jump = IndirectBrInst::Create(PoisonValue::get(PointerType::getUnqual(context)),
                                          vertex.successors.size(), block);
      for (const unsigned next : vertex.successors) jump->addDestination(blocks[next]);
    }
    const PostDominatorTree tree(*copy);
    for (unsigned branch = 0; branch < vertices_.size(); ++branch) {
      const DomTreeNode* meeting = tree[blocks[branch]]->getIDom();
      for (const unsigned next : vertices_[branch].successors) {
        for (const DomTreeNode* at = tree[blocks[next]]; at != meeting && at->getBlock() != nullptr;
             at = at->getIDom()) {
          auto& controlling = vertices_[chain_of[at->getBlock()]].controlling;
          if (!controlling.empty() && controlling.back() == branch) break;
          controlling.push_back(branch);
        }
      }
    }
  }

  void add_deciders(unsigned branch, Decisions& found) {
    const auto add = [&](const Decisions& more) {
      for (const Value* decision : more) {
        if (found.size() <= most_listed_parents && !is_contained(found, decision)) {
          found.push_back(decision);
        }
      }
    };
    add(vertices_[branch].deciders);
    if (!vertices_[branch].deciders.empty()) return;
    add(controllers(branch));
    if (!isa<SwitchInst>(exit_of(branch))) return;
    // After shared destructor calls a switch resumes each way in, so those ways decide.
    const BasicBlock* head = body_.instructions[body_.chains[branch].begin]->getParent();
    for (const BasicBlock* way : predecessors(head)) {
      const auto from = body_.chain_of.find(way);
      if (from != body_.chain_of.end() && from->second < branch) add_deciders(from->second, found);
    }
  }

  const Body& body_;
  const SourceMap& source_;
  std::vector<Vertex> vertices_;
};

}  // namespace

std::vector<Decisions> find_controllers(const Body& body, const SourceMap& source) {
  Analysis analysis(body, source);
  std::vector<Decisions> controllers;
  controllers.reserve(body.chains.size());
  for (unsigned chain = 0; chain < body.chains.size(); ++chain) {
    controllers.push_back(analysis.controllers(chain));
  }
  return controllers;
}

}  // namespace culprit::plugin
