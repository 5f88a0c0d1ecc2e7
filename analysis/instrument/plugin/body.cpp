#include "analysis/instrument/plugin/body.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include "analysis/support/hash.h"

namespace culprit::plugin {

using namespace llvm;

std::uint64_t SourceMap::key(StringRef file, unsigned line, unsigned column) {
  // Debug information may shorten a path, but never its last part. DenseMap reserves the top keys.
  return content_hash(file.substr(file.rfind('/') + 1), std::uint64_t{line} << 32 | column) >> 1;
}

const Token* SourceMap::token_of(const Instruction& instruction) const {
  const DILocation* location = instruction.getDebugLoc().get();
  if (location == nullptr || instruction.hasMetadata(LLVMContext::MD_nosanitize)) return nullptr;
  const auto found =
      tokens.find(key(location->getFilename(), location->getLine(), location->getColumn()));
  return found != tokens.end() && found->second.site != nullptr ? &found->second : nullptr;
}

SmallVector<BasicBlock*, 2> normal_successors(BasicBlock& block) {
  if (auto* call = dyn_cast<InvokeInst>(block.getTerminator())) return {call->getNormalDest()};
  return SmallVector<BasicBlock*, 2>(successors(&block));
}

Value* bare_truth(Value* value, const SourceMap& source, bool& negated) {
  while (auto* instruction = dyn_cast<Instruction>(value)) {
    auto* constant = instruction->getNumOperands() == 2
                         ? dyn_cast<ConstantInt>(instruction->getOperand(1))
                         : nullptr;
    if (constant == nullptr) break;
    Value* inner = instruction->getOperand(0);
    if (instruction->getOpcode() == Instruction::Xor && constant->isOne()) {
      negated = !negated;
    } else if (auto* test = dyn_cast<ICmpInst>(instruction);
               test != nullptr && test->getPredicate() == CmpInst::ICMP_NE && constant->isZero()) {
      while (isa<ZExtInst, SExtInst>(inner)) inner = cast<Instruction>(inner)->getOperand(0);
      const Token* token = source.token_of(*test);
      if (!inner->getType()->isIntegerTy(1) || (token != nullptr && token->is_comparison)) break;
    } else {
      break;
    }
    value = inner;
  }
  return value;
}

namespace {

bool starts_handler(const BasicBlock& block) {
  return any_of(block, [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call != nullptr && call->getCalledOperand()->getName() == "__cxa_begin_catch";
  });
}

SmallPtrSet<BasicBlock*, 16> normal_blocks(llvm::Function& function) {
  SmallVector<BasicBlock*> pending{&function.getEntryBlock()};
  if (function.hasPersonalityFn()) {
    for (BasicBlock& block : function) {
      if (starts_handler(block)) pending.push_back(&block);
    }
  }
  SmallPtrSet<BasicBlock*, 16> reached;
  while (!pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    if (reached.insert(block).second) append_range(pending, normal_successors(*block));
  }
  return reached;
}

BasicBlock* next_in_chain(BasicBlock& block) {
  if (!isa<BranchInst, InvokeInst>(block.getTerminator())) return nullptr;
  const auto next = normal_successors(block);
  return next.size() == 1 && next[0]->getSinglePredecessor() == &block ? next[0] : nullptr;
}

void form_chains(llvm::Function& function, Body& body) {
  const auto normal = normal_blocks(function);
  for (BasicBlock& head : function) {
    BasicBlock* before = head.getSinglePredecessor();
    if (!normal.contains(&head)) continue;
    if (before != nullptr && normal.contains(before) && next_in_chain(*before) == &head) continue;
    Chain chain{static_cast<unsigned>(body.instructions.size())};
    for (BasicBlock* block = &head; block != nullptr; block = next_in_chain(*block)) {
      body.chain_of[block] = body.chains.size();
      for (Instruction& instruction : *block) body.instructions.push_back(&instruction);
    }
    chain.end = body.instructions.size();
    body.chains.push_back(chain);
  }
}

SmallPtrSet<const Value*, 16> find_tests(const Body& body, const SourceMap& source) {
  SmallPtrSet<const Value*, 16> tests;
  const auto add = [&](Value* value) {
    bool negated = false;
    value = bare_truth(value, source, negated);
    if (value->getType()->isIntegerTy(1) && !isa<PHINode>(value)) tests.insert(value);
  };
  for (Instruction* instruction : body.instructions) {
    if (instruction->hasMetadata(LLVMContext::MD_nosanitize)) continue;
    if (auto* branch = dyn_cast<BranchInst>(instruction)) {
      if (branch->isConditional()) add(branch->getCondition());
    } else if (auto* select = dyn_cast<SelectInst>(instruction)) {
      add(select->getCondition());
    } else if (auto* merge = dyn_cast<PHINode>(instruction)) {
      // Of && and ||, one side is a constant; the arms of ?: are values, not conditions.
      if (any_of(merge->incoming_values(), IsaPred<Constant>))
        for_each(merge->incoming_values(), add);
    } else if (isa<SwitchInst>(instruction)) {
      tests.insert(instruction);
    } else if (isa<CmpInst>(instruction)) {
      const Token* token = source.token_of(*instruction);
      if (token != nullptr && token->is_comparison) add(instruction);
    }
  }
  return tests;
}

bool fits(const Condition& condition, const Instruction& test) {
  return (condition.kind == Predicate::Kind::selection) == isa<SwitchInst>(test);
}

void match_decisions(Body& body, const SourceMap& source) {
  const auto tests = find_tests(body, source);
  MapVector<const Site*, SmallVector<const Instruction*, 1>> tests_by_site;
  for (const Chain& chain : body.chains) {
    // A test against zero often has the location of its keyword, so it goes with its operand.
    const Site* site = nullptr;
    for (unsigned at = chain.begin; at < chain.end; ++at) {
      const Instruction* instruction = body.instructions[at];
      const Token* token = isa<BranchInst>(instruction) ? nullptr : source.token_of(*instruction);
      const bool is_test = tests.contains(instruction);
      const bool is_own = token != nullptr && !(is_test && token->site->conditions.empty());
      if (is_own && !isa<SwitchInst>(instruction)) site = token->site;
      if (is_test && site != nullptr && !site->conditions.empty()) {
        tests_by_site[site].push_back(instruction);
      }
    }
  }
  for (const auto& [site, found] : tests_by_site) {
    const std::vector<Condition>& conditions = site->conditions;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (conditions.size() == found.size() && fits(conditions[i], *found[i])) {
        body.decisions[found[i]] = {site, &conditions[i]};
      } else if (conditions.size() > 1) {
        body.decisions[found[i]] = {site, nullptr};
      }
    }
    // The others are the compiler's own, such as the null check in a cast to a base class.
    if (conditions.size() == 1) {
      const auto own =
          find_if(reverse(found), [&](auto* test) { return fits(conditions[0], *test); });
      if (own != found.rend()) body.decisions[*own] = {site, conditions.data()};
    }
  }
}

}  // namespace

Body lay_out_body(llvm::Function& function, const SourceMap& source) {
  Body body;
  form_chains(function, body);
  match_decisions(body, source);
  return body;
}

}  // namespace culprit::plugin
