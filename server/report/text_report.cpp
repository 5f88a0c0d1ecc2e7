#include "server/report/text_report.h"

#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>

#include "analysis/support/text.h"

namespace culprit {
namespace {

constexpr std::size_t most_failures_shown = 3;
constexpr std::size_t most_message_lines = 6;
constexpr std::size_t longest_message_line = 200;
constexpr std::size_t most_functions = 3;

std::vector<std::string> names_with(const Diagnosis& diagnosis, bool (*wanted)(Verdict)) {
  std::vector<std::string> names;
  for (const TestCase& test : diagnosis.tests) {
    if (wanted(test.verdict)) names.push_back(test.name);
  }
  return names;
}

class Page {
 public:
  Page(const Diagnosis& diagnosis, const TextStyle& style) : diagnosis_(diagnosis), style_(style) {}

  std::string take() { return std::move(text_); }

  void blank() { text_ += '\n'; }

  /// Every piece of the user's text comes through here or through `paragraph`.
  std::string styled(std::string_view text, fmt::text_style look = {}) const {
    return style_.colour ? fmt::format(look, "{}", printable(text)) : printable(text);
  }

  void paragraph(std::string_view sentence, std::size_t indent = 0) {
    const std::string text = printable(sentence);
    const std::size_t room = std::max<std::size_t>(style_.width, indent + 40) - indent;
    for (std::string_view rest = text; !rest.empty();) {
      std::size_t end = rest.size() <= room ? rest.size() : rest.rfind(' ', room);
      if (end == std::string_view::npos) end = std::min(rest.find(' '), rest.size());
      text_ += fmt::format("{:{}}{}\n", "", indent, rest.substr(0, end));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }

  void staleness() {
    if (diagnosis_.stale_files.empty()) return;
    text_ += styled(fmt::format("Out of date: {} changed after these tests ran. Run `culprit run`.",
                                listed(diagnosis_.stale_files, 3)),
                    fg(fmt::terminal_color::yellow));
    text_ += "\n\n";
  }

  void verdicts() {
    const auto failing = names_with(diagnosis_, is_failure);
    const auto flaky =
        names_with(diagnosis_, [](Verdict verdict) { return verdict == Verdict::flaky; });
    const auto skipped =
        names_with(diagnosis_, [](Verdict verdict) { return verdict == Verdict::skipped; });
    const std::size_t ran = diagnosis_.tests.size() - skipped.size();
    const std::size_t passed = ran - failing.size() - flaky.size();
    if (failing.empty()) {
      text_ +=
          styled(fmt::format("{} {}", counted(passed, "test"), passed == 1 ? "passes" : "pass"),
                 fg(fmt::terminal_color::green) | fmt::emphasis::bold);
    } else {
      text_ += styled(fmt::format("{} of {} {}", failing.size(), counted(ran, "test"),
                                  failing.size() == 1 ? "fails" : "fail"),
                      fg(fmt::terminal_color::red) | fmt::emphasis::bold);
      text_ += styled(": " + listed(failing, 5));
    }
    if (!skipped.empty()) text_ += fmt::format(" ({} skipped)", skipped.size());
    blank();
    if (!flaky.empty()) paragraph("Flaky, and left out of the evidence: " + listed(flaky, 5));
  }

  void failure(const TestCase& test) {
    blank();
    const std::string_view verb =
        test.verdict == Verdict::timeout ? "timed out" : to_string(test.verdict);
    text_ += fmt::format("{} {}", styled(test.name, fmt::emphasis::bold), verb);
    if (test.failure)
      text_ += styled(fmt::format(" at {}:{}", test.failure->file, test.failure->line));
    blank();
    std::string_view rest = test.message;
    for (std::size_t shown = 0; !rest.empty() && shown < most_message_lines; ++shown) {
      std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (line.ends_with('\r')) line.remove_suffix(1);
      const char* more = line.size() > longest_message_line ? "..." : "";
      text_ += fmt::format("   {}{}\n", styled(line.substr(0, longest_message_line)), more);
    }
    if (!rest.empty()) text_ += "   ...\n";
    if (test.reproduce) {
      text_ +=
          fmt::format("   {}\n", styled("$ " + to_shell(*test.reproduce), fmt::emphasis::faint));
    }
  }

  void failures() {
    std::size_t shown = 0;
    for (const TestCase& test : diagnosis_.tests) {
      if (is_failure(test.verdict) && shown++ < most_failures_shown) failure(test);
    }
  }

  void suspect(const Suspect& suspect) {
    const std::string number = fmt::format("{}. ", &suspect - diagnosis_.suspects.data() + 1);
    text_ += fmt::format(
        "{}{}  {}   {}\n", number,
        styled(fmt::format("{}:{}", suspect.location.file, suspect.line()), fmt::emphasis::bold),
        styled("(" + percent(suspect.probability) + ")", fg(fmt::terminal_color::yellow)),
        styled(suspect.source, fg(fmt::terminal_color::cyan)));
    if (!suspect.explanation) return paragraph(summary_of(suspect), number.size());
    for (const std::string& sentence : suspect.explanation->sentences)
      paragraph(sentence, number.size());
  }

  void group(std::uint32_t group, std::size_t top) {
    if (diagnosis_.groups.size() > 1) {
      blank();
      text_ += styled(fmt::format("Cause {} of {}: {}", group + 1, diagnosis_.groups.size(),
                                  listed(diagnosis_.groups[group], 3)),
                      fmt::emphasis::bold | fmt::emphasis::underline);
      blank();
    }
    for (const Suspect& candidate : diagnosis_.suspects) {
      if (candidate.group != group) continue;
      if (top-- == 0) break;
      blank();
      suspect(candidate);
    }
  }

  void functions() {
    std::vector<std::string> likeliest;
    for (const FunctionSummary& function : diagnosis_.functions) {
      if (likeliest.size() == most_functions || function.probability < 0.005) break;
      likeliest.push_back(fmt::format("{} ({})", function.name, percent(function.probability)));
    }
    if (likeliest.empty()) return;
    blank();
    paragraph(fmt::format("Likeliest functions: {}", fmt::join(likeliest, ", ")));
  }

  void heading(std::string_view title) {
    text_ += fmt::format("\n{}\n", styled(title, fmt::emphasis::bold));
  }

  void details(const Explanation& explanation) {
    if (!explanation.behaviours.empty()) {
      heading("Seen against expected");
      text_ += "   failing  passing  expected  what happened\n";
    }
    for (const Behaviour& row : explanation.behaviours) {
      text_ += fmt::format(
          " {} {:>7}  {:>7}  {:>8}  {}{}\n", row.suspicious ? '>' : ' ', row.failing_count,
          row.passing_count, percent(row.probability), styled(row.state),
          styled(row.context.empty() ? "" : ", given " + row.context, fmt::emphasis::faint));
    }
    if (!explanation.values.empty() && explanation.execution)
      heading("Values in " + explanation.execution->test);
    for (const ShownValue& shown : explanation.values) {
      text_ += styled(fmt::format("   {} = {}", shown.name, shown.value)) + '\n';
    }
    if (!explanation.chain.empty()) heading("From cause to failure");
    for (const ChainStep& step : explanation.chain) {
      text_ += styled(fmt::format("   {}:{}: {}", step.location.file,
                                  step.location.range.begin.line, step.message)) +
               '\n';
    }
  }

 private:
  const Diagnosis& diagnosis_;
  const TextStyle& style_;
  std::string text_;
};

}  // namespace

std::string text_report(const Diagnosis& diagnosis, std::size_t top, const TextStyle& style) {
  Page page(diagnosis, style);
  page.staleness();
  page.verdicts();
  page.failures();
  for (std::uint32_t group = 0; group < diagnosis.groups.size(); ++group) page.group(group, top);
  page.functions();
  for (const std::string& note : diagnosis.notes) {
    page.blank();
    page.paragraph(note);
  }
  return page.take();
}

std::string text_explanation(const Diagnosis& diagnosis, const Suspect& suspect,
                             const TextStyle& style) {
  Page page(diagnosis, style);
  page.staleness();
  page.suspect(suspect);
  page.blank();
  page.paragraph(fmt::format("In {}. Run by {} and {}.", suspect.function,
                             counted(suspect.failing_tests, "failing test"),
                             counted(suspect.passing_tests, "passing test")));
  if (suspect.explanation) page.details(*suspect.explanation);
  return page.take();
}

}  // namespace culprit
