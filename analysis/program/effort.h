// How much is to be spent on experiments.
#pragma once

#include <cstdint>

namespace culprit {

struct Effort {
  double seconds = 30;
  /// If not 0, it takes the place of the time, so that the findings repeat. A run counts once, and
  /// long runs and compilations count for as many short runs as they are worth.
  std::uint64_t runs = 0;
  unsigned jobs = 0;  ///< 0 for one per core.
  /// Whether the model orders the changes of a line. If not, all are equally likely.
  bool uses_corrections = true;

  bool is_none() const { return seconds <= 0 && runs == 0; }
};

}  // namespace culprit
