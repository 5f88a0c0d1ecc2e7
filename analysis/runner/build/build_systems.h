// One function for each build system. It builds what the tests need, and lists them.
#pragma once

#include <vector>

#include "analysis/runner/build/workspace.h"

namespace culprit {

std::vector<TestCommand> build_with_cmake(Workspace& workspace);
std::vector<TestCommand> build_with_meson(Workspace& workspace);
/// For Autotools too.
std::vector<TestCommand> build_with_make(Workspace& workspace);

/// The tests that culprit.toml lists.
std::vector<TestCommand> configured_tests(const Workspace& workspace);

/// The tests of a finished CMake build.
std::vector<TestCommand> list_ctest_tests(const Workspace& workspace);

/// Matches the failures in Test Anything Protocol output, in the syntax of CTest's patterns.
inline std::vector<std::string> tap_failure_patterns() {
  return {"(^|\n)not ok[^#\n]*(\n|$)", "(^|\n)Bail out!"};
}

/// The exit status by which a test of Automake's or Meson's is skipped.
inline constexpr int gnu_skip_status = 77;

}  // namespace culprit
