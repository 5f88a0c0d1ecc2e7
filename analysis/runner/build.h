// Builds a project with probes, in its private copy, and finds its tests.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "analysis/runner/project.h"
#include "analysis/runner/test_command.h"
#include "analysis/support/progress.h"

namespace culprit {

struct BuildOptions {
  std::vector<std::string> configure_arguments;
};

struct Build {
  std::vector<TestCommand> tests;
  /// Name patterns of the tests that the project's configuration sets aside.
  std::vector<std::string> set_aside;
  /// The programs and shared libraries that the compiler wrappers have linked.
  std::vector<fs::path> binaries;
  /// The content_hash of each of the user's files, by relative path, as it was copied.
  std::map<std::string, std::uint64_t> files;
  /// A hash of what `files` leaves out: the folders, the links and which files are executable.
  std::uint64_t layout = 0;
};

/// Throws Error if the build fails or there are no tests.
Build build_project(const Project& project, const BuildOptions& options, const Monitor& monitor);

}  // namespace culprit
