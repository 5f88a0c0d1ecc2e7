// Runs commands one after another under one supervisor. For a tiny test, starting a supervisor of
// its own would take as long as the test.
#pragma once

#include <memory>

#include "analysis/runner/process.h"

namespace culprit {

/// For one thread at a time.
class Launcher {
 public:
  /// As run_process.
  ProcessResult run(const Command& command, const ProcessOptions& options);

 private:
  class Supervisor;

  std::shared_ptr<Supervisor> idle_;
};

}  // namespace culprit
