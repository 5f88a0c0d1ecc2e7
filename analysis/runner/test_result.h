// What became of one test case.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/program/source.h"
#include "analysis/runner/process.h"
#include "analysis/trace/trace.h"

namespace culprit {

enum class Verdict { passed, failed, crashed, timeout, skipped, flaky, last = flaky };

std::string_view to_string(Verdict verdict);

inline bool is_failure(Verdict verdict) {
  return verdict == Verdict::failed || verdict == Verdict::crashed || verdict == Verdict::timeout;
}

struct TestCase {
  std::string name;     ///< Unique in the project, and the same on every run.
  std::string command;  ///< The name of the TestCommand that ran it.
  Verdict verdict = Verdict::passed;
  std::string message;
  std::optional<SourceLine> failure;     ///< The first check that failed.
  std::optional<SourceLine> definition;  ///< Where the test is written.
  /// Runs as little else as the harness allows. Failing tests have one.
  std::optional<Command> reproduce;
};

struct TestResult {
  TestCase test;
  /// Absent if the test left no usable trace, which is not the same as reaching nothing.
  std::optional<PackedTrace> trace;
  /// The instrumented programs and libraries that it ran.
  std::vector<std::string> binaries;
};

}  // namespace culprit
