// Adds calls of analysis/runtime/harness.h to the functions of a harness that has no listener.
#include "analysis/runtime/harness.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "analysis/instrument/plugin/harness/harness.h"
#include "analysis/instrument/plugin/harness/test_functions.h"
#include "analysis/instrument/plugin/harness/variable_names.h"
#include "analysis/instrument/plugin/harness/vocabulary.h"
#include "analysis/instrument/plugin/standard_library.h"

namespace culprit::plugin {
namespace {

struct Event {
  llvm::Instruction* instruction = nullptr;
  CulpritMark kind = culprit_mark_failure;
  llvm::Value* addend = nullptr;  ///< If it is not a constant.
};

/// Finds `++failures`, `failures += n` and `failed = true`.
std::optional<Event> event_of(llvm::StoreInst& store) {
  llvm::Value* value = store.getValueOperand();
  if (!value->getType()->isIntegerTy()) return {};
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
  const auto* sum = llvm::dyn_cast<llvm::BinaryOperator>(value);
  const bool adds = sum != nullptr && (sum->getOpcode() == llvm::Instruction::Add ||
                                       sum->getOpcode() == llvm::Instruction::Or);
  if (adds) constant = llvm::dyn_cast<llvm::ConstantInt>(sum->getOperand(1));
  if (constant != nullptr ? !constant->isOne() : !adds) return {};
  const auto kind =
      what_variable_counts(name_at(*store.getPointerOperand(), store.getDataLayout()));
  if (!kind) return {};
  if (constant != nullptr) return Event{&store, *kind};
  // What is added may be the total of a whole suite.
  if (kind == culprit_mark_skip) return {};
  return Event{&store, culprit_mark_doubt, sum->getOperand(1)};
}

llvm::BasicBlock* only_way_on(llvm::BasicBlock& block) {
  auto* call = llvm::dyn_cast<llvm::InvokeInst>(block.getTerminator());
  return call != nullptr ? call->getNormalDest() : block.getSingleSuccessor();
}

/// Where the way through a failure meets the way without one.
llvm::BasicBlock* join_after(llvm::BasicBlock& failure) {
  llvm::BasicBlock* block = only_way_on(failure);
  while (block != nullptr && block != &failure && block->hasNPredecessors(1))
    block = only_way_on(*block);
  return block;
}

/// Where the program goes when it does not take a failure that never comes back.
llvm::BasicBlock* way_past(llvm::BasicBlock& failure) {
  for (llvm::BasicBlock* block = &failure; block != nullptr;) {
    llvm::BasicBlock* before = nullptr;
    for (llvm::BasicBlock* candidate : llvm::predecessors(block)) {
      if (before == nullptr || candidate->getNumber() > before->getNumber()) before = candidate;
    }
    if (before == nullptr || before == &failure) return nullptr;
    if (only_way_on(*before) == block) {
      block = block->hasNPredecessors(1) ? before : nullptr;
      continue;
    }
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(before->getTerminator());
    return branch == nullptr ? nullptr
                             : branch->getSuccessor(branch->getSuccessor(0) == block ? 1 : 0);
  }
  return nullptr;
}

bool is_operator(llvm::StringRef name) {
  return name.consume_front("operator") && !name.empty() && !llvm::isAlnum(name[0]) &&
         name[0] != '_';
}

bool is_standard_or_ours(const llvm::Function& callee) {
  const llvm::StringRef name = callee.getName();
  return callee.isIntrinsic() || name.starts_with("__culprit_") || name.starts_with("__cxa_") ||
         is_in_namespace_std(name);
}

/// A loop such as `for (i = 0; i < n; ++i)`, whose end does not hang on what a call returns.
bool heads_counting_loop(const llvm::BasicBlock& block) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  if (branch == nullptr || !branch->isConditional()) return false;
  const auto* condition = llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition());
  return condition != nullptr && condition->isRelational() &&
         llvm::none_of(block, llvm::IsaPred<llvm::CallBase>) &&
         llvm::any_of(llvm::predecessors(&block), [&](const llvm::BasicBlock* before) {
           return before->getNumber() > block.getNumber();
         });
}

