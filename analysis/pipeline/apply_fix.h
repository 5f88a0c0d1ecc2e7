// The one change that Culprit makes to a user's files.
#pragma once

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/runner/project.h"

namespace culprit {

/// Changes only the bytes that the edits name, all at once or not at all. Throws Error if the file
/// is not the text that the fix was made for, or cannot be written.
void apply_fix(const Project& project, const Fix& fix);

}  // namespace culprit
