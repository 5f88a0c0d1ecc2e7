// Separates building from testing in `make check`, which does both.
//
// During the build, culprit-recipe is the shell of each target that is named like a test. It runs
// the lines that compile, and writes down the others instead of running them.
#pragma once

#include <string>
#include <vector>

#include "analysis/support/codec.h"
#include "analysis/support/files.h"

namespace culprit {

struct HeldLine {
  std::string target;
  std::string directory;
  std::string shell_line;
  /// What the Makefile has exported, as "NAME=VALUE".
  std::vector<std::string> environment;

  CULPRIT_FIELDS(target, directory, shell_line, environment)
};

/// Names the folder for the lines that are held.
inline constexpr const char* held_lines_variable = "CULPRIT_HELD_LINES";

/// Automake's target that runs TESTS.
inline constexpr std::string_view automake_test_target = "check-TESTS";

/// Empties the folder before a run of make.
void start_holding(const fs::path& folder);

/// What culprit-recipe does with a line. Returns whether it is to run now.
bool run_or_hold(const fs::path& folder, const std::string& target, const std::string& line);

/// In the order in which they came.
std::vector<HeldLine> held_lines(const fs::path& folder);

}  // namespace culprit
