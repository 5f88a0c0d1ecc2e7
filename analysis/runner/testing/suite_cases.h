// The verdicts of the cases that one process ran.
#pragma once

#include "analysis/runner/testing/scene.h"

namespace culprit {

/// Whether the process has a failure to account for.
bool is_suspect(const Scene& scene, const LoggedProcess& process);

/// Gives its cases their verdicts, messages and places. Returns whether they explain a failure.
bool judge_suite(const Scene& scene, LoggedProcess& process);

}  // namespace culprit
