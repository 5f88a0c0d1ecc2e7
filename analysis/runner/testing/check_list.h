// Makes a case of each check in a program that is one long list of them.
#pragma once

#include <vector>

#include "analysis/runner/testing/case.h"

namespace culprit {

struct Check {
  Trace trace;              ///< Since the check before.
  std::optional<Mark> end;  ///< Absent for what follows the last check.
  std::optional<Mark> failure;
  std::optional<Mark> doubt;
};

/// Checks often look at an object that was made before an earlier check. So each case also gets
/// the earlier stretches that wrote what it read.
std::vector<Case> cases_of_checks(const std::vector<Check>& checks, const ProcessInfo& process,
                                  const Catalog& catalog, bool may_fail);

}  // namespace culprit
