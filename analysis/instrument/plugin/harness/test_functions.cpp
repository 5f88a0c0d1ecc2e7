#include "analysis/instrument/plugin/harness/test_functions.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <cstdlib>

#include "analysis/instrument/plugin/harness/vocabulary.h"

namespace culprit::plugin {
namespace {

std::size_t parameter_count(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  const bool has_this =
      source != nullptr && llvm::isa_and_nonnull<llvm::DIType>(source->getScope());
  return function.arg_size() - (has_this && !function.arg_empty() ? 1 : 0);
}

bool is_constructor(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  return source != nullptr && llvm::isa_and_nonnull<llvm::DIType>(source->getScope()) &&
         source->getScope()->getName().split('<').first ==
             source->getName().ltrim('~').split('<').first;
}

/// A macro that registers a function may have added a word to its name.
llvm::StringRef name_among(const llvm::User& user, llvm::StringRef name, bool exactly) {
  for (const llvm::Value* operand : user.operands()) {
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(operand);
    llvm::StringRef text;
    if (global == nullptr || global->getName().starts_with("__") ||
        !llvm::getConstantStringInfo(global, text) || text.empty()) {
      continue;
    }
    if (text == name) return text;
    if (exactly || text.size() >= name.size()) continue;
    if (name.starts_with(text) && name[text.size()] == '_') return text;
    if (name.ends_with(text) && name[name.size() - text.size() - 1] == '_') return name;
  }
  return {};
}

/// All the code of a macro is on the line of its use.
llvm::StringRef name_in_same_macro(const llvm::Instruction& use, llvm::StringRef name,
                                   bool exactly) {
  const llvm::DebugLoc& place = use.getDebugLoc();
  if (!place) return {};
  for (const llvm::Instruction& other : llvm::instructions(use.getFunction())) {
    const llvm::DebugLoc& there = other.getDebugLoc();
    if (!there || there.getLine() != place.getLine()) continue;
    if (const llvm::StringRef found = name_among(other, name, exactly); !found.empty())
      return found;
  }
  return {};
}

bool is_call_of(const llvm::Use& use) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
  return call != nullptr && call->isCallee(&use);
}

/// Empty if it is not registered by name.
std::string registered_name(const llvm::Function& function) {
  const std::string name = simple_name(function);
  const std::size_t parameters = parameter_count(function);
  const bool takes_context = parameters == 1 && function.getReturnType()->isVoidTy();
  if (parameters > (names_test(name) ? 2 : takes_context ? 1 : 0) || names_fixture(name)) return {};
  // A table of callbacks, each beside a part of its name, is seldom one of tests.
  const bool exactly =
      !names_test(name) && takes_context && !function.getArg(0)->getType()->isIntegerTy();
  for (const llvm::Use& use : function.uses()) {
    const bool called = is_call_of(use);
    if (called && parameters > 0 && !names_test(name)) continue;
    llvm::StringRef found = called ? "" : name_among(*use.getUser(), name, exactly);
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (found.empty() && instruction != nullptr)
      found = name_in_same_macro(*instruction, name, exactly || called);
    if (!found.empty()) return found.str();
  }
  return {};
}

bool is_named_test(const llvm::Function& function) {
  if (!names_test(simple_name(function)) || is_constructor(function)) return false;
  llvm::SmallPtrSet<const llvm::Function*, 4> callers;
  for (const llvm::Use& use : function.uses()) {
    if (is_call_of(use)) callers.insert(llvm::cast<llvm::CallBase>(use.getUser())->getFunction());
  }
  const bool takes_context = callers.empty() && function.hasAddressTaken();
  return callers.size() <= 1 && parameter_count(function) <= (takes_context ? 1 : 0);
}

bool is_suite(const llvm::Function& function, bool is_registered) {
  llvm::SmallPtrSet<const llvm::Function*, 16> seen;
  std::size_t named = 0;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    for (const llvm::Value* operand : instruction.operands()) {
      const auto* other = llvm::dyn_cast<llvm::Function>(operand);
      if (other == nullptr || other == &function || !seen.insert(other).second) continue;
      // The limit keeps the search away from the helpers that every test calls.
      if (other->hasNUsesOrMore(3)) continue;
      if (!other->isDeclaration() && !registered_name(*other).empty()) return true;
      if (!is_registered && is_named_test(*other) && ++named > 1) return true;
    }
  }
  return false;
}

std::string with_classes(const llvm::DIScope* scope, const std::string& name) {
  if (!llvm::isa_and_nonnull<llvm::DIType>(scope)) return name;
  return with_classes(scope->getScope(), scope->getName().str() + "::" + name);
}

}  // namespace

std::string simple_name(const llvm::Function& function) {
  if (const llvm::DISubprogram* source = function.getSubprogram()) return source->getName().str();
  std::string name = function.getName().str();
  llvm::ItaniumPartialDemangler demangler;
  if (!name.starts_with("_Z") || demangler.partialDemangle(name.c_str())) return name;
  char* base = demangler.getFunctionBaseName(nullptr, nullptr);
  std::string simple = base != nullptr ? base : name;
  std::free(base);
  return simple;
}

RoutineGuess guess_routine(const llvm::Function& function) {
  const std::string registered = registered_name(function);
  const bool is_registered = !registered.empty();
  return {with_classes(function.getSubprogram()->getScope(),
                       is_registered ? registered : simple_name(function)),
          (is_registered || is_named_test(function)) && !is_suite(function, is_registered)};
}

}  // namespace culprit::plugin
