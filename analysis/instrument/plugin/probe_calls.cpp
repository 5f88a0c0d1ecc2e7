#include "analysis/instrument/plugin/probe_calls.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "analysis/runtime/log_format.h"

namespace culprit::plugin {
namespace {

using namespace llvm;

void call_runtime(IRBuilder<>& builder, const Twine& name, ArrayRef<Value*> arguments) {
  SmallVector<Type*, 5> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  SmallString<32> full_name;
  Module& module = *builder.GetInsertBlock()->getModule();
  FunctionCallee callee =
      module.getOrInsertFunction(("__culprit_" + name).toStringRef(full_name),
                                 FunctionType::get(builder.getVoidTy(), types, false));
  if (auto* declared = dyn_cast<llvm::Function>(callee.getCallee());
      declared && declared->use_empty()) {
    declared->setDoesNotThrow();
    declared->addFnAttr(Attribute::NonLazyBind);  // Saves the jump through the PLT.
  }
  builder.CreateCall(callee, arguments);
}

template <class T>
void append_bytes(std::string& bytes, ArrayRef<T> values) {
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

class Inserter {
 public:
  Inserter(llvm::Function& code, const Function& function, const Body& body,
           const std::vector<PlannedProbe>& probes, const FrameLayout& layout)
      : code_(code),
        function_(function),
        body_(body),
        layout_(layout),
        builder_(code.getContext()) {
    std::size_t value_count = 0;
    bool needs_frame = false;
    for (std::uint32_t index = 0; index < probes.size(); ++index) {
      value_count = std::max(value_count, probes[index].values.size());
      needs_frame |= !is_lone(index, probes[index]);
    }
    std::vector<std::size_t> offsets;
    std::string table(needs_frame ? sizeof(CulpritRoot) : 0, '\0');
    for (const auto& bits : layout.loop_bits) append_bytes<std::uint64_t>(table, bits);
    for (std::uint32_t index = 0; index < probes.size(); ++index) {
      offsets.push_back(table.size());
      describe(table, index, probes[index]);
    }
    GlobalVariable* root = embed_bytes(*code.getParent(), table, "culprit.probes");
    root->setAlignment(Align(alignof(CulpritRoot)));
    root->setConstant(false);

    start_ = &*code.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    if (needs_frame) make_frame(root, value_count);
    std::vector<Value*> descriptions;
    descriptions.reserve(offsets.size());
    for (const std::size_t offset : offsets) {
      descriptions.push_back(
          builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), root, offset));
    }
    for (std::uint32_t index = 0; index < probes.size(); ++index) {
      Value* description = choose_variant(probes, index, descriptions);
      const bool lone = is_lone(index, probes[index]);
      switch (function.probes[index].kind) {
        case Probe::Kind::run:
          insert_run(description, probes[index], lone);
          break;
        case Probe::Kind::read:
          insert_read(description, probes[index].at, lone);
          break;
        case Probe::Kind::write:
          insert_write(description, probes[index].at);
          break;
      }
    }
  }

 private:
  bool is_lone(std::uint32_t index, const PlannedProbe& probe) const {
    return layout_.effects[index].words.empty() && probe.values.empty() && !probe.test &&
           probe.variants.empty() && !probe.way_in;
  }

  Value* choose_variant(const std::vector<PlannedProbe>& probes, std::uint32_t index,
                        const std::vector<Value*>& descriptions) {
    if (probes[index].variants.empty()) return descriptions[index];
    BasicBlock* head = probes[probes[index].variants.front()].way_in->from->getSingleSuccessor();
    PHINode* choice = PHINode::Create(builder_.getPtrTy(), 2, "", head->begin());
    for (BasicBlock* from : predecessors(head)) choice->addIncoming(descriptions[index], from);
    for (const std::uint32_t variant : probes[index].variants) {
      choice->setIncomingValueForBlock(probes[variant].way_in->from, descriptions[variant]);
    }
    return choice;
  }

  void describe(std::string& table, std::uint32_t index, const PlannedProbe& probe) const {
    const ProbeEffect& effect = layout_.effects[index];
    const bool lone = is_lone(index, probe);
    if (lone) table.resize(table.size() + offsetof(CulpritLoneProbe, probe));
    const std::size_t loop_offset =
        sizeof(CulpritRoot) +
        (effect.loop.value_or(0) * layout_.word_count * sizeof(std::uint64_t));
    const CulpritProbe head{
        .tag = culprit_probe_tag(function_.id, index),
        .function = function_.id,
        .index = index,
        .root_distance = static_cast<std::uint32_t>(table.size()),
        .frame_words = layout_.word_count,
        .word_count = static_cast<std::uint16_t>(effect.words.size()),
        .move_count = static_cast<std::uint16_t>(effect.moves.size()),
        .value_count = static_cast<std::uint32_t>(probe.values.size()),
        .loop_distance = static_cast<std::uint32_t>(effect.loop ? table.size() - loop_offset : 0)};
    append_bytes<CulpritProbe>(table, head);
    if (lone) return;
    append_bytes<CulpritWord>(table, effect.words);
    append_bytes<CulpritMove>(table, effect.moves);
    append_bytes<std::uint64_t>(table, effect.live);
    for (const SavedValue& saved : probe.values) table.push_back(static_cast<char>(saved.bytes));
    table.resize(alignTo(table.size(), 8));
  }

