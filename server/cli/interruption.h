// Turns Ctrl-C and requests to end into a stop token.
#pragma once

#include <stop_token>

namespace culprit::cli {

/// If the program has not ended soon after the signal, it is ended for it. That is safe: the store
/// is transactional, and child processes have a supervisor.
std::stop_token stop_on_interruption();

/// What a shell would report for the signal.
int interruption_status();

}  // namespace culprit::cli
