// Blames lines that never run, such as an array's declaration, where a fix changes them.
#pragma once

#include <functional>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/program/findings.h"

namespace culprit {

/// Gives a file as it was tested.
using ReadSource = std::function<std::string(const std::string& path)>;

/// The line that a change of a definition edits. Absent for any other change.
std::optional<SourceLine> definition_line(const Change& change, const ReadSource& read_source);

/// Makes a suspect of each definition with a verified fix. It takes most of the probability of the
/// line that uses it, which is what the model has weighed.
void add_definitions(Diagnosis& diagnosis, const Findings& findings,
                     const std::vector<SourceLine>& dismissed, const ReadSource& read_source);

}  // namespace culprit
