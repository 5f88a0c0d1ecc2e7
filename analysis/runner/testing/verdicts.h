// Gives each case of an attempt its verdict, and checks that they explain the command's own.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/runner/testing/scene.h"

namespace culprit {

struct FoundCases {
  std::vector<Case> cases;  ///< In the order in which they ran.
  std::set<FunctionId> outside;
  std::vector<std::string> notes;
};

/// Whether the command's verdict can be shared out among cases at all.
bool can_be_divided(const TestCommand& command);

FoundCases find_cases(const TestCommand& command, const Attempt& attempt,
                      const Circumstances& circumstances);

}  // namespace culprit
