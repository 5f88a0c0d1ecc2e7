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
  /// How often the probe has fired before it.
  std::uint64_t firings = 0;
  /// The probe fires only after later lines have run, so the debugger must break on the line.
  bool probe_is_late = false;
};

/// Runs the failing test once. Throws Error if it does not do the same again.
Replay find_replay(const Project& project, const Diagnosis& diagnosis, const Suspect& suspect,
                   const Monitor& monitor);

}  // namespace culprit::cli
