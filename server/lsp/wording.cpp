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

std::string behaviour_table(std::vector<Behaviour> behaviours, const Markdown& markdown) {
  std::ranges::stable_partition(behaviours, &Behaviour::suspicious);
  behaviours.resize(std::min(behaviours.size(), table_rows));
  const bool has_context =
      std::ranges::any_of(behaviours, [](const Behaviour& row) { return !row.context.empty(); });

  std::vector<std::vector<std::string>> rows = {{"Here", "Given", "Failing test", "Passing tests"}};
  for (const Behaviour& row : behaviours) {
    std::string expected = times(row.passing_count);
    if (row.passing_count > 0) expected += " (" + percent(row.probability) + ")";
    rows.push_back({markdown.code(row.state), markdown.text(row.context),
                    row.suspicious ? markdown.strong(times(row.failing_count) + " ◀")
                                   : times(row.failing_count),
                    expected});
  }
  if (!has_context) {
    for (std::vector<std::string>& row : rows) row.erase(row.begin() + 1);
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

std::string reach(std::size_t failing, std::size_t passing) {
  return fmt::format("{} failing and {}", failing, counted(passing, "passing test"));
}

std::string values_line(const Suspect& suspect) {
  std::string line;
  if (!suspect.explanation) return line;
  for (const ShownValue& shown : suspect.explanation->values) {
    const std::string value = printable(shown.name + " = " + shown.value);
    if (line.size() + value.size() <= values_line_bytes) line += (line.empty() ? "" : ", ") + value;
  }
  return line;
}

std::string explanation(const Mark& mark, const Markdown& markdown) {
  const Suspect& suspect = mark.suspect;
  std::string text = fmt::format("{} in {}, run by {}", markdown.strong(headline(mark)),
                                 markdown.code(suspect.function),
                                 reach(suspect.failing_tests, suspect.passing_tests));
  if (!suspect.explanation) return text;
  const Explanation& why = *suspect.explanation;
  for (const std::string& sentence : why.sentences) text += "\n\n" + markdown.text(sentence);
  if (!why.behaviours.empty()) text += "\n\n" + behaviour_table(why.behaviours, markdown);
  if (why.execution) {
    text += "\n\nFailing test: " + markdown.code(why.execution->test);
    for (const ShownValue& shown : why.values) {
      text += (&shown == &why.values.front() ? ", with " : ", ") +
              markdown.code(shown.name + " = " + shown.value);
    }
  }
  return text;
}

}  // namespace culprit::lsp
