// Runs cases through the pipeline, and keeps their evidence.
#pragma once

#include <set>
#include <vector>

#include "analysis/evaluation/kept_evidence.h"
#include "analysis/evaluation/work_folder.h"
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

/// Absent if there is none, or none that this version can read.
std::optional<KeptEvidence> read_evidence(WorkFolder& work, const Bug& bug);

/// Keeps each bug's evidence as soon as it has run. Unless `fresh`, verdicts of fixed
/// programs are taken from earlier calls.
void collect_evidence(const std::vector<const Bug*>& bugs, WorkFolder& work, unsigned jobs,
                      bool fresh, const Monitor& monitor);

}  // namespace culprit::evaluation
