#include "server/report/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/support/text.h"

namespace culprit::report {
namespace {

constexpr std::size_t most_failures = 3;
constexpr std::size_t most_failed_checks = 100;
constexpr std::size_t most_functions = 3;

}  // namespace

std::string_view to_string(Heat heat) {
  return std::array{"high", "medium", "low"}.at(static_cast<std::size_t>(heat));
}

std::uint32_t rank_of(const Diagnosis& diagnosis, const Suspect& suspect) {
  return &suspect - diagnosis.suspects.data() + 1;
}

Heat heat_of(const Diagnosis& diagnosis, const Suspect& suspect) {
  if (suspect.probability >= 0.25) return Heat::high;
  // However thin the evidence, the best guess must be seen.
  return suspect.probability >= 0.05 || rank_of(diagnosis, suspect) == 1 ? Heat::medium : Heat::low;
}

std::vector<Cause> causes_of(const Diagnosis& diagnosis, std::size_t top) {
  std::vector<Cause> causes(diagnosis.groups.size());
  for (std::size_t i = 0; causes.size() > 1 && i < causes.size(); ++i) {
    causes[i].title =
        fmt::format("Cause {} of {}: {}", i + 1, causes.size(), listed(diagnosis.groups[i], 3));
  }
  for (const Suspect& suspect : diagnosis.suspects) {
    std::vector<const Suspect*>& chosen = causes.at(suspect.group).suspects;
    if (chosen.size() < top) chosen.push_back(&suspect);
  }
  return causes;
}

std::vector<const Suspect*> shown_suspects(const Diagnosis& diagnosis, std::size_t top) {
  std::vector<const Suspect*> all;
  for (const Cause& cause : causes_of(diagnosis, top)) {
    all.insert(all.end(), cause.suspects.begin(), cause.suspects.end());
  }
  return all;
}

std::vector<const TestCase*> shown_failures(const Diagnosis& diagnosis) {
  std::vector<const TestCase*> failures;
  for (const TestCase& test : diagnosis.tests) {
    if (is_failure(test.verdict) && failures.size() < most_failures) failures.push_back(&test);
  }
  return failures;
}

std::map<SourceLine, std::vector<const TestCase*>> failed_checks(const Diagnosis& diagnosis) {
  std::map<SourceLine, std::vector<const TestCase*>> checks;
  for (const TestCase& test : diagnosis.tests) {
    const std::optional<SourceLine>& line = test.failure ? test.failure : test.definition;
    if (line && is_failure(test.verdict) && checks.size() < most_failed_checks) {
      checks[*line].push_back(&test);
    }
  }
  return checks;
}

std::span<const FunctionSummary> likeliest_functions(const Diagnosis& diagnosis) {
  std::span<const FunctionSummary> best = diagnosis.functions;
  best = best.first(std::min(best.size(), most_functions));
  while (!best.empty() && best.back().probability < 0.005) best = best.first(best.size() - 1);
  return best;
}

std::vector<const Fix*> all_fixes(const Diagnosis& diagnosis) {
  std::vector<const Fix*> fixes;
  for (const Suspect& suspect : diagnosis.suspects) {
    for (const Fix& fix : suspect.fixes) fixes.push_back(&fix);
  }
  return fixes;
}

bool awaits_verification(const Diagnosis& diagnosis) {
  return diagnosis.stale_files.empty() &&
         !std::ranges::all_of(all_fixes(diagnosis), &Fix::verified);
}

std::vector<ChainStep> way_to_failure(const Suspect& suspect) {
  if (!suspect.explanation || suspect.explanation->chain.empty()) return {};
  std::vector<ChainStep> steps = suspect.explanation->chain;
  steps.insert(steps.begin() + std::min<std::size_t>(suspect.explanation->origins, steps.size()),
               {suspect.location, "the suspect"});
  return steps;
}

}  // namespace culprit::report
