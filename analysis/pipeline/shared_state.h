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

class SharedState {
 public:
  SharedState(const Program& program, const Catalog& catalog);

  /// The names of the cases that write a global which another finds already written, and of those
  /// others. Globals are matched by name.
  std::set<std::string> entangled(const std::vector<const TestResult*>& cases) const;

 private:
  struct Access {
    std::uint32_t variable = 0;  ///< From 1; 0 if the observation is of no interest.
    bool writes = false;
  };

  std::vector<Access> accesses_;  ///< By observation.
  bool possible_ = false;
};

}  // namespace culprit
