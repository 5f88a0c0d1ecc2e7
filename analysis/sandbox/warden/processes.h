// Starts, watches and ends the processes of a sandbox.
#pragma once

#include <sys/types.h>

#include <optional>
#include <set>

#include "analysis/sandbox/messages.h"
#include "analysis/support/descriptor.h"

namespace culprit::sandbox {

struct Streams {
  int output = -1;
  bool drops_errors = false;
  int fork_socket = -1;
};

/// The process has no privilege, and is bound by the limits. It exits with 127 if it cannot start.
pid_t start_process(const Call& call, const Streams& streams, const Limits& limits);

/// The id that the latest new process or thread got.
pid_t newest_process();

/// Ends all but the warden and those that are spared. Returns whether there were any.
bool end_processes(const std::set<pid_t>& spared);
void end_all_processes();

/// Holds one job to its limits. Processes that only wait to fork do not count.
class Watch {
 public:
  Watch(const Limits& limits, std::uint32_t milliseconds, const std::set<pid_t>& idle,
        const CulpritProgress& progress)
      : limits_(limits), allowed_(milliseconds), idle_(idle), progress_(progress) {}

  /// Waits until the descriptor can be read, or else returns which limit was passed. Leaves the
  /// sandbox if Culprit has gone.
  std::optional<Report::End> wait_for(int descriptor);

  std::uint32_t milliseconds() const { return asleep_ + computing_; }

 private:
  std::optional<Report::End> inspect();

  const Limits& limits_;
  std::uint32_t allowed_;
  const std::set<pid_t>& idle_;
  const CulpritProgress& progress_;
  std::uint32_t asleep_ = 0;
  std::uint32_t computing_ = 0;
  std::uint32_t ticks_without_fuel_ = 0;
};

}  // namespace culprit::sandbox
