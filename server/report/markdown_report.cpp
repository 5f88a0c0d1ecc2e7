#include "server/report/markdown_report.h"

#include <fmt/format.h>

#include "analysis/support/text.h"
#include "analysis/support/words.h"
#include "server/report/markdown.h"
#include "server/report/outline.h"
#include "server/report/wording.h"

namespace culprit::report {
namespace {

class Summary {
 public:
  explicit Summary(const Diagnosis& diagnosis) : diagnosis_(diagnosis) {}

  std::string write(std::size_t top) {
    add("## Culprit: " + verdicts(diagnosis_));
    for (const std::string& warning : warnings(diagnosis_)) add("> " + prose(warning));
    failures();
    for (const Cause& cause : causes_of(diagnosis_, top)) suspects(cause);
    for (const std::string& remark : remarks(diagnosis_)) add(prose(remark));
    return fmt::format("{}\n", fmt::join(blocks_, "\n\n"));
  }

 private:
  void add(std::string block) { blocks_.push_back(std::move(block)); }
  void fold(const std::string& label) { add("<details><summary>" + label + "</summary>"); }
  void unfold() { add("</details>"); }

  /// Forges find @people, #issues and $formulas$ after rendering, where a backslash is no help. A
  /// word joiner, which has no width, is.
  std::string prose(std::string_view words) const {
    std::string text = markdown_.text(words);
    for (const std::string sign : {"@", "#", "$"}) text = replace_all(text, sign, sign + "\u2060");
    return text;
  }

  void failures() {
    std::vector<std::string> names = failing_names(diagnosis_);
    if (names.empty()) return;
    for (std::string& name : names) name = markdown_.code(shortened(name));
    add("Failing: " + listed(names, 5));
    fold("What the tests said");
    for (const TestCase* test : shown_failures(diagnosis_)) {
      std::string line = fmt::format("{} {}", markdown_.code(test->name), outcome(*test));
      if (test->failure) {
        line += " at " + markdown_.code(place(test->failure->file, test->failure->line));
      }
      add(line);
      if (!test->message.empty()) add(markdown_.block("text", message_lines(*test)));
    }
    unfold();
  }

  void suspects(const Cause& cause) {
    if (!cause.title.empty()) add("### " + prose(cause.title));
    const std::size_t count = cause.suspects.size();
    for (std::size_t i = 0; i < count; ++i) {
      if (i == 1) fold(counted(count - 1, "more suspect"));
      suspect(*cause.suspects[i]);
    }
    if (count > 1) unfold();
  }

  void suspect(const Suspect& suspect) {
    add(fmt::format("{} at {} in {}", markdown_.strong(headline(diagnosis_, suspect)),
                    markdown_.code(place(suspect.location.file, suspect.line())),
                    markdown_.code(shortened(suspect.function))));
    add(markdown_.block("cpp", {shortened(suspect.source)}));
    add(prose(paragraph(suspect)));
    if (suspect.fixes.empty()) return;
    const Fix& fix = suspect.fixes.front();
    add(markdown_.strong("Fix, " + standing(diagnosis_, fix)));
    std::vector<std::string> lines = diff_lines(fix);
    for (std::string& line : lines) line = shortened(line, 1000);
    add(markdown_.block("diff", lines));
  }

  const Diagnosis& diagnosis_;
  const Markdown markdown_{false};
  std::vector<std::string> blocks_;
};

}  // namespace

std::string markdown_report(const Diagnosis& diagnosis, std::size_t top) {
  return Summary(diagnosis).write(top);
}

}  // namespace culprit::report
