// What front ends ask for: a run, or the latest result.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diagnosis/diagnose.h"
#include "analysis/runner/testing.h"

namespace culprit {

struct RunOptions {
  BuildOptions build;
  TestOptions tests;
  DiagnosisOptions diagnosis;
  /// Runs every test, and uses nothing from earlier runs but the build.
  bool no_history = false;
  /// Called with the verdicts as soon as the tests end, before there is a ranking.
  std::function<void(const std::vector<TestCase>&)> on_verdicts;
  /// Seconds for experiments; 0 for none.
  double budget_seconds = 30;
  /// Called with the first ranking if experiments follow, and whenever they have improved it.
  std::function<void(const Diagnosis&)> on_ranking;
};

/// Builds, tests, stores and diagnoses. Throws Error if it cannot, and Cancelled when stopped.
/// Waits for any other run of the project.
Diagnosis run_pipeline(const Project& project, const RunOptions& options, const Monitor& monitor);

/// Goes on checking the latest diagnosis's fixes that are not yet verified, with no time limit,
/// and returns it anew. Waits for any run. Throws Error if the project has changed since.
Diagnosis verify_fixes(const Project& project, const Monitor& monitor);

/// Runs nothing, and is quick for default options. Absent before the first run.
std::optional<Diagnosis> latest_diagnosis(const Project& project,
                                          const DiagnosisOptions& options = {});

/// The graphs and traces behind the latest diagnosis.
struct Knowledge {
  Program program;
  Catalog catalog;
  std::vector<TestResult> results;
  /// As in Evidence. Both are empty after a run without history.
  std::map<std::string, PackedTrace> last_green;
  Program retired;
  Findings findings;
};

/// Null before the first run.
std::unique_ptr<Knowledge> latest_knowledge(const Project& project);

/// The text, as it was tested, of the product and test sources behind the latest diagnosis.
std::map<std::string, std::string> tested_sources(const Project& project);

/// Refers to its first two arguments.
Evidence evidence_of(const Knowledge& knowledge, const std::map<std::string, std::string>& sources,
                     const std::stop_token& stop);

/// Changes whenever any process changes what latest_diagnosis returns. Cheap enough to poll.
std::uint64_t state_revision(const Project& project);

/// Rules a line out of later diagnoses until its text changes. The line is numbered as tested.
void dismiss_line(const Project& project, const SourceLine& line);
void restore_dismissed_lines(const Project& project);

}  // namespace culprit
