// A file or a line that the user names, and the project that it is in.
#pragma once

#include <string>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/runner/project.h"

namespace culprit::cli {

struct Target {
  Project project;
  SourceLine line;  ///< Line 0 for a whole file.
};

/// Throws Error if there is no such file.
Target find_file(const fs::path& path);

/// Reads FILE:LINE, or FILE:LINE:COLUMN as compilers print it. A relative FILE is in `folder`.
Target find_line(const std::string& text, const fs::path& folder = ".");

/// The suspect whose statement holds the line. Throws an Error that says why if there is none.
const Suspect& suspect_at(const Diagnosis& diagnosis, const SourceLine& line);

/// The latest diagnosis, in which the suspect at the line has an explanation.
Diagnosis diagnosis_explaining(const Target& target, DiagnosisOptions options);

}  // namespace culprit::cli
