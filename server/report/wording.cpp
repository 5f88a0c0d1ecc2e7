#include "server/report/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/support/byte_order_mark.h"
#include "analysis/support/scanning.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"
#include "protocol/text.h"
#include "server/report/outline.h"

namespace culprit::report {
namespace {

constexpr std::size_t most_message_lines = 6;
constexpr std::size_t most_behaviours = 8;

std::vector<std::string> names_with(const Diagnosis& diagnosis, const auto& wanted) {
  std::vector<std::string> names;
  for (const TestCase& test : diagnosis.tests) {
    if (wanted(test.verdict)) names.push_back(test.name);
  }
  return names;
}

std::size_t count_of(const Diagnosis& diagnosis, Verdict verdict) {
  return std::ranges::count(diagnosis.tests, verdict, &TestCase::verdict);
}

std::size_t failing_count(const Diagnosis& diagnosis) {
  return std::ranges::count_if(diagnosis.tests, is_failure, &TestCase::verdict);
}

std::string times(std::uint64_t count) { return count == 0 ? "never" : fmt::format("{}×", count); }

}  // namespace

std::string place(const std::string& file, std::uint32_t line) {
  return fmt::format("{}:{}", file, line);
}

std::vector<std::string> failing_names(const Diagnosis& diagnosis) {
  return names_with(diagnosis, is_failure);
}

std::string verdicts(const Diagnosis& diagnosis) {
  if (const std::size_t failing = failing_count(diagnosis); failing > 0) {
    const std::size_t ran = diagnosis.tests.size() - count_of(diagnosis, Verdict::skipped);
    return fmt::format("{} of {} fail{}", failing, counted(ran, "test"), failing == 1 ? "s" : "");
  }
  const std::size_t passed = count_of(diagnosis, Verdict::passed);
  return fmt::format("{} pass{}", counted(passed, "test"), passed == 1 ? "es" : "");
}

std::vector<std::string> warnings(const Diagnosis& diagnosis) {
  std::vector<std::string> said;
  if (!diagnosis.stale_files.empty()) {
    said.push_back(fmt::format("Out of date: {} changed after these tests ran. Run `culprit run`.",
                               listed(diagnosis.stale_files, 3)));
  }
  const auto flaky = names_with(diagnosis, [](Verdict any) { return any == Verdict::flaky; });
  if (!flaky.empty()) said.push_back("Flaky, and left out of the evidence: " + listed(flaky, 5));
  return said;
}

std::vector<std::string> remarks(const Diagnosis& diagnosis) {
  std::vector<std::string> said;
  std::vector<std::string> likeliest;
  for (const FunctionSummary& function : likeliest_functions(diagnosis)) {
    likeliest.push_back(fmt::format("{} ({})", function.name, percent(function.probability)));
  }
  if (!likeliest.empty()) {
    said.push_back(fmt::format("Likeliest functions: {}", fmt::join(likeliest, ", ")));
  }
  const std::size_t fixes = all_fixes(diagnosis).size();
  const std::string tried = "Culprit tried " + counted(diagnosis.experiments, "small change");
  if (fixes > 0) {
    said.push_back(
        fmt::format("{} and offers {} fix{}. {}", tried, fixes, fixes == 1 ? "" : "es", not_proof));
  } else if (diagnosis.experiments > 0) {
    said.push_back(tried + " and found no fix.");
  }
  said.insert(said.end(), diagnosis.notes.begin(), diagnosis.notes.end());
  return said;
}

std::string_view outcome(const TestCase& test) {
  return test.verdict == Verdict::timeout ? "timed out" : to_string(test.verdict);
}

std::vector<std::string> message_lines(const TestCase& test) {
  std::vector<std::string> lines = split(test.message, "\r\n");
  if (lines.size() > most_message_lines) {
    lines.resize(most_message_lines);
    lines.emplace_back("...");
  }
  for (std::string& line : lines) line = shortened(line);
  return lines;
}

std::vector<std::string> check_lines(const std::vector<const TestCase*>& tests) {
  const TestCase& test = *tests.front();
  const std::string others = tests.size() > 1 ? fmt::format(" and {} more", tests.size() - 1) : "";
  const std::string start = fmt::format("{}{} {}", test.name, others, outcome(test));
  std::vector<std::string> lines = message_lines(test);
  if (lines.empty()) return {start};
  lines.front().insert(0, start + ": ");
  return lines;
}

std::string reach(std::size_t failing, std::size_t passing) {
  return fmt::format("{} failing and {}", failing, counted(passing, "passing test"));
}

std::string headline(const Diagnosis& diagnosis, const Suspect& suspect) {
  return fmt::format("Suspect {} ({})", rank_of(diagnosis, suspect), percent(suspect.probability));
}

std::string evidence(const Suspect& suspect) {
  if (suspect.evidence.empty()) return "";
  return fmt::format("Evidence, as factors of its odds: {}.", evidence_summary(suspect));
}

std::vector<std::string> sentences(const Suspect& suspect) {
  std::vector<std::string> said = {summary_of(suspect)};
  if (suspect.explanation && !suspect.explanation->sentences.empty())
    said = suspect.explanation->sentences;
  if (!suspect.evidence.empty()) said.push_back(evidence(suspect));
  return said;
}

std::string paragraph(const Suspect& suspect) {
  return fmt::to_string(fmt::join(sentences(suspect), " "));
}

std::vector<std::vector<std::string>> behaviour_table(const Explanation& explanation) {
  std::vector<Behaviour> behaviours = explanation.behaviours;
  std::ranges::stable_partition(behaviours, &Behaviour::suspicious);
  behaviours.resize(std::min(behaviours.size(), most_behaviours));
  const bool contexts_differ = std::ranges::any_of(
      behaviours, [&](const Behaviour& row) { return row.context != behaviours.front().context; });
  const std::string test = explanation.execution ? explanation.execution->test : "the failing test";
  // Code comes after the counts, or an editor that hides its backticks would misalign them.
  std::vector<std::vector<std::string>> rows = {
      {"In " + test, "In passing tests", "Here", "Given"}};
  for (const Behaviour& row : behaviours) {
    std::string expected = times(row.passing_count);
    if (row.passing_count > 0) expected += " (" + percent(row.probability) + ")";
    rows.push_back({times(row.failing_count) + (row.suspicious ? " ◀ suspicious" : ""), expected,
                    row.state, row.context});
  }
  if (!contexts_differ) {
    for (std::vector<std::string>& row : rows) row.pop_back();
  }
  return rows;
}

std::string standing(const Diagnosis& diagnosis, const Fix& fix) {
  if (!fix.verified) return "not yet verified";
  const std::size_t failing = failing_count(diagnosis);
  if (!fix.still_failing.empty()) {
    return fmt::format("mends {} of {} failing tests and breaks none",
                       failing - fix.still_failing.size(), failing);
  }
  const std::size_t tests = failing + count_of(diagnosis, Verdict::passed);
  if (tests <= 2) return tests == 2 ? "passes both tests" : "passes the only test";
  return fmt::format("passes all {} tests", tests);
}

std::string fix_title(const Diagnosis& diagnosis, const Fix& fix) {
  return fmt::format("Fix, {}: {}", standing(diagnosis, fix), shortened(fix.summary));
}

std::vector<std::string> diff_lines(const Fix& fix) {
  std::vector<std::string> lines;
  for (const std::string& line : split(fix.diff, "\n")) {
    const bool is_in_hunk = !lines.empty() || line.starts_with("@@");
    if (is_in_hunk && line.front() != '\\')
      lines.push_back(line.front() + source_line(line.substr(1)));
  }
  return lines;
}

std::string source_line(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  return replace_all(without_byte_order_mark(line), "\t", "    ");
}

std::string shortened(std::string_view text, std::size_t most_bytes) {
  return cut_short(text, most_bytes);
}

std::string printable_utf8(std::string_view text) {
  using nlohmann::json;
  std::string shown = printable(text);
  if (protocol::is_utf8(shown)) return shown;
  return json::parse(json(shown).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace culprit::report