llvm::SetVector<llvm::BasicBlock*> blocks_without_exceptions(llvm::Function& function) {
  llvm::SetVector<llvm::BasicBlock*> blocks;
  blocks.insert(&function.getEntryBlock());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    for (llvm::BasicBlock* next : llvm::successors(blocks[i])) {
      if (!next->isEHPad()) blocks.insert(next);
    }
  }
  return blocks;
}

bool chooses_handler(const llvm::BasicBlock& block) {
  return llvm::any_of(block, [](const llvm::Instruction& each) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&each);
    return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::eh_typeid_for;
  });
}

unsigned line_of(const llvm::Instruction& instruction) {
  return instruction.getDebugLoc() ? instruction.getDebugLoc().getLine() : 0;
}

bool is_decision(const llvm::Instruction& end) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&end);
  return branch != nullptr && branch->isConditional() &&
         !llvm::isa<llvm::Constant>(branch->getCondition());
}

/// What a check does whether or not it holds. That is its branches, but one that catches
/// exceptions may branch only when it fails, so there its calls count too.
std::vector<llvm::Instruction*> decisions_of(llvm::Function& function) {
  const auto usual = blocks_without_exceptions(function);
  llvm::DenseSet<unsigned> catching_lines;
  for (llvm::BasicBlock& block : function) {
    const llvm::Instruction& end = *block.getTerminator();
    if (!usual.contains(&block) && is_decision(end)) catching_lines.insert(line_of(end));
  }
  std::vector<llvm::Instruction*> decisions;
  for (llvm::BasicBlock& block : function) {
    llvm::Instruction& end = *block.getTerminator();
    const bool is_tried = llvm::isa<llvm::InvokeInst>(end) && usual.contains(&block) &&
                          catching_lines.contains(line_of(end));
    if (line_of(end) != 0 && (is_tried || (is_decision(end) && !chooses_handler(block))))
      decisions.push_back(&end);
  }
  return decisions;
}

class Marker {
 public:
  Marker(llvm::Function& function, Role role)
      : function_(function),
        module_(*function.getParent()),
        source_(*function.getSubprogram()),
        is_test_code_(role == Role::test),
        builder_(function.getContext()) {}

  void mark_counting_loops() {
    for (llvm::BasicBlock& block : function_) {
      if (!heads_counting_loop(block)) continue;
      move_to(block.getFirstInsertionPt());
      call("__culprit_advance", builder_.getVoidTy(), {});
    }
  }

  void mark_decisions() {
    unsigned last_line = 0;
    for (llvm::Instruction* decision : decisions_of(function_)) {
      const unsigned line = line_of(*decision);
      if (std::exchange(last_line, line) == line) continue;
      move_to(decision->getIterator());
      llvm::Type* byte = builder_.getInt8Ty();
      llvm::Value* lines = module_.getOrInsertGlobal(
          "__culprit_checks_run", llvm::ArrayType::get(byte, culprit_check_lines));
      builder_
          .CreateStore(builder_.getInt8(1),
                       builder_.CreateConstGEP1_32(byte, lines, line % culprit_check_lines))
          ->setNoSanitizeMetadata();
    }
  }

  void mark_cases() {
    for (llvm::Instruction& instruction : llvm::instructions(function_)) look_at(instruction);
    const std::string name = simple_name(function_);
    const RoutineGuess guess = is_test_code_ ? guess_routine(function_) : RoutineGuess{name};
    // A failure in a helper is shown at the line that called the helper.
    const bool is_outermost = is_test_code_ && (guess.is_test || name == "main" ||
                                                (takes_nothing() && !names_failure_path(name)));
    if (is_outermost) {
      for (llvm::Instruction* call : calls_) note_site(*call);
    }
    for (const Event& event : events_) mark_event(event, is_outermost);
    if (is_test_code_) mark_check_ends(is_outermost);
    if ((is_test_code_ && name != "main") || names_failure_path(name)) mark_routine(guess);
  }

 private:
  bool takes_nothing() const {
    return function_.arg_size() <=
           (llvm::isa_and_nonnull<llvm::DIType>(source_.getScope()) ? 1 : 0);
  }

