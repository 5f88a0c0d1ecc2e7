// One entry of the project's own test runner. It may hold many test cases.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/runner/harness_rules.h"
#include "analysis/runner/process.h"

namespace culprit {

struct TestCommand {
  std::string name;
  Command command;
  std::optional<double> timeout_seconds;
  bool disabled = false;
  bool will_fail = false;
  std::optional<int> skip_status;
  /// Regular expressions over the output, as CTest's properties define them.
  std::vector<std::string> pass_patterns;
  std::vector<std::string> fail_patterns;
  std::vector<std::string> skip_patterns;
  /// A file that standard output must equal.
  std::optional<fs::path> expected_output;
  bool serial = false;
  std::vector<std::string> resource_locks;
  std::vector<std::string> depends;
  std::vector<std::string> fixtures_setup;
  std::vector<std::string> fixtures_required;
  std::vector<std::string> fixtures_cleanup;
  HarnessRules harness;
};

}  // namespace culprit
