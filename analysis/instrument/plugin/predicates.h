// The simple predicate that a decision stands for, and the values that give its outcome.
#pragma once

#include "analysis/instrument/plugin/body.h"

namespace culprit::plugin {

struct Test {
  Predicate predicate;
  /// What is compared or selected on. A truth value has only `left`.
  llvm::Value* left = nullptr;
  llvm::Value* right = nullptr;
  Scalar type = Scalar::boolean;
  Scalar shown_type = Scalar::boolean;
  bool negated = false;
  /// For a switch, where each outcome leads.
  llvm::SmallVector<llvm::BasicBlock*> targets;

  unsigned outcome_count() const;
};

Test describe_test(llvm::Instruction& instruction, const Decision& decision);

}  // namespace culprit::plugin
