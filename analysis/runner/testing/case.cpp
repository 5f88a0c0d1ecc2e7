#include "analysis/runner/testing/case.h"

namespace culprit {

void Case::set_trace(const Trace& trace, bool may_fail) {
  constexpr std::size_t most_visits_with_values = 20'000;
  const bool is_small = trace.visits.size() <= most_visits_with_values;
  result.trace = pack(trace, is_small || may_fail ? Values::keep : Values::drop);
  has_spare_values = may_fail && !is_small;
}

}  // namespace culprit
