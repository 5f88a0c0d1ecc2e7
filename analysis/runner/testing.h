// Runs test commands and divides them into cases, each with a verdict and a trace.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/runner/build.h"
#include "analysis/runner/test_result.h"
#include "analysis/support/progress.h"

namespace culprit {

struct TestOptions {
  /// Per test case. Without it, the project's own limit or a default applies.
  std::optional<double> timeout_seconds;
  unsigned jobs = 0;  ///< 0 for one per core.
  /// Name patterns. If there are any, other tests are left out.
  std::vector<std::string> only;
  /// Name patterns of tests that count as skipped.
  std::vector<std::string> set_aside;
  /// Commands to start first.
  std::set<std::string> known_failing;
  /// Commands that need not run, unless another needs them as a fixture.
  std::set<std::string> settled_commands;
  /// By command, cases that need not run. They do if the harness cannot leave them out. List those
  /// of settled commands too, or two commands may give one name to different cases.
  std::map<std::string, std::set<std::string>> settled_cases;
  /// Cases that failed last time. Any other that fails without the settled ones before it is
  /// tried again with them.
  std::set<std::string> known_failing_cases;
  /// By case, the work_of its last passing trace, if the test's own code is as it was then. It lets
  /// a hang be told early. May be null, and is called from any thread.
  std::function<std::optional<std::uint64_t>(const std::string&)> usual_work;
};

/// Of a test that counts as skipped because a pattern says so.
inline constexpr const char* set_aside_message = "Set aside.";

struct TestRun {
  std::vector<TestResult> results;  ///< Sorted by name.
  std::vector<std::string> notes;   ///< What the user should know, such as a damaged trace.
  /// By command, the functions that ran outside its cases, as main and suite set-up do.
  std::map<std::string, std::set<FunctionId>> outside_cases;
  /// The commands whose settled cases were left out.
  std::set<std::string> narrowed;
};

TestRun run_tests(const Project& project, const Build& build, const TestOptions& options,
                  Catalog& catalog, const Monitor& monitor);

/// Runs a command of the user's in place, once, with its output passed through.
/// `exit_status` receives what a shell would report.
TestRun record_tests(const Project& project, const TestCommand& command, Catalog& catalog,
                     const Monitor& monitor, int& exit_status);

}  // namespace culprit
