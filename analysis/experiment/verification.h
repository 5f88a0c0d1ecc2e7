// Compiles the very text of a fix, and runs on it every test that it could affect.
#pragma once

#include "analysis/experiment/laboratory.h"

namespace culprit::experiment {

/// Both are in the Budget's milliseconds.
double cost_of_compiling(Laboratory& lab, const Change& change);
double cost_of_verifying(Laboratory& lab, const Change& change);

/// Enters the outcome in the ledger, and returns whether the fix is verified. It compiles on so
/// many threads.
bool verify(Laboratory& lab, const Worker& worker, Ledger::Entry fix, unsigned jobs);

}  // namespace culprit::experiment
