// The plugin's part in dividing a test program into cases.
#pragma once

#include <filesystem>

#include "analysis/program/role.h"

namespace clang {
class CompilerInstance;
}  // namespace clang

namespace llvm {
class Function;
}  // namespace llvm

namespace culprit::plugin {

/// Compiles a listener from lib_dir/listeners into each unit that uses its test framework.
/// Call it before parsing.
void inject_listeners(clang::CompilerInstance& compiler, const std::filesystem::path& lib_dir);

/// Tells the runtime about what looks like a test case, a check or a failure in a harness that has
/// no listener. Call it before optimisation, on test and vendored functions that have a body.
void mark_harness(llvm::Function& function, Role role);

}  // namespace culprit::plugin
