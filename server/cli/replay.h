// Finds the suspicious execution of a line again, so that a debugger can stop there.
#pragma once

#include <cstdint>
#include <optional>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/runner/project.h"
#include "analysis/support/progress.h"

namespace culprit::cli {

struct Replay {
  /// The process in which it happens, without any script that starts it.
  Command command;
  /// The probe fires only after later lines have run. So the runtime stops at its previous firing,
  /// if there is one, and the debugger goes on from there to the line.
  bool probe_is_late = false;
  /// Whether the command's environment has the runtime call __culprit_stop.
  bool waits_for_probe = false;
};

/// Runs the failing test once. Throws Error if it does not do the same again.
Replay find_replay(const Project& project, const Diagnosis& diagnosis, const Suspect& suspect,
                   const Monitor& monitor);

}  // namespace culprit::cli
