#include "analysis/diagnosis/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/support/text.h"

namespace culprit {

Method parse_method(std::string_view name) {
  const auto* found = std::ranges::find(method_names, name);
  if (found == method_names.end()) {
    throw Error(fmt::format("there is no method '{}'", name),
                fmt::format("Use one of {}.", fmt::join(method_names, ", ")));
  }
  return static_cast<Method>(found - method_names.begin());
}

std::string summary_of(const Suspect& suspect) {
  if (suspect.explanation) return fmt::to_string(fmt::join(suspect.explanation->sentences, " "));
  return fmt::format("This ran in {} and {}.", counted(suspect.failing_tests, "failing test"),
                     counted(suspect.passing_tests, "passing test"));
}

}  // namespace culprit
