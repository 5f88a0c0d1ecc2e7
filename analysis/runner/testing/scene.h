// All that one attempt left behind, and the ways of looking at it that every kind of case needs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/runner/testing/attempt.h"
#include "analysis/runner/testing/command_verdict.h"
#include "analysis/runner/testing/pattern.h"
#include "analysis/runner/testing/process_log.h"
#include "analysis/runner/testing/test_output.h"

namespace culprit {

struct Circumstances {
  const SourcePaths& paths;
  Catalog& catalog;
  /// The project has no other command, so that without a split no test would pass.
  bool is_only_command = false;
  /// The command is the user's own, whose status need not be its tests'.
  bool is_recording = false;
  std::stop_token stop;
};

struct Scene : Circumstances {
  const TestCommand& command;
  const Attempt& attempt;
  CommandVerdict whole;
  std::vector<LoggedProcess> processes;
  std::optional<Pattern> failure_pattern;

  bool failed() const { return is_failure(whole.verdict); }

  /// Where the next process starts. `process` is one of `processes`.
  std::uint64_t output_end(const LoggedProcess& process) const;
  std::string_view output_of(const Case& each) const;
  bool output_says_failure(const Case& each) const;

  /// `ran_to_the_end` also finds a hang for which the whole command was stopped.
  const Hang* hang_of(std::uint32_t pid, bool ran_to_the_end) const;
  std::string how_it_ended(const LoggedProcess& process) const;

  /// Adds to the message, and takes the failure's place from it if that is not yet known.
  void add_output(TestCase& test, std::string_view text) const;

  /// The whole command where the process alone would lack its input, or is all there is.
  Command reproduce(const LoggedProcess& process, const std::string& selector) const;

  /// One passing case for the processes together.
  Case join(std::span<const LoggedProcess> some, const std::string& name) const;
  /// Makes a case that is one whole process fail as that process did.
  void fail(Case& whole_process, const LoggedProcess& process) const;
};

}  // namespace culprit
