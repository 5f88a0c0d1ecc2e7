// A tiny library with one function for each way of going wrong, and what Culprit makes of its
// tests.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "analysis/program/unit.h"
#include "analysis/runner/testing.h"
#include "tests/support/scratch.h"

namespace culprit::test {

using Files = std::map<std::string, std::string>;
using Verdicts = std::map<std::string, std::string>;

/// Adds src/lib.c and src/lib.h, which are valid as C and as C++. Its functions are:
/// clamp (wrong above the bound, at FAULT), crash (at CRASH), spin (at SPIN), depth, twice, thrice
/// and a counter that set_level changes and get_level reads.
Files with_library(Files files);

/// A culprit.toml that builds ./unit from the library and tests/unit.c, and then `rest`.
std::string c_config(const std::string& rest = "[[test]]\nname = 'unit'\ncommand = './unit'\n",
                     const std::string& flags = "");

/// One [[test]] that runs ./unit with its name as the argument.
std::string test_entry(const std::string& name, const std::string& rest = "");

struct ReportedTest {
  std::string verdict;
  std::string message;
  std::string failure;     ///< "file:line"
  std::string definition;  ///< "file:line"
  std::string reproduce;   ///< For sh.
};

/// What `culprit run --format json` said.
struct Report {
  int status = 0;
  std::string errors;
  std::map<std::string, ReportedTest> tests;
  std::vector<std::string> suspects;  ///< "file:line"

  Verdicts verdicts() const;
};

Report run_culprit(const Scratch& scratch, const std::string& options = "",
                   const std::string& command = "culprit run");

/// "file:line" of the first line that holds the marker.
std::string place_of(const Scratch& scratch, const std::string& file, const std::string& marker);

/// Calls the runner itself, so that traces can be looked at.
class Bench {
 public:
  explicit Bench(const Scratch& scratch);

  TestRun run(const TestOptions& options = {}, const Monitor& monitor = {});
  TestRun record(const std::map<std::string, std::string>& environment);

  Trace trace(const TestRun& run, const std::string& name) const;
  /// The names of the functions in a case's trace.
  std::set<std::string> reached(const TestRun& run, const std::string& name) const;
  /// "file:line" of the last probe that fired.
  std::string last_place(const TestRun& run, const std::string& name) const;

  Project project;
  Build build;
  Catalog catalog;
  Program program;
};

Verdicts verdicts_of(const TestRun& run);
const TestResult& result_of(const TestRun& run, const std::string& name);

}  // namespace culprit::test
