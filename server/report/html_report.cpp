#include "server/report/html_report.h"

#include <algorithm>
#include <iterator>

#include "analysis/support/scanning.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"
#include "server/report/html_source.h"
#include "server/report/html_style.h"
#include "server/report/wording.h"

namespace culprit::report {
namespace {

Html paragraphs(const std::vector<std::string>& texts, std::string_view kind) {
  Html all;
  for (const std::string& text : texts) all += html(R"(<p class="{}">{}</p>)", kind, text);
  return all;
}

/// Names, runs of operator signs, and any other character by itself.
std::vector<std::string_view> tokens_of(std::string_view line) {
  const auto is_sign = [](char c) {
    return std::string_view("<>=!&|+-").find(c) != std::string::npos;
  };
  std::vector<std::string_view> tokens;
  for (std::size_t size = 0; !line.empty(); line.remove_prefix(size)) {
    const auto end = is_sign(line.front())
                         ? std::ranges::find_if_not(line, is_sign)
                         : std::ranges::find_if_not(line, is_identifier_character);
    size = std::max<std::size_t>(end - line.begin(), 1);
    tokens.push_back(line.substr(0, size));
  }
  return tokens;
}

/// Marks the part of a line that its other version lacks.
Html with_change_marked(std::string_view line, std::string_view other) {
  const std::vector<std::string_view> own = tokens_of(line);
  const std::vector<std::string_view> others = tokens_of(other);
  const auto [first, other_first] = std::ranges::mismatch(own, others);
  const auto end = std::mismatch(own.rbegin(), std::reverse_iterator(first), others.rbegin(),
                                 std::reverse_iterator(other_first))
                       .first.base();
  const auto text = [](auto from, auto to) { return fmt::to_string(fmt::join(from, to, "")); };
  return html("{}<mark>{}</mark>{}", text(own.begin(), first), text(first, end),
              text(end, own.end()));
}

Html diff(const Fix& fix) {
  const std::vector<std::string> lines = diff_lines(fix);
  const auto sign_at = [&](std::size_t i) { return i < lines.size() ? lines[i].front() : ' '; };
  const auto starts_pair = [&](std::size_t i) {
    return sign_at(i - 1) != '-' && sign_at(i) == '-' && sign_at(i + 1) == '+' &&
           sign_at(i + 2) != '+';
  };
  Html rows;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::string text = lines[i].substr(1);
    const Html code = starts_pair(i)       ? with_change_marked(text, lines[i + 1].substr(1))
                      : starts_pair(i - 1) ? with_change_marked(text, lines[i - 1].substr(1))
                                           : html("{}", sign_at(i) == '@' ? "..." : text);
    const char* kind = sign_at(i) == '-' ? "removed" : sign_at(i) == '+' ? "added" : "";
    rows += html(R"(<div class="line {}"><span class="sign">{}</span><code>{}</code></div>)", kind,
                 std::string(1, sign_at(i) == '@' ? ' ' : sign_at(i)), code);
  }
  return html(R"(<div class="source">{}</div>)", rows);
}

Html table(const Explanation& explanation) {
  if (explanation.behaviours.empty()) return {};
  const std::vector<std::vector<std::string>> cells = behaviour_table(explanation);
  Html rows;
  for (const std::vector<std::string>& row : cells) {
    rows += html("<tr>");
    for (std::size_t column = 0; column < row.size(); ++column) {
      rows += &row == cells.data()    ? html(R"(<th scope="col">{}</th>)", row[column])
              : column == code_column ? html("<td><code>{}</code></td>", row[column])
                                      : html("<td>{}</td>", row[column]);
    }
    rows += html("</tr>");
  }
  return html("<div><h4>Seen against expected</h4><table>{}</table></div>", rows);
}

class Page {
 public:
  Page(const Diagnosis& diagnosis, std::size_t top, const Sources& sources,
       const Pictures& pictures)
      : diagnosis_(diagnosis),
        causes_(causes_of(diagnosis, top)),
        listings_(diagnosis, shown_suspects(diagnosis, top), sources),
        pictures_(pictures) {}

  Html body() const {
    Html page = html(R"(<header><p class="brand">Culprit</p><h1>{}</h1></header><main>{})",
                     verdicts(diagnosis_), paragraphs(warnings(diagnosis_), "warning"));
    Html cards;
    for (const Cause& cause : causes_) {
      page += overview(cause);
      for (const Suspect* suspect : cause.suspects)
        cards += card(*suspect, suspect == cause.suspects.front());
    }
    page += paragraphs(remarks(diagnosis_), "remark");
    page += section("Failures", failures());
    page += section("Suspects", cards);
    page +=
        section("Source", listings_.files(),
                "A line that a failing test ran shows the probability that it holds the fault.");
    return page += html("</main>");
  }

 private:
  static Html section(std::string_view title, const Html& content, const std::string& lead = "") {
    if (content.markup.empty()) return {};
    return html("<section><h2>{}</h2>{}{}</section>\n", title,
                lead.empty() ? Html() : paragraphs({lead}, "remark"), content);
  }

  static Html badge(const Fix& fix, const std::string& text) {
    return html(R"(<span class="badge{}">{}</span>)", fix.verified ? " verified" : "", text);
  }

  static Html odds(const Suspect& suspect) {
    return html(R"(<span class="meter"><span style="width:{:.1f}%"></span></span><b>{}</b>)",
                100 * suspect.probability, percent(suspect.probability));
  }

