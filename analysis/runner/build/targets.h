// Chooses among the targets of a build.
#pragma once

#include <string>
#include <vector>

#include "analysis/runner/build/workspace.h"

namespace culprit {

struct BuildTarget {
  enum class Kind { program, archive, other };

  std::string name;  ///< As the build tool takes it.
  Kind kind = Kind::other;
  fs::path file;                  ///< Absolute, if there is one.
  std::vector<fs::path> sources;  ///< Relative to the project's root.
  bool is_default = false;
  bool is_named_by_tests = false;
};

/// One that no test runs. Projects often add them only for Clang, so the user may never have built
/// it.
bool is_fuzzer(const BuildTarget& target);

/// The default targets and those that tests name, without the examples, the fuzzers, the manuals
/// and the archives that nothing links. Tools stay, since a test may start one without saying so.
std::vector<std::string> needed_targets(const Workspace& workspace,
                                        const std::vector<BuildTarget>& targets);

/// Whether a target is a program made from test code.
bool is_test_program(const Workspace& workspace, const BuildTarget& target);

/// Tests for the programs that the build system does not know to be tests. Says so.
std::vector<TestCommand> unregistered_tests(const Workspace& workspace,
                                            const std::vector<BuildTarget>& targets);

/// The same, among all that the wrappers have linked.
std::vector<TestCommand> linked_test_programs(const Workspace& workspace);

}  // namespace culprit
