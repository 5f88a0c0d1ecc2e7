#include "analysis/runner/test_result.h"

#include <array>

namespace culprit {

std::string_view to_string(Verdict verdict) {
  constexpr std::array<std::string_view, 6> names = {"passed",  "failed",  "crashed",
                                                     "timeout", "skipped", "flaky"};
  return names.at(static_cast<std::size_t>(verdict));
}

}  // namespace culprit
