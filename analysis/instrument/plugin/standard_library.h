// Tells the C++ standard library's functions from others.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace culprit::plugin {

inline bool is_in_namespace_std(llvm::StringRef linkage_name) {
  return linkage_name.starts_with("_ZNSt") || linkage_name.starts_with("_ZNKSt") ||
         linkage_name.starts_with("_ZSt");
}

}  // namespace culprit::plugin
