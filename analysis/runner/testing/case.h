// A test case while it is being worked out.
#pragma once

#include <optional>
#include <string>

#include "analysis/runner/test_result.h"
#include "analysis/trace/log_reader.h"

namespace culprit {

struct Case {
  /// What divided it from the others.
  enum class Kind { listener, function, check, process, command };

  Kind kind = Kind::command;
  TestResult result;
  std::string key;      ///< The name by which a Selection selects it; empty if none can.
  std::string program;  ///< The file name of the program that ran it.
  bool left_out = false;
  /// Its packed trace has values that it needs only if it fails.
  bool has_spare_values = false;
  /// It ended its process, so that later cases did not run.
  bool cut_short = false;
  /// For a suite's set-up, patterns for the cases that need it.
  std::vector<std::string> dependants;

  Mark opening;
  std::uint64_t output_begin = 0;
  std::uint64_t output_end = UINT64_MAX;
  std::optional<CulpritOutcome> outcome;  ///< Absent if it did not come to its end.
  std::optional<Mark> failure;
  std::optional<Mark> doubt;
  bool counted_as_skipped = false;

  /// Values are most of a trace, so a large one keeps them only for a failure.
  void set_trace(const Trace& trace, bool may_fail);

  const std::string& name() const { return result.test.name; }
  Verdict verdict() const { return result.test.verdict; }
  bool fails() const { return !left_out && is_failure(verdict()); }
};

}  // namespace culprit
