// Matches the nodes of a function with those of its earlier version.
#pragma once

#include <optional>
#include <vector>

#include "analysis/program/function.h"

namespace culprit {

struct Revision {
  struct Match {
    std::optional<NodeId> before;  ///< Absent for a new node.
    bool changed = false;          ///< It is new, was edited, or stands next to deleted code.
  };

  std::vector<Match> nodes;
};

/// Compares syntax, so that comments and layout do not count, and the values of macros do.
Revision compare_versions(const Function& before, const Function& now);

}  // namespace culprit
