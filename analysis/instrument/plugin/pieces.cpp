#include "analysis/instrument/plugin/pieces.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace culprit::plugin {

using namespace llvm;

bool leaves_function(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (intrinsic == nullptr) return isa<CallBase>(instruction);
  return isa<MemIntrinsic>(intrinsic) || intrinsic->doesNotReturn() ||
         intrinsic->getCalledFunction()->getName().starts_with("llvm.coro.");
}

namespace {

const clang::Decl* declaration_of(const Value& object) {
  const auto* slot = dyn_cast<AllocaInst>(&object);
  const MDNode* note = slot != nullptr ? slot->getMetadata("clang.decl.ptr") : nullptr;
  if (note == nullptr) return nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Clang passes the pointer as a number.
  return reinterpret_cast<const clang::Decl*>(
      mdconst::extract<ConstantInt>(note->getOperand(0))->getZExtValue());
}

bool address_is_taken(const Value& slot) {
  return any_of(slot.uses(), [](const llvm::Use& use) {
    const bool stores_to = isa<StoreInst>(use.getUser()) && use.getOperandNo() == 1;
    return !stores_to && !isa<LoadInst, LifetimeIntrinsic>(use.getUser());
  });
}

/// Names memory by the way to it, with array indices left out.
struct Path {
  hash_code digest;
  bool exact = true;
};

Path path_to(const Value* address) {
  if (const auto* step = dyn_cast<GEPOperator>(address)) {
    Path path = path_to(step->getPointerOperand());
    for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index) {
      const auto* constant = dyn_cast<ConstantInt>(index.getOperand());
      if (index.isStruct()) {
        path.digest = hash_combine(path.digest, constant);
      } else if (constant == nullptr || !constant->isZero()) {
        path.exact = false;
      }
    }
    return path;
  }
  if (const auto* load = dyn_cast<LoadInst>(address)) {
    const Path holder = path_to(load->getPointerOperand());
    return {hash_combine(holder.digest, '*'), holder.exact};
  }
  if (const auto* call = dyn_cast<CallBase>(address); call != nullptr && !call->arg_empty()) {
    return {hash_combine(call->getCalledOperand(), path_to(call->getArgOperand(0)).digest), false};
  }
  return {hash_value(address)};
}

bool is_static_guard(const Value& value) {
  return value.getName().starts_with("_ZGV") || value.getName().starts_with("__cxa_guard_");
}

class Divider {
 public:
  Divider(const Body& body, const SourceMap& source) : body_(body), source_(source) {
    result_.piece_at.resize(body.instructions.size());
    for (const Instruction* instruction : body.instructions) {
      const Token* token =
          isa<LoadInst, StoreInst>(instruction) ? source.token_of(*instruction) : nullptr;
      if (token != nullptr && is_memory(*instruction))
        ++counts_[{token, isa<StoreInst>(instruction)}].total;
    }
    for (unsigned chain = 0; chain < body.chains.size(); ++chain) divide(chain);
  }

  Pieces take() { return std::move(result_); }

 private:
  struct Local {
    unsigned object = 0;
    const clang::Decl* declaration = nullptr;
    const Operand* operand = nullptr;
    bool address_taken = false;
  };
  struct Count {
    unsigned seen = 0;
    unsigned total = 0;
  };

  /// Absent unless the value is the storage of a variable that the user declared.
  std::optional<Local> local_at(const Value* storage) {
    if (!isa<AllocaInst>(storage)) return std::nullopt;
    const auto [entry, added] = locals_.try_emplace(storage);
    if (!added) return entry->second;
    const auto named = source_.locals.find(declaration_of(*storage));
    if (named == source_.locals.end()) return std::nullopt;
    const bool is_parameter = source_.parameters.contains(named->first);
    result_.objects.push_back(
        {is_parameter ? Variable::Kind::parameter : Variable::Kind::local, named->second.name});
    entry->second = {static_cast<unsigned>(result_.objects.size() - 1), named->first,
                     &named->second, address_is_taken(*storage)};
    return entry->second;
  }

