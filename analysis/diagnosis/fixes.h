// Turns the edits that passed the tests into the fixes that users see.
#pragma once

#include <functional>
#include <string>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/program/findings.h"

namespace culprit {

/// Gives each suspect its fixes, and numbers them. `read_source` gives a file as it was tested.
void add_fixes(Diagnosis& diagnosis, const Findings& findings,
               const std::function<std::string(const std::string&)>& read_source);

}  // namespace culprit