  void make_frame(Value* root, std::size_t value_count) {
    builder_.SetInsertPoint(code_.getEntryBlock().begin());
    builder_.SetCurrentDebugLocation({});
    frame_ = builder_.CreateAlloca(
        ArrayType::get(builder_.getInt64Ty(), 1 + layout_.word_count + value_count));
    go_to(0);
    store(root, 0);
  }

  void store(Value* value, unsigned word) {
    Value* address = word == 0
                         ? frame_
                         : builder_.CreateConstInBoundsGEP1_32(builder_.getInt64Ty(), frame_, word);
    builder_.CreateAlignedStore(value, address, Align(8))->setNoSanitizeMetadata();
  }

  void go_to(unsigned at) {
    Instruction* next = at == 0 ? start_ : body_.instructions[at];
    if (isa<PHINode>(next)) next = &*next->getParent()->getFirstInsertionPt();
    builder_.SetInsertPoint(next);
    if (at == 0) builder_.SetCurrentDebugLocation({});
  }

  /// Takes the location of the code before, so that a debugger still shows that line.
  void go_behind(unsigned at) {
    go_to(at);
    if (at == 0) return;
    const Instruction* previous = body_.instructions[at - 1];
    const bool adjacent = !previous->isTerminator() || isa<InvokeInst>(previous);
    if (adjacent && previous->getDebugLoc())
      builder_.SetCurrentDebugLocation(previous->getDebugLoc());
  }

  Value* widen(Value* operand, const Test& test) {
    if (operand->getType()->isPointerTy()) return operand;
    return builder_.CreateIntCast(operand, builder_.getInt64Ty(),
                                  test.type == Scalar::signed_integer);
  }

  Value* floating_outcome(const Test& test) {
    const auto bit = [&](CmpInst::Predicate predicate) {
      return builder_.CreateZExt(builder_.CreateFCmp(predicate, test.left, test.right),
                                 builder_.getInt32Ty());
    };
    // Equal sets the low bit, greater the high bit, and NaN both.
    return builder_.CreateOr(bit(CmpInst::FCMP_UEQ), builder_.CreateShl(bit(CmpInst::FCMP_UGT), 1));
  }

  void insert_run(Value* description, const PlannedProbe& probe, bool lone) {
    for (const auto [slot, saved] : enumerate(probe.values)) {
      if (probe.way_in && slot < probe.way_in->shared_values) continue;
      go_behind(saved.at);
      store(saved.value, 1 + layout_.word_count + slot);
    }
    if (probe.way_in) return;
    if (probe.test || (probe.at != 0 && !isa<CallBase, ReturnInst>(body_.instructions[probe.at]))) {
      go_behind(probe.at);
    } else {
      go_to(probe.at);
    }
    if (lone) {
      call_runtime(builder_, "reach", {description});
    } else if (!probe.test) {
      call_runtime(builder_, "run", {description, frame_});
    } else if (const Test& test = *probe.test; !test.targets.empty()) {
      insert_on_edges(cast<SwitchInst>(*body_.instructions[probe.at]), test, description);
    } else if (test.right == nullptr) {
      Value* truth = test.negated ? builder_.CreateNot(test.left) : test.left;
      call_runtime(builder_, "test", {description, frame_, truth});
    } else if (!probe.compares()) {
      call_runtime(builder_, "decide", {description, frame_, floating_outcome(test)});
    } else {
      const char* order = test.type == Scalar::signed_integer ? "order_signed"
                          : test.type == Scalar::pointer      ? "order_pointers"
                                                              : "order_unsigned";
      call_runtime(builder_, test.predicate.kind == Predicate::Kind::identity ? "identify" : order,
                   {description, frame_, widen(test.left, test), widen(test.right, test)});
    }
  }