  Html overview(const Cause& cause) const {
    Html rows;
    for (const Suspect* suspect : cause.suspects) {
      const Fix* fix = suspect->fixes.empty() ? nullptr : &suspect->fixes.front();
      rows += html(
          R"(<li><a href="#suspect-{0}"><span class="rank">{0}</span><span class="chance">{1}</span>)"
          R"(<code class="place">{2}</code><code class="text">{3}</code>{4}</a></li>)",
          rank_of(diagnosis_, *suspect), odds(*suspect),
          place(suspect->location.file, suspect->line()), shortened(suspect->source),
          fix == nullptr ? Html() : badge(*fix, fix->verified ? "verified fix" : "unverified fix"));
    }
    if (rows.markup.empty()) return {};
    const Html title = cause.title.empty() ? Html() : html("<h2>{}</h2>", cause.title);
    return html(R"({}<nav aria-label="{}"><ol>{}</ol></nav>)", title,
                cause.title.empty() ? "Suspects" : cause.title, rows);
  }

  Html failures() const {
    Html all;
    const std::vector<const TestCase*> shown = shown_failures(diagnosis_);
    for (const TestCase* test : shown) {
      const Html at = test->failure
                          ? html(" at {}", listings_.link(test->failure->file, test->failure->line))
                          : Html();
      all += html(R"(<p class="failure"><b>{}</b> {}{}</p>)", test->name, outcome(*test), at);
      Html said;
      for (const std::string& line : message_lines(*test)) said += html("{}\n", line);
      if (!said.markup.empty()) all += html("<pre>{}</pre>", said);
    }
    std::vector<std::string> others = failing_names(diagnosis_);
    others.erase(others.begin(), others.begin() + shown.size());
    if (!others.empty()) all += html("<p>Also failing: {}</p>", listed(others, 50));
    return all;
  }

  Html fixes(const Suspect& suspect) const {
    Html all;
    for (const Fix& fix : suspect.fixes) {
      all += html(
          R"(<details class="fix"{}><summary><b>Fix {}</b> <code>{}</code> {}</summary>{}</details>)",
          &fix == suspect.fixes.data() ? " open" : "", fix.number, shortened(fix.summary),
          badge(fix, standing(diagnosis_, fix)), diff(fix));
    }
    return all;
  }

  Html chain(const Suspect& suspect) const {
    Html steps;
    for (const auto& [location, message] : way_to_failure(suspect)) {
      steps +=
          html("<li>{} {}</li>", listings_.link(location.file, location.range.begin.line), message);
    }
    return steps.markup.empty()
               ? steps
               : html("<div><h4>From cause to failure</h4><ol>{}</ol></div>", steps);
  }

  Html picture(const Suspect& suspect, bool open) const {
    const auto found = pictures_.find({suspect.location.file, suspect.line()});
    if (found == pictures_.end()) return {};
    // Graphviz escapes the quotes in labels, so these match only attributes.
    std::string svg = replace_all(found->second, " id=\"",
                                  fmt::format(" id=\"p{}-", rank_of(diagnosis_, suspect)));
    svg =
        replace_all(svg, "href=\"#line=", "href=\"#" + listings_.id_prefix(suspect.location.file));
    return html(
        R"(<details{}><summary>Dependences</summary><p class="remark">Solid arrows are control )"
        R"(and dashed ones data. A row with 0 passing occurred only in failing tests. )"
        R"(A box leads to its line.</p><label><input type="checkbox"> Actual size</label><div class="picture" tabindex="0">{}</div></details>)",
        open ? " open" : "", Html{svg});
  }

  Html card(const Suspect& suspect, bool is_best) const {
    Html reasons;
    for (const std::string& sentence : sentences(suspect)) reasons += html("<li>{}</li>", sentence);
    Html evidence;
    if (suspect.explanation) {
      evidence =
          html(R"(<details{}><summary>Evidence</summary><div class="columns">{}{}</div></details>)",
               is_best ? " open" : "", table(*suspect.explanation), chain(suspect));
    }
    return html(
        R"(<article id="suspect-{0}"><div class="title"><h3><span class="rank">{0}</span> {1}</h3>)"
        R"(<span class="remark">in <code>{2}</code>, run by {3}</span><span class="chance">{4}</span></div>)"
        R"(<div class="columns">{5}<ul>{6}</ul></div>{7}{8}{9}</article>)"
        "\n",
        rank_of(diagnosis_, suspect), listings_.link(suspect.location.file, suspect.line()),
        shortened(suspect.function), reach(suspect.failing_tests, suspect.passing_tests),
        odds(suspect), listings_.excerpt(suspect), reasons, fixes(suspect), evidence,
        picture(suspect, is_best));
  }

  const Diagnosis& diagnosis_;
  const std::vector<Cause> causes_;
  const Listings listings_;
  const Pictures& pictures_;
};

}  // namespace

std::string html_report(const Diagnosis& diagnosis, std::size_t top, const Sources& sources,
                        const Pictures& pictures) {
  return html(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Culprit: {}</title>
<style>{}</style>
</head>
<body>
{}
</body>
</html>
)",
              verdicts(diagnosis), Html{html_style}, Page(diagnosis, top, sources, pictures).body())
      .markup;
}

}  // namespace culprit::report
