#include "analysis/instrument/plugin/harness/variable_names.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

namespace culprit::plugin {
namespace {

struct Object {
  std::string name;
  const llvm::DIType* type = nullptr;
};

bool is_pointer(const llvm::DIType& type) {
  return type.getTag() == llvm::dwarf::DW_TAG_pointer_type ||
         type.getTag() == llvm::dwarf::DW_TAG_reference_type;
}

const llvm::DIType* without_aliases(const llvm::DIType* type) {
  const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type);
  return derived == nullptr || is_pointer(*derived) ? type
                                                    : without_aliases(derived->getBaseType());
}

Object member_at(const Object& object, std::uint64_t bit) {
  const auto* record = llvm::dyn_cast_or_null<llvm::DICompositeType>(without_aliases(object.type));
  if (record == nullptr) return bit == 0 ? object : Object();
  for (const llvm::DINode* element : record->getElements()) {
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(element);
    if (member == nullptr || member->isStaticMember() || member->isBitField()) continue;
    const llvm::DIType* type = without_aliases(member);
    const std::uint64_t start = member->getOffsetInBits();
    if (type != nullptr && bit >= start && bit < start + type->getSizeInBits()) {
      return member_at({member->getName().str(), type}, bit - start);
    }
  }
  return {};
}

Object object_at(llvm::Value& address, const llvm::DataLayout& layout);

Object object_starting_at(llvm::Value& base, const llvm::DataLayout& layout) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&base)) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> notes;
    global->getDebugInfo(notes);
    if (!notes.empty()) {
      return {notes[0]->getVariable()->getName().str(), notes[0]->getVariable()->getType()};
    }
    const std::string name = llvm::demangle(global->getName());
    return {.name = name.substr(name.rfind(':') + 1)};
  }
  if (const llvm::DILocalVariable* local = local_variable_at(base)) {
    return {local->getName().str(), local->getType()};
  }
  auto* load = llvm::dyn_cast<llvm::LoadInst>(&base);
  if (load == nullptr) return {};
  const Object pointer = object_at(*load->getPointerOperand(), layout);
  const auto* type = llvm::dyn_cast_or_null<llvm::DIDerivedType>(without_aliases(pointer.type));
  return type != nullptr ? Object{pointer.name, type->getBaseType()} : Object();
}

Object object_at(llvm::Value& address, const llvm::DataLayout& layout) {
  llvm::APInt offset(layout.getIndexTypeSizeInBits(address.getType()), 0);
  llvm::Value* base = address.stripAndAccumulateConstantOffsets(layout, offset, true);
  return member_at(object_starting_at(*base, layout), offset.getZExtValue() * 8);
}

}  // namespace

const llvm::DILocalVariable* local_variable_at(llvm::Value& address) {
  if (!llvm::isa<llvm::AllocaInst>(address)) return nullptr;
  const auto declarations = llvm::findDVRDeclares(&address);
  return declarations.empty() ? nullptr : declarations.front()->getVariable();
}

std::string name_at(llvm::Value& address, const llvm::DataLayout& layout) {
  return object_at(address, layout).name;
}

}  // namespace culprit::plugin
