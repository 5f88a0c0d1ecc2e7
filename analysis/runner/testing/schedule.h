// Runs commands side by side as far as their locks, dependencies and fixtures allow.
#pragma once

#include <functional>
#include <set>
#include <stop_token>
#include <vector>

#include "analysis/runner/test_command.h"

namespace culprit {

struct Schedule {
  /// Indices of commands, in the order in which to start them. Their fixtures are added.
  std::vector<std::size_t> order;
  unsigned jobs = 1;
  /// Runs a command and says whether it passed. May be called on several threads at once.
  std::function<bool(std::size_t, const std::stop_token&)> run;
  /// Called instead for a command whose fixture could not be set up.
  std::function<void(std::size_t)> skip = [](std::size_t) {};
};

/// Returns the commands that did not run as a serial runner would have run them: those that ran
/// beside another, or before one that comes earlier in the list. Rethrows the first exception.
std::set<std::size_t> run_schedule(const std::vector<TestCommand>& commands,
                                   const Schedule& schedule, const std::stop_token& stop);

}  // namespace culprit
