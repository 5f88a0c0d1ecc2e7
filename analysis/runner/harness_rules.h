// What culprit.toml says about judging a test command and dividing it into cases.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analysis/support/codec.h"

namespace culprit {

/// What a case is where no known framework says.
enum class Split { automatic, none, function, check, process, last = process };

struct HarnessRules {
  Split split = Split::automatic;
  /// Name patterns, separated by spaces, of the functions that are test cases.
  std::string test_functions;
  /// Name patterns, separated by spaces, of the functions that run only when a test fails.
  std::string failure_functions;
  /// A regular expression for the output that a failing case causes.
  std::string failure_pattern;
  /// The exit status that means a pass.
  int expected_status = 0;

  CULPRIT_FIELDS(split, test_functions, failure_functions, failure_pattern, expected_status)
};

/// The keys of a [harness] table. A [[test]] table takes them too.
std::span<const std::string_view> harness_keys();

/// Throws Error if the value is not valid for the key.
void set_harness_key(HarnessRules& rules, std::string_view key, const std::string& value);

}  // namespace culprit
