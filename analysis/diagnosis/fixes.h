// Turns the edits that passed the tests into the fixes that users see.
#pragma once

#include "analysis/diagnosis/definitions.h"

namespace culprit {

/// Gives each suspect its fixes, and numbers them.
void add_fixes(Diagnosis& diagnosis, const Findings& findings, const ReadSource& read_source);

}  // namespace culprit
