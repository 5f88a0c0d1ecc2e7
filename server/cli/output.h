// The options with which commands say which diagnosis to show, and how.
#pragma once

#include <string>
#include <vector>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/runner/project.h"
#include "server/cli/command.h"
#include "server/report/text_report.h"

namespace culprit::cli {

/// These decide the ranking, and with it the numbers of the fixes.
struct RankingOptions {
  std::string folder;
  std::string method = "fused";
  std::string model;
  std::vector<std::string> focus;

  /// They point into this object. The first is DIR.
  std::vector<Argument> arguments();
  /// The named project, or else the one around the current folder.
  Project project() const;
  DiagnosisOptions diagnosis_options() const;
  /// Throws Error if a test in focus does not exist.
  void check_focus(const Diagnosis& diagnosis) const;
  report::TextStyle text_style(const Project& project, const std::string& file = "") const;
};

struct OutputOptions {
  RankingOptions ranking;
  std::string format;
  std::string file;
  unsigned top = 0;

  /// They point into this object.
  std::vector<Argument> arguments();
  DiagnosisOptions diagnosis_options() const;
  /// Returns the exit status.
  int show(const Project& project, const Diagnosis& diagnosis, const Monitor& monitor) const;
};

/// The format that was asked for, or else the one that the output file's ending suggests.
std::string chosen_format(const std::string& format, const fs::path& file);

/// Throws Error if the project has had no run.
Diagnosis require_diagnosis(const Project& project, const DiagnosisOptions& options);

[[noreturn]] void throw_no_run(const Project& project);

}  // namespace culprit::cli