  void look_at(llvm::Instruction& instruction) {
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      const auto event = event_of(*store);
      if (!event) return;
      events_.push_back(*event);
      if (event->kind != culprit_mark_skip && event->addend == nullptr) note_check(instruction);
      return;
    }
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (call == nullptr || call->isInlineAsm() ||
        (callee != nullptr && is_standard_or_ours(*callee))) {
      return;
    }
    calls_.push_back(call);
    // Libraries of test macros keep their own functions behind an underscore.
    if (callee != nullptr && callee->getName().starts_with('_') &&
        what_variable_counts(callee->getName()) == culprit_mark_skip)
      events_.push_back({call, culprit_mark_skip});
    if (callee == nullptr || !callee->getName().contains_insensitive("fail") ||
        !names_failure_path(simple_name(*callee))) {
      return;
    }
    if (!call->doesNotReturn()) {
      if (callee->getReturnType()->isVoidTy()) note_check(instruction);
    } else if (is_test_code_) {
      events_.push_back({call, culprit_mark_failure});
      if (llvm::BasicBlock* past = way_past(*call->getParent())) {
        check_ends_.insert({past, {call, culprit_mark_assertion}});
      }
    }
  }

  void note_check(llvm::Instruction& failure) {
    if (llvm::BasicBlock* join = join_after(*failure.getParent())) {
      check_ends_.insert({join, {&failure, culprit_mark_check}});
    }
  }

  void move_to(llvm::BasicBlock::iterator place) {
    builder_.SetInsertPoint(place);
    if (builder_.getCurrentDebugLocation()) return;
    builder_.SetCurrentDebugLocation(llvm::DILocation::get(module_.getContext(), 0, 0, &source_));
  }

  llvm::CallInst* call(llvm::StringRef name, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> arguments) {
    llvm::SmallVector<llvm::Type*> types;
    for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
    llvm::CallInst* made = builder_.CreateCall(
        module_.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)),
        arguments);
    made->setDoesNotThrow();
    return made;
  }

  llvm::Constant* path_of(const llvm::DIFile& file) {
    const std::string symbol = ("culprit.file." + file.getFilename()).str();
    if (llvm::Constant* known = module_.getNamedGlobal(symbol)) return known;
    llvm::SmallString<256> path = file.getFilename();
    llvm::sys::path::make_absolute(file.getDirectory(), path);
    return builder_.CreateGlobalString(path, symbol, 0, &module_);
  }

  void store_site(const llvm::Instruction& at) {
    const llvm::DILocation* place = at.getDebugLoc().get();
    if (place == nullptr || place->getLine() == 0) return;
    store("__culprit_site_file", path_of(*place->getFile()));
    store("__culprit_site_line", builder_.getInt32(place->getLine()));
  }

  /// Threads may race here, which a sanitizer must not report as the user's doing.
  void store(llvm::StringRef variable, llvm::Value* value) {
    builder_.CreateStore(value, module_.getOrInsertGlobal(variable, value->getType()))
        ->setNoSanitizeMetadata();
  }

  void note_site(llvm::Instruction& call) {
    move_to(call.getIterator());
    store_site(call);
  }

  llvm::Value* is_nonzero(llvm::Value* value) {
    const bool is_scalar = value != nullptr && value->getType()->isIntOrPtrTy();
    return is_scalar ? builder_.CreateZExt(builder_.CreateIsNotNull(value), builder_.getInt32Ty())
                     : builder_.getInt32(0);
  }

  void emit(CulpritMark kind, llvm::Value* happened, llvm::Value* label) {
    call("__culprit_event", builder_.getVoidTy(), {builder_.getInt32(kind), happened, label});
  }

  llvm::Value* no_label() { return llvm::ConstantPointerNull::get(builder_.getPtrTy()); }

  void mark_event(const Event& event, bool is_outermost) {
    move_to(event.instruction->getIterator());
    if (is_outermost) store_site(*event.instruction);
    emit(event.kind, event.addend != nullptr ? is_nonzero(event.addend) : builder_.getInt32(1),
         no_label());
  }

  /// The storage of the first string parameter that says what is being checked.
  llvm::Value* label_parameter() const {
    for (llvm::Instruction& storage : function_.getEntryBlock()) {
      const llvm::DILocalVariable* variable = local_variable_at(storage);
      if (variable == nullptr || !variable->isParameter() || !names_label(variable->getName()))
        continue;
      const llvm::DIType* type = variable->getType();
      unsigned pointers = 0;
      while (const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) {
        pointers += derived->getTag() == llvm::dwarf::DW_TAG_pointer_type ? 1 : 0;
        type = derived->getBaseType();
      }
      if (pointers == 1 && type != nullptr && type->getName() == "char") return &storage;
    }
    return nullptr;
  }

  void mark_check_ends(bool is_outermost) {
    llvm::Value* label = check_ends_.empty() ? nullptr : label_parameter();
    for (const auto& [block, event] : check_ends_) {
      move_to(block->getFirstInsertionPt());
      if (is_outermost) store_site(*event.instruction);
      emit(event.kind, builder_.getInt32(1),
           label != nullptr ? builder_.CreateLoad(builder_.getPtrTy(), label) : no_label());
    }
  }

  llvm::Constant* describe(const RoutineGuess& guess) {
    const unsigned flags = (guess.is_test ? culprit_routine_likely_test : 0) |
                           (function_.getReturnType()->isVoidTy() ? 0 : culprit_routine_has_result);
    llvm::Constant* fields = llvm::ConstantStruct::getAnon(
        {builder_.CreateGlobalString(guess.name, "culprit.name", 0, &module_),
         path_of(*source_.getFile()), builder_.getInt32(source_.getLine()),
         builder_.getInt32(flags)});
    return new llvm::GlobalVariable(module_, fields->getType(), false,
                                    llvm::GlobalValue::PrivateLinkage, fields, "culprit.routine");
  }

  llvm::Value* frame() {
    return builder_.CreateIntrinsic(llvm::Intrinsic::addressofreturnaddress, {builder_.getPtrTy()},
                                    {});
  }

  /// Functions that are unlikely tests get this too, so that configuration needs no rebuild.
  void mark_routine(const RoutineGuess& guess) {
    llvm::Type* result = function_.getReturnType();
    const bool can_return_at_once = (result->isVoidTy() || result->isIntOrPtrTy()) &&
                                    !function_.hasStructRetAttr() &&
                                    !function_.isPresplitCoroutine();
    if (!can_return_at_once || source_.isArtificial() || is_operator(source_.getName())) return;
    llvm::Constant* routine = describe(guess);
    for (llvm::BasicBlock& block : function_) {
      auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator());
      if (exit == nullptr || block.getTerminatingMustTailCall() != nullptr) continue;
      move_to(exit->getIterator());
      call("__culprit_leave", builder_.getVoidTy(),
           {routine, frame(), is_nonzero(exit->getReturnValue())});
    }
    // The probe at the entry must follow the mark, and fixed storage must stay in the first block.
    llvm::BasicBlock& entry = function_.getEntryBlock();
    const auto start = entry.getFirstNonPHIOrDbgOrAlloca()->getIterator();
    for (llvm::Instruction& later :
         llvm::make_early_inc_range(llvm::make_range(start, entry.end()))) {
      const auto* storage = llvm::dyn_cast<llvm::AllocaInst>(&later);
      if (storage != nullptr && storage->isStaticAlloca()) later.moveBefore(start);
    }
    move_to(start);
    llvm::Value* is_left_out = builder_.CreateIsNotNull(
        call("__culprit_enter", builder_.getInt32Ty(), {routine, frame()}));
    if (function_.doesNotReturn()) return;
    llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(is_left_out, start, true);
    move_to(end->getIterator());
    if (result->isVoidTy()) {
      builder_.CreateRetVoid();
    } else {
      builder_.CreateRet(llvm::Constant::getNullValue(result));
    }
    end->eraseFromParent();
  }

  llvm::Function& function_;
  llvm::Module& module_;
  llvm::DISubprogram& source_;
  bool is_test_code_;
  llvm::IRBuilder<> builder_;
  std::vector<llvm::Instruction*> calls_;
  std::vector<Event> events_;
  llvm::MapVector<llvm::BasicBlock*, Event> check_ends_;
};

}  // namespace

void mark_harness(llvm::Function& function, Role role) {
  if (function.getSubprogram() == nullptr) return;
  function.renumberBlocks();
  Marker marker(function, role);
  if (role == Role::test) marker.mark_counting_loops();
  const bool has_listener = function.getParent()->getFunction("__culprit_adopt") != nullptr;
  if (!has_listener) marker.mark_cases();
  if (role == Role::test) marker.mark_decisions();
}

}  // namespace culprit::plugin
