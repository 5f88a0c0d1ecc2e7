// CMake's configure step.
#pragma once

#include "analysis/runner/build/workspace.h"

namespace culprit {

/// Runs it only if the options or the set of files have changed. Switches tests on, and says so.
void configure_cmake(Workspace& workspace);

/// For a project that only builds with Makefiles: the next configure step generates those.
void prefer_makefiles(const Workspace& workspace);
bool uses_makefiles(const Workspace& workspace);

/// The lines of the generated CTest files that declare a test.
std::vector<std::string> declared_tests(const fs::path& build_folder);

}  // namespace culprit