  void insert_on_edges(SwitchInst& choice, const Test& test, Value* description) {
    SmallDenseMap<BasicBlock*, BasicBlock*> detours;
    for (const auto [outcome, target] : enumerate(test.targets)) {
      BasicBlock* detour = BasicBlock::Create(code_.getContext(), "", &code_, target);
      detours[target] = detour;
      builder_.SetInsertPoint(detour);
      call_runtime(builder_, "decide", {description, frame_, builder_.getInt32(outcome)});
      builder_.CreateBr(target);
      for (PHINode& merge : target->phis()) {
        Value* value = merge.getIncomingValueForBlock(choice.getParent());
        merge.removeIncomingValueIf(
            [&](unsigned i) { return merge.getIncomingBlock(i) == choice.getParent(); }, false);
        merge.addIncoming(value, detour);
      }
    }
    for (unsigned edge = 0; edge < choice.getNumSuccessors(); ++edge) {
      choice.setSuccessor(edge, detours[choice.getSuccessor(edge)]);
    }
  }

  void insert_read(Value* description, unsigned at, bool lone) {
    go_to(at);
    Value* address = cast<LoadInst>(body_.instructions[at])->getPointerOperand();
    if (lone) {
      call_runtime(builder_, "read", {description, address});
    } else {
      call_runtime(builder_, "read_into", {description, frame_, address});
    }
  }

  void insert_write(Value* description, unsigned at) {
    Instruction* access = body_.instructions[at];
    const auto wrote = [&](Value* address, Value* size) {
      builder_.SetInsertPoint(access->getNextNode());
      builder_.SetCurrentDebugLocation(access->getDebugLoc());
      call_runtime(builder_, "wrote",
                   {description, address, builder_.CreateZExtOrTrunc(size, builder_.getInt64Ty())});
    };
    if (auto* fill = dyn_cast<MemIntrinsic>(access))
      return wrote(fill->getRawDest(), fill->getLength());
    auto* write = cast<StoreInst>(access);
    Value* value = write->getValueOperand();
    Type* type = value->getType();
    const std::uint64_t size = code_.getDataLayout().getTypeStoreSize(type).getKnownMinValue();
    if (size > 8 || !isPowerOf2_64(size) || !(type->isIntOrPtrTy() || type->isFloatingPointTy())) {
      return wrote(write->getPointerOperand(), builder_.getInt64(size));
    }
    go_to(at);
    if (type->isFloatingPointTy())
      value = builder_.CreateBitCast(value, builder_.getIntNTy(size * 8));
    call_runtime(builder_, "write_" + Twine(size),
                 {description, write->getPointerOperand(), value});
  }

  llvm::Function& code_;
  const Function& function_;
  const Body& body_;
  const FrameLayout& layout_;
  IRBuilder<> builder_;
  Instruction* start_ = nullptr;
  Value* frame_ = nullptr;
};

}  // namespace

GlobalVariable* embed_bytes(Module& module, StringRef bytes, StringRef name) {
  Constant* value = ConstantDataArray::getString(module.getContext(), bytes, false);
  auto* variable =
      new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value, name);
  GlobalValue::SanitizerMetadata unpadded;
  unpadded.NoAddress = true;
  variable->setSanitizerMetadata(unpadded);
  return variable;
}

void insert_probes(llvm::Function& code, const Function& function, const Body& body,
                   const std::vector<PlannedProbe>& probes, const FrameLayout& layout) {
  const Inserter inserter(code, function, body, probes, layout);
}

void mark_throws(llvm::Function& code) {
  for (Instruction& instruction : instructions(code)) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr || !call->doesNotReturn()) continue;
    const StringRef callee = call->getCalledOperand()->getName();
    if (callee != "__cxa_throw" && !(callee.starts_with("_ZSt") && callee.contains("__throw_")))
      continue;
    IRBuilder<> builder(&instruction);
    call_runtime(builder, "throwing", {});
  }
}

void mark_static_initialisers(llvm::Function& code, FunctionId id) {
  if (code.getParent()->getFunction("__cxa_guard_acquire") == nullptr) return;
  const auto mark = [&](Instruction& before, unsigned kind) {
    IRBuilder<> builder(&before);
    Value* none = ConstantPointerNull::get(builder.getPtrTy());
    call_runtime(builder, "mark", {builder.getInt32(kind), none, none, builder.getInt64(id), none});
  };
  for (Instruction& instruction : instructions(code)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const StringRef callee = call != nullptr ? call->getCalledOperand()->getName() : "";
    if (callee == "__cxa_guard_release" || callee == "__cxa_guard_abort") {
      mark(instruction, culprit_mark_static_end);
    } else if (callee == "__cxa_guard_acquire") {
      // The first successor is the one that a thread takes if it is to initialise.
      BasicBlock* initialiser = instruction.getParent()->getTerminator()->getSuccessor(0);
      mark(*initialiser->getFirstInsertionPt(), culprit_mark_static_begin);
    }
  }
}

}  // namespace culprit::plugin