  static bool is_whole(const Instruction& access) {
    const auto* slot = dyn_cast<AllocaInst>(getLoadStorePointerOperand(&access));
    return slot != nullptr && slot->getAllocatedType() == getLoadStoreType(&access) &&
           !slot->isArrayAllocation();
  }

  /// All but whole local variables and the compiler's temporaries.
  bool is_memory(const Instruction& access) {
    const Value* address = getLoadStorePointerOperand(&access);
    const Value* object = getUnderlyingObject(address);
    if (address->getType()->getPointerAddressSpace() != 0 || is_static_guard(*object)) return false;
    return !isa<AllocaInst>(object) || (local_at(object) && !is_whole(access));
  }

  /// Accesses that share a token are told apart by their order.
  Operand memory_operand(const Token& token, bool is_write) {
    const auto& operands = is_write ? token.memory_writes : token.memory_reads;
    Count& count = counts_[{&token, is_write}];
    const unsigned index = count.seen++;
    if (count.total == operands.size()) return operands[index];
    if (operands.size() != 1) return {};
    // Bit-fields and captured variables take several accesses, whose values would mislead.
    return {operands.front().name, std::nullopt};
  }

  unsigned memory_object(const Value* address) {
    const Path path = path_to(address);
    const auto [entry, added] = paths_.try_emplace(path.digest, result_.objects.size());
    if (added) result_.objects.push_back({Variable::Kind::memory, ""});
    result_.objects[entry->second].kills &= path.exact;
    return entry->second;
  }

  Piece& piece_for(const Site& site, unsigned at) {
    const auto [entry, added] = open_.try_emplace(&site, result_.pieces.size());
    if (added) result_.pieces.push_back({.site = &site, .chain = chain_});
    Piece& piece = result_.pieces[entry->second];
    // A condition inside the statement has run since its last instruction.
    if (!added && latest_ != entry->second) piece.not_before = at;
    latest_ = entry->second;
    result_.piece_at[at] = entry->second;
    piece.last = at;
    return piece;
  }

  static void use(Piece& piece, unsigned object) {
    if (!is_contained(piece.definitions, object) && !is_contained(piece.uses, object)) {
      piece.uses.push_back(object);
    }
  }

  static void define(Piece& piece, unsigned object) {
    if (!is_contained(piece.definitions, object)) piece.definitions.push_back(object);
  }

  void load(LoadInst& instruction, const Token& token, unsigned at) {
    const auto local = local_at(getUnderlyingObject(instruction.getPointerOperand()));
    const bool memory = is_memory(instruction);
    if (!local && !memory) return;
    Piece& piece = piece_for(*token.site, at);
    const Operand operand = memory ? memory_operand(token, false) : *local->operand;
    if (local) use(piece, local->object);
    if (memory) {
      piece.accesses.push_back(
          {at, false, operand.name, memory_object(instruction.getPointerOperand())});
    } else if (local->address_taken) {
      piece.accesses.push_back({at, false, operand.name, std::nullopt});
    }
    piece.values.push_back({&instruction, at + 1, Capture::Kind::operand, operand});
  }

  void store(StoreInst& instruction, const Token& token, unsigned at) {
    const auto local = local_at(instruction.getPointerOperand());
    const bool memory = is_memory(instruction);
    Value* value = instruction.getValueOperand();
    if (!local && !memory) {
      if (!token.is_jump) return;
      piece_for(*token.site, at).values.push_back(result(value, at));
      return;
    }
    Piece& piece = piece_for(*token.site, at);
    const Operand operand = memory ? memory_operand(token, true) : *local->operand;
    if (memory) {
      piece.accesses.push_back(
          {at, true, operand.name, memory_object(instruction.getPointerOperand())});
    } else {
      define(piece, local->object);
      if (local->address_taken) piece.accesses.push_back({at, true, operand.name, std::nullopt});
      // If the call throws, a handler must still see the earlier definition.
      if (any_of(piece.calls, [&](unsigned call) { return may_be_caught(call); })) {
        piece.not_before = at;
      }
    }
    piece.values.push_back({value, at, Capture::Kind::assigned, operand});
  }

