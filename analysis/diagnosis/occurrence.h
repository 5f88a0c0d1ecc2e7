// One execution of a suspect in one failing test: its values, and where its operands came from.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diagnosis/ranking.h"

namespace culprit {

struct Origin {
  std::string name;
  std::vector<VertexId> writers;  ///< Several if the test read it more than once, from each.
  bool from_caller = false;
};

struct Occurrence {
  const Failure* failure = nullptr;
  std::size_t visit = 0;  ///< In the failure's trace.
  std::vector<ShownValue> values;
  /// The two sides of a comparison, or what a switch selected on.
  std::vector<std::string> compared;
  std::vector<Origin> origins;
};

/// The first time that the line had its suspicious configuration, in the first test in which it
/// did.
Occurrence find_occurrence(const Inquiry& inquiry, const RankedLine& line);

}  // namespace culprit
