// The options with which `run` and `report` say how to show a diagnosis.
#pragma once

#include <string>
#include <vector>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/runner/project.h"
#include "server/cli/command.h"

namespace culprit::cli {

struct OutputOptions {
  std::string folder = ".";
  std::string format = "text";
  std::string file;
  std::string method = "fused";
  unsigned top = 0;
  std::vector<std::string> focus;

  /// They point into this object.
  std::vector<Argument> arguments();
  DiagnosisOptions diagnosis_options() const;
  /// Returns the exit status.
  int show(const Diagnosis& diagnosis) const;
};

Argument method_argument(std::string& method);

/// Throws Error if the project has had no run.
Diagnosis require_diagnosis(const Project& project, const DiagnosisOptions& options);

[[noreturn]] void throw_no_run(const Project& project);

}  // namespace culprit::cli