  bool may_be_caught(unsigned at) const {
    const auto* call = dyn_cast<InvokeInst>(body_.instructions[at]);
    return call != nullptr && call->getLandingPadInst()->getNumClauses() > 0;
  }

  WantedValue result(Value* value, unsigned at) const {
    return {value, at, Capture::Kind::returned, {"", source_.result_type}};
  }

  /// Passing a variable's address uses it, and defines it unless the callee may only read.
  void call(CallBase& instruction, const Token& token, unsigned at) {
    const StringRef callee = instruction.getCalledOperand()->getName();
    if (is_static_guard(*instruction.getCalledOperand()) || callee.starts_with("llvm.coro."))
      return;
    const Site& site = *token.site;
    Piece& piece = piece_for(site, at);
    piece.calls.push_back(at);
    const auto* fill = dyn_cast<MemIntrinsic>(&instruction);
    for (const llvm::Use& argument : instruction.args()) {
      const auto local = local_at(getUnderlyingObject(argument.get()));
      if (!local) continue;
      const bool is_target = fill != nullptr && &argument == &fill->getRawDestUse();
      const bool created = site.declared.contains(local->declaration);
      if (!created && !is_target) use(piece, local->object);
      if (created || is_target || (fill == nullptr && site.exposed.contains(local->declaration))) {
        define(piece, local->object);
      }
    }
    if (fill == nullptr || fill->getDestAddressSpace() != 0) return;
    const Value* target = getUnderlyingObject(fill->getRawDest());
    if (!isa<AllocaInst>(target) || local_at(target))
      piece.accesses.push_back({at, true, "", std::nullopt});
  }

  void take(Instruction& instruction, const Token& token, unsigned at) {
    if (auto* read = dyn_cast<LoadInst>(&instruction)) {
      load(*read, token, at);
    } else if (auto* write = dyn_cast<StoreInst>(&instruction)) {
      store(*write, token, at);
    } else if (leaves_function(instruction)) {
      call(cast<CallBase>(instruction), token, at);
    } else if (auto* exit = dyn_cast<ReturnInst>(&instruction)) {
      if (!token.is_jump) return;
      Piece& piece = piece_for(*token.site, at);
      if (Value* value = exit->getReturnValue()) piece.values.push_back(result(value, at));
    } else if (auto* jump = dyn_cast<BranchInst>(&instruction)) {
      if (token.is_jump && jump->isUnconditional()) piece_for(*token.site, at);
    } else if (instruction.isIntDivRem() || isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      piece_for(*token.site, at);
    }
  }

  void divide(unsigned chain) {
    chain_ = chain;
    open_.clear();
    for (unsigned at = body_.chains[chain].begin; at < body_.chains[chain].end; ++at) {
      Instruction& instruction = *body_.instructions[at];
      if (const Token* token = source_.token_of(instruction)) take(instruction, *token, at);
      // Nothing may come between such a call and its return.
      if (const auto* tail = dyn_cast<CallInst>(&instruction); tail && tail->isMustTailCall())
        return;
      const auto decision = body_.decisions.find(&instruction);
      if (decision == body_.decisions.end()) continue;
      piece_for(*decision->second.site, at).decides = true;
      open_.erase(decision->second.site);
    }
  }

  const Body& body_;
  const SourceMap& source_;
  Pieces result_;
  DenseMap<const Value*, std::optional<Local>> locals_;
  DenseMap<hash_code, unsigned> paths_;
  DenseMap<std::pair<const Token*, int>, Count> counts_;
  SmallDenseMap<const Site*, unsigned> open_;
  unsigned chain_ = 0;
  unsigned latest_ = 0;
};

}  // namespace

Pieces find_pieces(const Body& body, const SourceMap& source) {
  return Divider(body, source).take();
}

}  // namespace culprit::plugin
