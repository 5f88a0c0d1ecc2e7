#include "analysis/runner/harness_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/runner/testing/pattern.h"

namespace culprit {
namespace {

constexpr std::array<std::string_view, 4> keys = {"split", "test_functions", "failure_functions",
                                                  "failure_pattern"};
constexpr std::array<std::string_view, 5> splits = {"auto", "none", "function", "check", "process"};

Split parse_split(const std::string& value) {
  const auto* found = std::ranges::find(splits, value);
  if (found == splits.end()) {
    throw Error(fmt::format("split cannot be '{}'", value),
                fmt::format("Use one of: {}.", fmt::join(splits, ", ")));
  }
  return static_cast<Split>(found - splits.begin());
}

}  // namespace

std::span<const std::string_view> harness_keys() { return keys; }

void set_harness_key(HarnessRules& rules, std::string_view key, const std::string& value) {
  if (key == "split") {
    rules.split = parse_split(value);
  } else if (key == "test_functions") {
    rules.test_functions = value;
  } else if (key == "failure_functions") {
    rules.failure_functions = value;
  } else if (key == "failure_pattern") {
    const Pattern checked(value);
    rules.failure_pattern = value;
  } else {
    throw Error(fmt::format("'{}' is not a harness key", key));
  }
}

}  // namespace culprit
