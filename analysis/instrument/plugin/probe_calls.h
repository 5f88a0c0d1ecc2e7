// Puts the calls of the runtime into a function's IR.
#pragma once

#include "analysis/instrument/plugin/frame_layout.h"

namespace llvm {
class GlobalVariable;
class Module;
}  // namespace llvm

namespace culprit::plugin {

/// A private constant that sanitizers leave as it is.
llvm::GlobalVariable* embed_bytes(llvm::Module& module, llvm::StringRef bytes,
                                  llvm::StringRef name);

/// A probe that is planned at place 0 goes at the function's entry, and needs no body.
void insert_probes(llvm::Function& code, const Function& function, const Body& body,
                   const std::vector<PlannedProbe>& probes, const FrameLayout& layout);

/// Has the runtime note the stack before each throw, the standard library's included.
void mark_throws(llvm::Function& code);

/// Brackets the initialisers of static variables, which only the first caller runs.
void mark_static_initialisers(llvm::Function& code, FunctionId id);

}  // namespace culprit::plugin
