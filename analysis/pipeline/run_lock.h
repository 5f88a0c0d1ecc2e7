// Lets one process or thread at a time change a project's state.
#pragma once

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

 private:
  int descriptor_ = -1;
};

}  // namespace culprit
