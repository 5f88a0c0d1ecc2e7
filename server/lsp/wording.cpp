#include "server/lsp/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "analysis/support/text.h"

namespace culprit::lsp {
namespace {

constexpr std::size_t table_rows = 8;
constexpr std::size_t values_line_bytes = 80;

std::string times(std::uint64_t count) { return count == 0 ? "never" : fmt::format("{}×", count); }

/// The states' contexts are left out when they tell no row from another.
std::string behaviour_table(const Explanation& why, const Markdown& markdown) {
  std::vector<Behaviour> behaviours = why.behaviours;
  std::ranges::stable_partition(behaviours, &Behaviour::suspicious);
  behaviours.resize(std::min(behaviours.size(), table_rows));
  const bool contexts_differ = std::ranges::any_of(
      behaviours, [&](const Behaviour& row) { return row.context != behaviours.front().context; });

  const std::string failing = why.execution ? why.execution->test : "the failing test";
  // Code comes after the counts, or an editor that hides its backticks would misalign them.
  std::vector<std::vector<std::string>> rows = {
      {"In " + markdown.text(failing), "In passing tests", "Here", "Given"}};
  for (const Behaviour& row : behaviours) {
    std::string expected = times(row.passing_count);
    if (row.passing_count > 0) expected += " (" + percent(row.probability) + ")";
    rows.push_back({times(row.failing_count) + (row.suspicious ? " ◀ suspicious" : ""), expected,
                    markdown.code(row.state), markdown.text(row.context)});
  }
  if (!contexts_differ) {
    for (std::vector<std::string>& row : rows) row.pop_back();
  }
  return markdown.table(std::move(rows));
}

}  // namespace

std::string headline(const Mark& mark) {
  return fmt::format("Suspect {} ({})", mark.rank, percent(mark.suspect.probability));
}

std::string reason(const Suspect& suspect) {
  if (suspect.explanation && !suspect.explanation->sentences.empty()) {
    return printable(suspect.explanation->sentences.front());
  }
  return summary_of(suspect);
}

std::string remark(const Suspect& suspect) {
  if (values_line(suspect).empty()) return reason(suspect);
  const std::vector<Behaviour>& rows = suspect.explanation->behaviours;
  const auto seen = std::ranges::find_if(rows, &Behaviour::suspicious);
  const auto usual = std::ranges::max_element(rows, {}, &Behaviour::passing_count);
  const bool is_new = seen != rows.end() && std::ranges::none_of(rows, [&](const Behaviour& row) {
                        return row.state == seen->state && row.passing_count > 0;
                      });
  if (!is_new || usual->passing_count == 0) return reason(suspect);
  return printable("passing tests had " + usual->state);
}

std::string reach(std::size_t failing, std::size_t passing) {
  return fmt::format("{} failing and {}", failing, counted(passing, "passing test"));
}

std::string values_line(const Suspect& suspect) {
  std::string line;
  if (!suspect.explanation) return line;
  for (const ShownValue& shown : suspect.explanation->values) {
    const std::string value = printable(shown.name + " = " + shown.value);
    if (line.size() + value.size() <= values_line_bytes)
      line += (line.empty() ? "→ " : ", ") + value;
  }
  return line;
}

std::string explanation(const Mark& mark, const Markdown& markdown) {
  const Suspect& suspect = mark.suspect;
  std::string text = fmt::format("{} in {}, run by {}", markdown.strong(headline(mark)),
                                 markdown.code(suspect.function),
                                 reach(suspect.failing_tests, suspect.passing_tests));
  if (!suspect.explanation) return text;
  // Editors cap a hover's height, so the table comes first and the sentences share a paragraph.
  if (!suspect.explanation->behaviours.empty()) {
    text += "\n\n" + behaviour_table(*suspect.explanation, markdown);
  }
  return text + "\n\n" + markdown.text(summary_of(suspect));
}

}  // namespace culprit::lsp
