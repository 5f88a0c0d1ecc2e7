#include "analysis/instrument/plugin/fingerprint.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "analysis/support/hash.h"

namespace culprit::plugin {
namespace {

using namespace llvm;
using Words = SmallVector<std::uint64_t, 32>;

std::uint64_t digest(const Words& words) {
  return content_hash({reinterpret_cast<const char*>(words.data()), words.size_in_bytes()});
}

void append(Words& words, const APInt& number) {
  words.append(number.getRawData(), number.getRawData() + number.getNumWords());
}

}  // namespace

std::uint64_t Fingerprinter::of_text(StringRef text) const {
  std::uint64_t hash = 0;
  while (!text.empty()) {
    const auto [before, after] = text.split(root_);
    hash = content_hash(before, hash);
    text = after;
  }
  return hash;
}

std::uint64_t Fingerprinter::of_type(const Type& type) {
  if (type.getNumContainedTypes() == 0)
    return std::uint64_t{type.getScalarSizeInBits()} << 8 | type.getTypeID();
  if (const auto found = known_.find(&type); found != known_.end()) return found->second;
  Words words{type.getTypeID()};
  if (const auto* array = dyn_cast<ArrayType>(&type)) words.push_back(array->getNumElements());
  if (const auto* vector = dyn_cast<FixedVectorType>(&type))
    words.push_back(vector->getNumElements());
  if (const auto* record = dyn_cast<StructType>(&type)) words.push_back(record->isPacked());
  for (const Type* part : type.subtypes()) words.push_back(of_type(*part));
  return known_[&type] = digest(words);
}

std::uint64_t Fingerprinter::of_constant(const Constant& constant) {
  // The zero stands in if a literal refers to itself.
  const auto [entry, added] = known_.try_emplace(&constant, 0);
  if (!added) return entry->second;
  Words words{constant.getValueID()};
  const auto* variable = dyn_cast<GlobalVariable>(&constant);
  if (variable != nullptr && variable->hasPrivateLinkage()) {
    words.push_back(of(*variable));
  } else if (isa<GlobalValue>(constant)) {
    words.push_back(content_hash(constant.getName()));
  } else if (const auto* data = dyn_cast<ConstantDataSequential>(&constant)) {
    words.append({of_type(*data->getElementType()), of_text(data->getRawDataValues())});
  } else if (const auto* integer = dyn_cast<ConstantInt>(&constant)) {
    append(words, integer->getValue());
  } else if (const auto* real = dyn_cast<ConstantFP>(&constant)) {
    append(words, real->getValue().bitcastToAPInt());
  } else if (const auto* label = dyn_cast<BlockAddress>(&constant)) {
    words.push_back(label->getBasicBlock()->getNumber());
  } else {
    words.push_back(of_type(*constant.getType()));
    if (const auto* step = dyn_cast<GEPOperator>(&constant)) {
      words.push_back(of_type(*step->getSourceElementType()));
    }
    for (const Value* part : constant.operand_values())
      words.push_back(of_constant(*cast<Constant>(part)));
  }
  return known_[&constant] = digest(words);
}

std::uint64_t Fingerprinter::of(const GlobalVariable& variable) {
  return variable.hasInitializer() ? of_constant(*variable.getInitializer()) : 0;
}

std::uint64_t Fingerprinter::of(const Function& function) {
  DenseMap<const Value*, std::uint64_t> numbers(function.getInstructionCount() * 2);
  for (const Argument& argument : function.args()) numbers.try_emplace(&argument, numbers.size());
  for (const BasicBlock& block : function) {
    numbers.try_emplace(&block, numbers.size());
    for (const Instruction& instruction : block) numbers.try_emplace(&instruction, numbers.size());
  }
  // Attributes carry the flags that leave no other mark, such as a sanitizer.
  const AttributeSet attributes = function.getAttributes().getFnAttrs();
  const auto [flags, added] = known_.try_emplace(attributes.begin());
  if (added) flags->second = content_hash(attributes.getAsString());

  Words words{flags->second, of_type(*function.getFunctionType())};
  for (const Instruction& instruction : instructions(function)) {
    words.push_back(std::uint64_t{instruction.getRawSubclassOptionalData()} << 8 |
                    instruction.getOpcode());
    words.push_back(of_type(*instruction.getType()));
    if (const auto* comparison = dyn_cast<CmpInst>(&instruction)) {
      words.push_back(comparison->getPredicate());
    } else if (const auto* step = dyn_cast<GetElementPtrInst>(&instruction)) {
      words.push_back(of_type(*step->getSourceElementType()));
    } else if (const auto* slot = dyn_cast<AllocaInst>(&instruction)) {
      words.push_back(of_type(*slot->getAllocatedType()));
    } else if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      words.push_back(update->getOperation());
    } else if (const auto* choice = dyn_cast<SwitchInst>(&instruction)) {
      for (const auto& one : choice->cases()) append(words, one.getCaseValue()->getValue());
    } else if (const auto* part = dyn_cast<ExtractValueInst>(&instruction)) {
      words.append(part->idx_begin(), part->idx_end());
    } else if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
      append_range(words, shuffle->getShuffleMask());
    }
    for (const Value* operand : instruction.operand_values()) {
      if (const auto* constant = dyn_cast<Constant>(operand)) {
        words.push_back(of_constant(*constant));
      } else if (const auto* assembly = dyn_cast<InlineAsm>(operand)) {
        words.push_back(content_hash(assembly->getAsmString()));
      } else {
        words.push_back(numbers.lookup(operand));
      }
    }
  }
  return digest(words);
}

}  // namespace culprit::plugin
