// What experiments have found out about one state of a project.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/program/change.h"

namespace culprit {

/// How the changes of one sort at one line affected the failing tests. Each counts once.
struct Effects {
  std::uint32_t tried = 0;
  std::uint32_t inert = 0;     ///< The test failed just as before.
  std::uint32_t fatal = 0;     ///< It crashed or hung, which it had not done.
  std::uint32_t improved = 0;  ///< It failed later, or fewer of its checks did.
  std::uint32_t cured = 0;
  std::uint32_t switched_off = 0;  ///< It passed, but could no longer fail.

  CULPRIT_FIELDS(tried, inert, fatal, improved, cured, switched_off)
};

struct LineTrials {
  SourceLine line;
  Effects edits;
  Effects forced;  ///< The kinds that only locate.

  CULPRIT_FIELDS(line, edits, forced)
};

/// A change under which some failing test passed.
struct Cure {
  /// How far an edit has come as a fix.
  enum class Standing { no_fix, unverified, verified, last = verified };

  Change change;
  std::vector<std::string> cured;  ///< Names of failing tests.
  std::uint32_t failing_tried = 0;
  std::uint32_t passing_tried = 0;
  std::uint32_t passing_broken = 0;
  /// For the kinds that only locate, in the first of the cured tests: which of the place's
  /// executions were changed, from 1, and how many there had been.
  std::uint32_t first_execution = 0;
  std::uint32_t last_execution = 0;
  std::uint32_t executions = 0;
  Standing standing = Standing::no_fix;

  CULPRIT_FIELDS(change, cured, failing_tried, passing_tried, passing_broken, first_execution,
                 last_execution, executions, standing)
};

struct Findings {
  std::vector<LineTrials> lines;
  /// The best few of each line.
  std::vector<Cure> cures;
  std::vector<std::string> notes;  ///< Such as why there were no experiments.
  std::uint32_t experiments = 0;
  std::uint32_t experiments_to_first_fix = 0;  ///< 0 if there is none.
  std::uint32_t milliseconds = 0;
  /// More time would have brought no more experiments.
  bool finished = false;
  std::vector<std::string> focus;  ///< The failing tests to which they were limited, if they were.

  CULPRIT_FIELDS(lines, cures, notes, experiments, experiments_to_first_fix, milliseconds, finished,
                 focus)
};

}  // namespace culprit
