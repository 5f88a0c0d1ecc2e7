// The source's names for the places that IR reads and writes, from debug information.
#pragma once

#include <string>

namespace llvm {
class DataLayout;
class DILocalVariable;
class Value;
}  // namespace llvm

namespace culprit::plugin {

/// Null if the value is not the storage of a local variable or a parameter.
const llvm::DILocalVariable* local_variable_at(llvm::Value& address);

/// The name of the variable or the innermost member at an address. Empty if it is not known.
std::string name_at(llvm::Value& address, const llvm::DataLayout& layout);

}  // namespace culprit::plugin
