// The verdict that the project's own runner would give a command as a whole.
#pragma once

#include <string>

#include "analysis/runner/test_result.h"
#include "analysis/runner/testing/attempt.h"

namespace culprit {

struct CommandVerdict {
  Verdict verdict = Verdict::passed;
  std::string reason;  ///< For a failure.
};

/// If cases were left out, the output is not held against what the command should print.
CommandVerdict judge_command(const TestCommand& command, const Attempt& attempt, bool is_partial);

/// The same for a command that did not hang. `output` is all of it.
CommandVerdict judge_ending(const TestCommand& command, const ProcessResult& result,
                            std::string_view output, bool is_partial);

std::string describe_hang(const Hang& hang);

}  // namespace culprit
