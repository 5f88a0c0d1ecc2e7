// Runs failures again, to find those that are flaky and those that Culprit's own order caused.
#pragma once

#include <map>
#include <set>

#include "analysis/runner/testing/command_runner.h"
#include "analysis/support/progress.h"

namespace culprit {

struct FirstRun {
  /// By the command's index.
  std::map<std::size_t, CommandRun> commands;
  /// Those that ran beside others or out of order.
  std::set<std::size_t> disturbed;
  /// Those with a new failure that a case left out might have prevented.
  std::set<std::size_t> incomplete;
  Selection plan;  ///< What applies to every run.
  double seconds = 0;
};

/// Corrects the verdicts in `first`, and returns notes.
std::vector<std::string> rerun_failures(const std::vector<TestCommand>& commands, FirstRun& first,
                                        CommandRunner& runner, const Monitor& monitor);

}  // namespace culprit
