#include "analysis/instrument/plugin/predicates.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace culprit::plugin {
namespace {

using namespace llvm;

void describe_switch(SwitchInst& choice, const Condition& condition, Test& test) {
  constexpr std::size_t longest_label = 60;
  test.predicate = {Predicate::Kind::selection, condition.left, "", {"default"}};
  test.left = choice.getCondition();
  test.type = condition.type;
  test.targets = {choice.getDefaultDest()};
  SmallDenseMap<BasicBlock*, unsigned> outcomes{{choice.getDefaultDest(), 0}};
  for (const auto& one : choice.cases()) {
    const auto [outcome, added] = outcomes.try_emplace(one.getCaseSuccessor(), test.targets.size());
    const std::int64_t value = one.getCaseValue()->getValue().trySExtValue().value_or(0);
    const auto written = condition.case_labels.find(value);
    const std::string label =
        written != condition.case_labels.end() ? written->second : std::to_string(value);
    if (added) {
      test.targets.push_back(one.getCaseSuccessor());
      test.predicate.labels.push_back("case " + label);
    } else if (std::string& labels = test.predicate.labels[outcome->second];
               !labels.ends_with("...")) {
      labels += labels.size() < longest_label ? ", " + label : ", ...";
    }
  }
}

/// All that the IR alone can say.
Condition guess_condition(const Instruction& instruction) {
  const auto* comparison = dyn_cast<CmpInst>(&instruction);
  if (comparison == nullptr) return {};
  if (!comparison->getOperand(0)->getType()->isPointerTy()) {
    return {.kind = Predicate::Kind::order,
            .type = comparison->isUnsigned() ? Scalar::unsigned_integer : Scalar::signed_integer};
  }
  return {.kind = comparison->isEquality() ? Predicate::Kind::identity : Predicate::Kind::order,
          .type = Scalar::pointer};
}

}  // namespace

unsigned Test::outcome_count() const {
  return targets.empty() ? outcome_unordered + (type == Scalar::floating ? 1 : 0) : targets.size();
}

Test describe_test(Instruction& instruction, const Decision& decision) {
  const Condition condition =
      decision.condition != nullptr ? *decision.condition : guess_condition(instruction);
  Test test;
  const auto* comparison = dyn_cast<CmpInst>(&instruction);
  const Type* type = comparison != nullptr ? comparison->getOperand(0)->getType() : nullptr;
  if (auto* choice = dyn_cast<SwitchInst>(&instruction)) {
    describe_switch(*choice, condition, test);
  } else if (condition.kind != Predicate::Kind::truth && type != nullptr &&
             (type->isFloatingPointTy() ||
              (type->isIntOrPtrTy() && type->getScalarSizeInBits() <= 64))) {
    test.predicate = {condition.kind, condition.left, condition.right, {}};
    test.left = comparison->getOperand(0);
    test.right = comparison->getOperand(1);
    test.type = type->isFloatingPointTy() ? Scalar::floating : condition.type;
  } else {
    test.predicate = {Predicate::Kind::truth, condition.text, "", {}};
    test.left = &instruction;
    test.negated = condition.negated;
  }
  const bool is_character =
      condition.left_type == Scalar::character && test.type != Scalar::floating;
  test.shown_type = is_character ? Scalar::character : test.type;
  return test;
}

}  // namespace culprit::plugin
