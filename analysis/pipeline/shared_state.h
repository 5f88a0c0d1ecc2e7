// Finds the cases of one command that pass values to each other in global variables, as when the
// first to need a table fills it. One of them cannot run again without the others.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "analysis/program/unit.h"
#include "analysis/runner/test_result.h"

namespace culprit {

using CaseNames = std::set<std::string>;

class SharedState {
 public:
  /// Looks at neither until it must.
  SharedState(const Program& program, const Catalog& catalog)
      : program_(program), catalog_(catalog) {}

  /// For each global that one case writes and another finds already written, those cases. Globals
  /// are matched by name. What set-up writes is in every trace, and does not count.
  std::vector<CaseNames> groups(const std::vector<const TestResult*>& cases,
                                const std::vector<FunctionId>& outside_cases);

 private:
  struct Access {
    std::uint32_t variable = 0;  ///< From 1; 0 if the observation is of no interest.
    bool writes = false;
  };

  void find_accesses();

  const Program& program_;
  const Catalog& catalog_;
  std::vector<Access> accesses_;  ///< By observation.
  bool possible_ = false;
};

/// The names, and all that the groups connect with them.
CaseNames connected(CaseNames names, std::vector<CaseNames> groups);

}  // namespace culprit
