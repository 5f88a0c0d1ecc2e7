// A tiny project with one known bug, and the ways in which these tests build it.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/runner/build.h"
#include "tests/support/scratch.h"

namespace culprit::test {

using Files = std::map<std::string, std::string>;
using Names = std::vector<std::string>;

/// Wrong above the upper bound, on the line marked FAULT.
inline const std::string clamp_source = R"c(
int clamp(int x, int lo, int hi) {
  if (x < lo) return lo;
  if (x > hi)
    return lo;  /* FAULT */
  return x;
}
)c";

/// `unit X WANTED` checks clamp(X, 0, 9). Valid as C and as C++.
inline const std::string unit_main = R"c(
#include <stdlib.h>
int main(int count, char** words) {
  return count == 3 && clamp(atoi(words[1]), 0, 9) != atoi(words[2]);
}
)c";
inline const std::string unit_source = "int clamp(int, int, int);\n" + unit_main;

/// Three tests of ./unit, of which "above" fails.
inline const std::string toml_tests = R"toml(
[[test]]
name = "below"
command = "./unit -1 0"
[[test]]
name = "within"
command = "./unit 4 4"
[[test]]
name = "above"
command = "./unit 12 9"
)toml";
inline const std::string cmake_tests = R"cmake(
enable_testing()
add_test(NAME below COMMAND unit -1 0)
add_test(NAME within COMMAND unit 4 4)
add_test(NAME above COMMAND unit 12 9)
)cmake";
inline const std::string cmake_start = "cmake_minimum_required(VERSION 3.20)\nproject(Clamp C)\n";
inline const std::string cmake_unit = "add_executable(unit clamp.c test_clamp.c)\n";

/// Adds clamp.c and test_clamp.c.
Files with_clamp(Files files, const std::string& folder = "");

/// What build_project made of a project.
struct Built {
  Build build;
  std::string notes;

  Names names() const;
  const TestCommand& test(const std::string& name) const;
  /// Runs a test's command, and returns its exit status.
  int status_of(const std::string& name) const;
};

Project project_of(const Scratch& scratch);
Built build(const Scratch& scratch, const Names& arguments = {});
/// The cause and the remedy. Empty if the build succeeds.
std::string build_error(const Scratch& scratch);

struct Ranked {
  std::set<std::string> files;
  std::string notes;
};

/// Checks that a run blames a file first, lists its line marked FAULT, and lists no line twice.
Ranked expect_fault_found(const Scratch& scratch, const std::string& file,
                          const std::string& command = "culprit run");

}  // namespace culprit::test
