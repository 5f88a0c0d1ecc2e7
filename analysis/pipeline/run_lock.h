// Lets one process or thread at a time change a project's state.
#pragma once

#include <cstdint>

#include "analysis/runner/project.h"
#include "analysis/support/progress.h"

namespace culprit {

/// Ends with its process, however that ends.
class RunLock {
 public:
  /// Makes the state folder. Says so if it has to wait, and throws Cancelled when stopped.
  RunLock(const Project& project, const Monitor& monitor);
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;
  ~RunLock();

  /// Changes whenever a run starts to wait, so that a holder with no urgent work can make way.
  static std::uint64_t waiting_stamp(const Project& project);

 private:
  int descriptor_ = -1;
};

}  // namespace culprit
