#include "server/lsp/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "analysis/ppdg/phrases.h"
#include "analysis/support/text.h"
#include "server/report/wording.h"

namespace culprit::lsp {
namespace {

constexpr std::size_t values_line_bytes = 80;

std::string behaviour_table(const Explanation& why, const report::Markdown& markdown) {
  std::vector<std::vector<std::string>> rows = report::behaviour_table(why);
  for (std::vector<std::string>& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const bool is_code = &row != rows.data() && column == report::code_column;
      row[column] = is_code ? markdown.code(row[column]) : markdown.text(row[column]);
    }
  }
  return markdown.table(std::move(rows));
}

std::string fix_paragraph(const View& view, const Mark& mark, const report::Markdown& markdown) {
  const Fix& fix = mark.suspect.fixes.front();
  const char* aside = std::ranges::count(view.fixes(mark), &fix) > 0 ? "passing is not proof"
                      : mark.file.fixes.contains(&fix) ? "for the file as it was tested"
                                                       : "apply it with culprit fix";
  return fmt::format("{} {} ({})",
                     markdown.strong("Fix, " + report::standing(mark.diagnosis, fix) + ":"),
                     markdown.code(report::shortened(fix.summary)), aside);
}

}  // namespace

std::string headline(const Mark& mark) { return report::headline(mark.diagnosis, mark.suspect); }

std::string reason(const Suspect& suspect) { return printable(report::sentences(suspect).front()); }

std::string remark(const Suspect& suspect) {
  if (values_line(suspect).empty()) return reason(suspect);
  const std::vector<Behaviour>& rows = suspect.explanation->behaviours;
  const auto seen = std::ranges::find_if(rows, &Behaviour::suspicious);
  const auto usual = std::ranges::max_element(rows, {}, &Behaviour::passing_count);
  const bool is_new = seen != rows.end() && std::ranges::none_of(rows, [&](const Behaviour& row) {
                        return row.state == seen->state && row.passing_count > 0;
                      });
  if (!is_new || usual->passing_count == 0) return reason(suspect);
  return printable("passing tests had " + after_had(usual->state));
}

std::string fix_title(const Mark& mark, const Fix& fix) {
  return printable(report::fix_title(mark.diagnosis, fix));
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

std::string explanation(const View& view, const Mark& mark, const report::Markdown& markdown) {
  const Suspect& suspect = mark.suspect;
  std::string text = fmt::format("{} in {}, run by {}", markdown.strong(headline(mark)),
                                 markdown.code(suspect.function),
                                 report::reach(suspect.failing_tests, suspect.passing_tests));
  if (!suspect.fixes.empty()) text += "\n\n" + fix_paragraph(view, mark, markdown);
  if (!suspect.explanation) return text;
  // Editors cap a hover's height, so the table comes early and the sentences share a paragraph.
  if (!suspect.explanation->behaviours.empty()) {
    text += "\n\n" + behaviour_table(*suspect.explanation, markdown);
  }
  return text + "\n\n" + markdown.text(report::paragraph(suspect));
}

}  // namespace culprit::lsp
