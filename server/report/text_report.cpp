#include "server/report/text_report.h"

#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>

#include "analysis/support/text.h"
#include "server/report/outline.h"
#include "server/report/wording.h"

namespace culprit::report {
namespace {

using Colour = fmt::terminal_color;
using fmt::emphasis;

/// Every piece of the user's text comes through here.
std::string in_style(const TextStyle& style, std::string_view text, fmt::text_style look) {
  return style.colour ? fmt::format(look, "{}", printable(text)) : printable(text);
}

class Page {
 public:
  Page(const Diagnosis& diagnosis, const TextStyle& style) : diagnosis_(diagnosis), style_(style) {}

  std::string take() { return std::move(text_); }

  void blank() { text_ += '\n'; }

  void paragraph(std::string_view sentence, std::size_t indent = 0, fmt::text_style look = {}) {
    const std::string text = printable(sentence);
    const std::size_t room = std::max<std::size_t>(style_.width, indent + 40) - indent;
    for (std::string_view rest = text; !rest.empty();) {
      std::size_t end = rest.size() <= room ? rest.size() : rest.rfind(' ', room);
      if (end == std::string_view::npos) end = std::min(rest.find(' '), rest.size());
      line(rest.substr(0, end), indent, look);
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }

  void warnings() {
    for (const std::string& warning : report::warnings(diagnosis_)) {
      line(warning, 0, fg(Colour::yellow));
      blank();
    }
  }

  void verdicts() {
    const std::vector<std::string> failing = failing_names(diagnosis_);
    text_ += styled(report::verdicts(diagnosis_),
                    fg(failing.empty() ? Colour::green : Colour::red) | emphasis::bold);
    if (!failing.empty()) text_ += styled(": " + listed(failing, 5));
    const auto skipped = std::ranges::count(diagnosis_.tests, Verdict::skipped, &TestCase::verdict);
    if (skipped > 0) text_ += fmt::format(" ({} skipped)", skipped);
    blank();
  }

  void failure(const TestCase& test) {
    text_ += fmt::format("\n{} {}", styled(test.name, emphasis::bold), outcome(test));
    if (test.failure) text_ += styled(" at " + where(test.failure->file, test.failure->line));
    blank();
    for (const std::string& said : message_lines(test)) line(said, 3);
    if (test.reproduce) line("$ " + to_shell(*test.reproduce), 3, emphasis::faint);
  }

  void cause(const Cause& cause) {
    if (!cause.title.empty()) heading(cause.title, emphasis::bold | emphasis::underline);
    for (const Suspect* chosen : cause.suspects) {
      blank();
      const std::size_t indent = suspect(*chosen);
      if (!chosen->fixes.empty()) offer(chosen->fixes.front(), indent);
    }
  }

  /// Returns the indentation of what belongs to it.
  std::size_t suspect(const Suspect& suspect) {
    const std::string number = fmt::format("{}. ", rank_of(diagnosis_, suspect));
    text_ += number + text_suspect(suspect, style_) + '\n';
    for (const std::string& sentence : sentences(suspect)) paragraph(sentence, number.size());
    return number.size();
  }

  void details(const Suspect& suspect) {
    if (!suspect.explanation) return;
    const Explanation& explanation = *suspect.explanation;
    if (!explanation.behaviours.empty()) {
      heading("Seen against expected");
      line("failing  passing  expected  what happened", 3);
    }
    for (const Behaviour& row : explanation.behaviours) {
      text_ += fmt::format(
          " {} {:>7}  {:>7}  {:>8}  {}{}\n", row.suspicious ? '>' : ' ', row.failing_count,
          row.passing_count, percent(row.probability), styled(row.state),
          styled(row.context.empty() ? "" : ", given " + row.context, emphasis::faint));
    }
    if (!explanation.values.empty() && explanation.execution) {
      heading("Values in " + explanation.execution->test);
    }
    for (const auto& [name, value] : explanation.values) line(name + " = " + value, 3);
    if (!explanation.chain.empty()) heading("From cause to failure");
    for (const auto& [location, message] : way_to_failure(suspect)) {
      line(where(location.file, location.range.begin.line) + ": " + message, 3);
    }
  }

  void fixes(const Suspect& suspect) {
    for (const Fix& fix : suspect.fixes) {
      if (!text_.empty() && !text_.ends_with("\n\n")) blank();
      text_ +=
          fmt::format("{} at {}, {}\n", styled(fmt::format("Fix {}", fix.number), emphasis::bold),
                      styled(where(fix.file, suspect.line()), emphasis::bold),
                      styled(standing(diagnosis_, fix), look_of(fix)));
      diff(fix);
      line("$ " + command_for(fix), 3, emphasis::faint);
    }
  }

  void applied(const Fix& fix) {
    line(fmt::format("Applied fix {} to {}", fix.number, style_.path_of(fix.file)), 0,
         emphasis::bold);
    diff(fix);
  }

 private:
  std::string styled(std::string_view text, fmt::text_style look = {}) const {
    return in_style(style_, text, look);
  }

  void line(std::string_view text, std::size_t indent, fmt::text_style look = {}) {
    text_ += fmt::format("{:{}}{}\n", "", indent, styled(text, look));
  }

  void heading(std::string_view title, fmt::text_style look = emphasis::bold) {
    blank();
    line(title, 0, look);
  }

  std::string where(const std::string& file, std::uint32_t number) const {
    return place(style_.path_of(file), number);
  }

  static fmt::text_style look_of(const Fix& fix) {
    return fg(fix.verified ? Colour::green : Colour::yellow);
  }

  std::string command_for(const Fix& fix) const {
    return fmt::format("{} --apply {}", style_.fix_command, fix.number);
  }

  void offer(const Fix& fix, std::size_t indent) {
    const std::string label = fmt::format("Fix, {}:  ", standing(diagnosis_, fix));
    const std::string summary = printable(shortened(fix.summary));
    const std::string command = command_for(fix);
    text_ += fmt::format("{:{}}{}{}", "", indent, styled(label, look_of(fix)),
                         styled(summary, fg(Colour::cyan)));
    constexpr std::size_t gap = 6;
    const bool fits = indent + label.size() + summary.size() + gap + command.size() <= style_.width;
    if (!fits) blank();
    line(command, fits ? gap : indent + 2, emphasis::faint);
  }

  void diff(const Fix& fix) {
    for (const std::string& changed : diff_lines(fix)) {
      const char sign = changed.front();
      line(changed, 3,
           sign == '-'   ? fg(Colour::red)
           : sign == '+' ? fg(Colour::green)
           : sign == '@' ? emphasis::faint
                         : fmt::text_style());
    }
  }

  const Diagnosis& diagnosis_;
  const TextStyle& style_;
  std::string text_;
};

}  // namespace

std::string TextStyle::path_of(const std::string& file) const {
  if (root.empty() || file.starts_with('/')) return file;
  return (root / file).lexically_proximate(fs::current_path());
}

std::string text_suspect(const Suspect& suspect, const TextStyle& style) {
  return fmt::format(
      "{}  {}   {}",
      in_style(style, place(style.path_of(suspect.location.file), suspect.line()), emphasis::bold),
      in_style(style, "(" + percent(suspect.probability) + ")", fg(Colour::yellow)),
      in_style(style, shortened(suspect.source), fg(Colour::cyan)));
}

std::string text_report(const Diagnosis& diagnosis, std::size_t top, const TextStyle& style) {
  Page page(diagnosis, style);
  page.warnings();
  page.verdicts();
  for (const TestCase* test : shown_failures(diagnosis)) page.failure(*test);
  for (const Cause& cause : causes_of(diagnosis, top)) page.cause(cause);
  std::vector<std::string> closing = remarks(diagnosis);
  if (!all_fixes(diagnosis).empty()) {
    closing.push_back(fmt::format("`{}` shows every fix as a diff.", style.fix_command));
  }
  for (const std::string& remark : closing) {
    page.blank();
    page.paragraph(remark);
  }
  return page.take();
}

std::string text_explanation(const Diagnosis& diagnosis, const Suspect& suspect,
                             const TextStyle& style) {
  Page page(diagnosis, style);
  page.warnings();
  page.suspect(suspect);
  page.blank();
  page.paragraph(fmt::format("In {}. Run by {}.", suspect.function,
                             reach(suspect.failing_tests, suspect.passing_tests)));
  page.details(suspect);
  page.fixes(suspect);
  if (!suspect.fixes.empty()) page.paragraph(not_proof, 3);
  return page.take();
}

std::string text_fixes(const Diagnosis& diagnosis, const TextStyle& style) {
  Page page(diagnosis, style);
  page.warnings();
  for (const Suspect& suspect : diagnosis.suspects) page.fixes(suspect);
  page.blank();
  page.paragraph(not_proof);
  // These say why, if a fix cannot be verified at all.
  if (awaits_verification(diagnosis)) {
    for (const std::string& note : diagnosis.notes) page.paragraph(note);
  }
  return page.take();
}

std::string text_applied(const Diagnosis& diagnosis, const Fix& fix, const TextStyle& style) {
  Page page(diagnosis, style);
  page.applied(fix);
  page.blank();
  if (!diagnosis.stale_files.empty()) {
    page.paragraph(listed(diagnosis.stale_files, 3) +
                   " changed after this fix was tried. Run `culprit run` to test it again.");
  } else if (!fix.verified) {
    page.paragraph("This fix is not yet verified. Run `culprit run` to test it.");
  } else {
    page.paragraph(
        fmt::format("It {}, but that is not proof that it is right.", standing(diagnosis, fix)));
  }
  return page.take();
}

}  // namespace culprit::report
