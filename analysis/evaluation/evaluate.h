// Scores ranking methods on a folder of bugs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/evaluation/bug.h"
#include "analysis/evaluation/paper.h"
#include "analysis/evaluation/scoring.h"
#include "analysis/program/effort.h"
#include "analysis/support/files.h"
#include "analysis/support/progress.h"

namespace culprit::evaluation {

/// A method with its options: one row of the results.
struct Ranker {
  std::string name;
  DiagnosisOptions options;
};

/// The methods, of which `fused` does without some kinds of evidence. To ablate is to add `fused`
/// once without each other kind. Throws Error on an unknown name.
std::vector<Ranker> choose_rankers(const std::vector<std::string>& methods,
                                   const std::vector<std::string>& without, bool ablate);

struct EvaluationOptions {
  /// Which cases are built and tested.
  enum class Run { none, missing, missing_and_left_out, all };

  fs::path cases;
  std::vector<std::string> only;
  fs::path work;
  unsigned jobs = 0;
  Run run = Run::missing;
  Effort effort;  ///< For each bug; from counted_effort.
  std::vector<Ranker> rankers;
  bool keep_signals = false;  ///< Those of the first ranker, which must be `fused`.
  bool paper = false;
  /// For the learned methods: a model, or a folder with one for each group. Empty for the default.
  fs::path model;
};

struct Outcome {
  Ranks ranks;
  double exam = 1;  ///< The share of the executable lines that is read to find the fault.
  double first_probability = 0;  ///< What the first suspect is given.
  double seconds = 0;
};

/// What the experiments came to, as the first learned ranker shows it.
struct Repair {
  std::size_t experiments = 0;
  std::size_t experiments_to_first_fix = 0;  ///< 0 if there is none.
  bool verified = false;                     ///< A verified fix makes all tests pass.
  bool on_fault = false;                     ///< The first such fix is on a faulty line.
};

struct BugResult {
  std::string name;
  std::string group;
  std::string left_out;  ///< The reason, if it is. Then the rest is empty.
  std::size_t passing_tests = 0;
  std::size_t failing_tests = 0;
  std::size_t crashing_tests = 0;  ///< Among the failing ones.
  std::size_t executable_lines = 0;
  double run_seconds = 0;
  std::vector<Outcome> outcomes;  ///< One for each ranker.
  std::string signal_rows;
  std::optional<PaperMeasures> paper;
  std::optional<Repair> repair;
};

struct Evaluation {
  std::vector<std::string> rankers;
  std::vector<BugResult> bugs;
};

/// Where a folder of models keeps the one that never saw a group.
fs::path held_out_model(const fs::path& folder, const std::string& group);

struct KeptEvidence;

/// Runs the bugs that the options ask for, and calls `take` with the index and the evidence of each
/// that has some, on several threads.
void visit_evidence(const std::vector<Bug>& bugs, const EvaluationOptions& options,
                    const std::string& stage, const Monitor& monitor,
                    const std::function<void(std::size_t, const KeptEvidence&)>& take);

/// Collects the evidence that is not kept yet, and ranks it. Throws Error on a bad case file.
Evaluation evaluate(const EvaluationOptions& options, const Monitor& monitor);

/// Tab-separated, with a heading and a row for each ranked line of each bug.
std::string signal_table(const Evaluation& evaluation);

}  // namespace culprit::evaluation
