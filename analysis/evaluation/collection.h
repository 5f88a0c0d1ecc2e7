// Runs cases through the pipeline, and keeps their evidence.
#pragma once

#include <set>
#include <vector>

#include "analysis/evaluation/kept_evidence.h"
#include "analysis/evaluation/work_folder.h"
#include "analysis/program/effort.h"
#include "analysis/runner/test_result.h"
#include "analysis/support/progress.h"

namespace culprit::evaluation {

/// The tests that count, from the verdicts on the fixed program.
struct SoundTests {
  std::vector<std::string> passed;             ///< Sorted, as are the others.
  std::vector<std::string> others;             ///< Failed, skipped or flaky.
  std::vector<std::string> troubled_commands;  ///< Those with a test that failed or was flaky.
  std::vector<std::string> commands;

  static SoundTests from(const std::vector<TestCase>& fixed);

  /// A fault can give a test a new name, as when a program dies before its first case. Such a test
  /// counts if all of its command passed.
  bool counts(const TestCase& test) const;

  CULPRIT_FIELDS(passed, others, troubled_commands, commands)
};

/// As much as two cores do in so many seconds, but as a count, so that figures repeat.
Effort counted_effort(double seconds, bool uses_corrections = true);

/// Absent if there is none, none that this version can read, or none with the experiments that are
/// wanted. Without `wanted`, it has those that were kept, if any.
std::optional<KeptEvidence> read_evidence(WorkFolder& work, const Bug& bug,
                                          const std::optional<Effort>& wanted = {});

struct CollectionOptions {
  unsigned jobs = 0;
  bool fresh = false;
  Effort effort;
  /// The model that orders a bug's experiments; empty for the default.
  std::function<fs::path(const Bug&)> model_for = [](const Bug&) { return fs::path(); };
};

/// Keeps each bug's evidence as soon as it has run. Unless `fresh`, verdicts of fixed
/// programs are taken from earlier calls.
void collect_evidence(const std::vector<const Bug*>& bugs, WorkFolder& work,
                      const CollectionOptions& options, const Monitor& monitor);

}  // namespace culprit::evaluation
