// A small C project with one bug to switch on, and ways to look at what Culprit makes of it.
#pragma once

#include <map>
#include <set>
#include <string>

#include "analysis/runner/project.h"
#include "tests/support/scratch.h"

namespace culprit::test {

using Names = std::set<std::string>;

/// Its tests are `clamp low`, `clamp mid`, `clamp high`, `sum` and `weight`. Each one that runs
/// adds its name to the file $RAN. While the file $HOLD exists, `sum` makes $HOLD.reached and
/// hangs.
class Calc : public Scratch {
 public:
  Calc();

  /// Makes `clamp high` fail.
  void break_clamp() const;
  /// Runs `culprit run` with the options, and returns the tests that were really run.
  Names run(int expected_status, const std::string& options = "") const;
  /// Runs a script with $RAN and $HOLD set, and expects its status.
  Output expect(int status, const std::string& script) const;
  /// What `culprit report --format json` prints.
  std::string report() const;
  /// The project with its state, for calling the pipeline directly.
  Project project() const;
};

/// By test name, from a JSON report.
std::map<std::string, std::string> verdicts(const std::string& report);

/// A JSON report laid out for comparison, without the fields that say how tests were started.
std::string without_commands(const std::string& report);

}  // namespace culprit::test
