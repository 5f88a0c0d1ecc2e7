// Gives each case of an attempt its verdict, and checks that they explain the command's own.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/runner/testing/attempt.h"
#include "analysis/runner/testing/case.h"
#include "analysis/runner/testing/test_output.h"

namespace culprit {

struct Findings {
  std::vector<Case> cases;  ///< In the order in which they ran.
  std::set<FunctionId> outside;
  std::vector<std::string> notes;
};

struct Circumstances {
  const SourcePaths& paths;
  Catalog& catalog;
  /// The project has no other command, so that without a split no test would pass.
  bool is_only_command = false;
  /// The command is the user's own, whose status need not be its tests'.
  bool is_recording = false;
  std::stop_token stop;
};

/// Whether the command's verdict can be shared out among cases at all.
bool can_be_divided(const TestCommand& command);

Findings find_cases(const TestCommand& command, const Attempt& attempt,
                    const Circumstances& circumstances);

}  // namespace culprit
