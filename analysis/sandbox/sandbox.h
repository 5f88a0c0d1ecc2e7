// Runs changed programs where they can do no harm.
//
// A sandbox has its own file system, network and processes. It sees the system's folders and a few
// others read-only, and the project through an overlay that is emptied after each job.
#pragma once

#include <sys/types.h>

#include <stop_token>
#include <vector>

#include "analysis/sandbox/messages.h"
#include "analysis/support/descriptor.h"

namespace culprit {

struct SandboxPlan {
  fs::path project;
  fs::path layers;          ///< Holds the folders that jobs name.
  fs::path runtime_folder;  ///< Where the programs look for Culprit's runtime.
  /// Files and folders outside the system's that the tests need. Those that are missing are
  /// ignored.
  std::vector<fs::path> readable;
  sandbox::Limits limits;
};

/// This machine does not allow one.
class NoSandbox : public Error {
  using Error::Error;
};

/// For one thread at a time. All that runs in it ends when it does, or when Culprit is killed.
class Sandbox {
 public:
  /// Throws NoSandbox.
  explicit Sandbox(SandboxPlan plan);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  /// Throws Cancelled when stopped.
  sandbox::Report run(const sandbox::Job& job, const std::stop_token& stop = {});

 private:
  void start();
  void end();

  SandboxPlan plan_;
  Descriptor socket_;
  pid_t process_ = 0;
};

/// One per core, as far as each can have a fair amount of memory.
unsigned usual_sandbox_count();

/// Such that so many sandboxes together take no more than half of this machine's memory.
sandbox::Limits limits_for(unsigned sandboxes);

/// The folder of the runtime for experiments.
fs::path trial_runtime_folder();

}  // namespace culprit
