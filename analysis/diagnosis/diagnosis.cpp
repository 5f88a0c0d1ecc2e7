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

std::string shown_source(std::string_view line) {
  constexpr std::size_t longest = 400;
  return std::string(trimmed(line).substr(0, longest));
}

std::string summary_of(const Suspect& suspect) {
  if (suspect.explanation) return fmt::to_string(fmt::join(suspect.explanation->sentences, " "));
  return fmt::format("This ran in {} and {}.", counted(suspect.failing_tests, "failing test"),
                     counted(suspect.passing_tests, "passing test"));
}

std::string evidence_summary(const Suspect& suspect) {
  std::vector<std::string> parts;
  parts.reserve(suspect.evidence.size());
  for (const auto& [kind, label, factor] : suspect.evidence) {
    parts.push_back(factor < 10 ? fmt::format("{} x{:.2g}", label, factor)
                                : fmt::format("{} x{:.0f}", label, factor));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace culprit
