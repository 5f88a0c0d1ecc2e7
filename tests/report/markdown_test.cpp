// Markdown, in which the user's text must stay text.
#include "server/report/markdown.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "analysis/support/words.h"
#include "server/report/markdown_report.h"
#include "tests/report/sample.h"
#include "tests/support/scratch.h"

namespace culprit::report {
namespace {

using test::Sample;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// As GitHub's own renderer makes it, with raw HTML let through.
std::string rendered(const std::string& markdown) {
  const test::Output output = test::Scratch({{"in.md", markdown}})
                                  .sh("cmark-gfm --unsafe -e table -e autolink -e strikethrough -e "
                                      "tasklist -e footnotes in.md");
  EXPECT_EQ(output.status, 0) << output.err;
  return output.out;
}

std::vector<std::string> tags_in(const std::string& html) {
  std::vector<std::string> tags = split(html, "<");
  for (std::string& tag : tags) tag = tag.substr(0, tag.find('>'));
  return tags;
}

TEST(Markdown, LeavesOrdinaryCodeReadable) {
  const std::string sentence = "head_ == slots_.size() here, so a[i] * 2 <= p->n && x < 3 was <.";
  EXPECT_EQ(Markdown(false).text(sentence), sentence);
}

TEST(Markdown, EscapesWhatWouldBeMarkup) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"<img src=x>", R"(\<img src=x>)"},
      {"![a](command:b)", R"(![a]\(command:b))"},
      {"[a]: b", R"([a]\: b)"},
      {"*p * *q", R"(\*p * \*q)"},
      {"__x__ `y` ~z~", R"(\_\_x_\_ \`y\` \~z\~)"},
      {"&lt; $(zap)", R"(\&lt; $\(zap))"},
      {"http://a www.b", R"(http\://a www\.b)"},
      {"# a", R"(\# a)"},
      {"    12. a", R"(12\. a)"},
      {R"(\<b>)", R"(\\\<b>)"},
  };
  for (const auto& [text, escaped] : cases) EXPECT_EQ(Markdown(false).text(text), escaped);
  EXPECT_THAT(Markdown(false).text("a\n# b\x1b[2J"),
              testing::Not(testing::ContainsRegex("[\n\x1b]")));
}

TEST(Markdown, CodeCannotCloseItsSpanOrItsCell) {
  const Markdown markdown(false);
  EXPECT_EQ(markdown.code("a`` <b>"), "``` a`` <b> ```");
  EXPECT_EQ(markdown.table({{"A", "B"}, {markdown.code("x || y"), "1"}}),
            "| A          | B   |\n"
            "| :--------- | :-- |\n"
            "| `x \\|\\| y` | 1   |");
}

TEST(MarkdownReport, ShowsTheBestSuspectWithItsFixAndFoldsTheRest) {
  const std::string html = rendered(markdown_report(Sample().diagnosis, 5));
  EXPECT_THAT(
      html,
      AllOf(
          HasSubstr("<h2>Culprit: 1 of 4 tests fails</h2>"),
          HasSubstr("</details>\n<p><strong>Suspect 1 (87%)</strong> at <code>lib.c:2</code>"),
          HasSubstr(
              "<strong>Fix, passes all 4 tests</strong></p>\n<pre><code class=\"language-diff\">"),
          HasSubstr("\n+    if (next &gt;= 8)\n"),
          HasSubstr("<summary>1 more suspect</summary>\n<p><strong>Suspect 2"),
          HasSubstr("Fix, not yet verified"), HasSubstr("not proof")));
}

TEST(MarkdownReport, NoTextOfTheUsersChangesItsStructure) {
  const std::vector<std::string> pieces = {
      "<img src=x>", "</details>", "<!--", "```",  "~~~", "`",  "*",    "**",
      "_",           "[a]",        "(b)",  "!",    "|",   "\\", "#",    "# ",
      "> ",          "- ",         "1. ",  "---",  "===", ":",  "&lt;", "http://a.b",
      "www.a.b",     "a@b.c",      " ",    "    ", "\t",  "x",  "\x1b", "\xe9"};
  const auto report_with = [](const std::string& words) {
    Sample sample;
    sample.spread(words);
    return markdown_report(sample.diagnosis, 5) + "\n";
  };
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  std::string hostile;
  std::string plain;
  for (int round = 0; round < 400; ++round) {
    std::string words;
    for (int count = 1 + random() % 5; count > 0; --count)
      words += pieces[random() % pieces.size()];
    // Blanks alone would leave a paragraph out, and rightly.
    hostile += report_with(trim(words).empty() ? "x" : words);
    plain += report_with("x");
  }
  const std::vector<std::string> tags = tags_in(rendered(hostile));
  const std::vector<std::string> expected = tags_in(rendered(plain));
  const auto [found, wanted] = std::ranges::mismatch(tags, expected);
  EXPECT_TRUE(found == tags.end() && wanted == expected.end())
      << "in round " << (found - tags.begin()) / (expected.size() / 400);
}

TEST(MarkdownReport, MentionsNobodyAndLinksNoIssue) {
  Sample sample;
  sample.diagnosis.notes = {"name was \"@someone\", as in #12."};
  EXPECT_THAT(rendered(markdown_report(sample.diagnosis, 5)),
              AllOf(HasSubstr("someone"), Not(HasSubstr("@someone")), Not(HasSubstr("#12"))));
}

}  // namespace
}  // namespace culprit::report
