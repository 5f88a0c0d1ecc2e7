// JSON, SARIF and HTML. browser/ checks the last two against the schema and in Chromium.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "analysis/diagnosis/diagnosis_json.h"
#include "protocol/text.h"
#include "server/report/html_report.h"
#include "server/report/sarif_report.h"
#include "tests/report/sample.h"

namespace culprit::report {
namespace {

using nlohmann::json;
using test::Sample;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

json results_of(const Sample& sample) {
  return json::parse(sarif_report(sample.diagnosis, 5, sample.sources()))["runs"][0]["results"];
}

json region(int line, int column, int end_line, int end_column) {
  return {{"startLine", line},
          {"startColumn", column},
          {"endLine", end_line},
          {"endColumn", end_column}};
}

TEST(Json, AFixKeepsEveryByte) {
  Sample sample;
  Fix& fix = sample.best_fix();
  const json plain = json::parse(to_json_text(sample.diagnosis))["suspects"][0]["fixes"][0];
  EXPECT_EQ(plain["diff"], fix.diff);
  EXPECT_EQ(plain["verified"], true);
  EXPECT_FALSE(plain.contains("diff_hex"));

  std::string bytes;
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  fix.file = fix.summary = fix.diff = bytes;
  fix.edits = {{1, 2, bytes}, {9, 0, "é\r\n"}, {12, 3, "\xf0\x9f"}};
  fix.still_failing = {"other"};
  const Diagnosis stored = diagnosis_from_json(to_json_text(sample.diagnosis));
  const auto fields = [](const Fix& any) {
    return std::tie(any.number, any.file, any.file_hash, any.edits, any.summary, any.diff,
                    any.verified, any.still_failing);
  };
  EXPECT_EQ(fields(stored.suspects[0].fixes.at(0)), fields(fix));
  EXPECT_EQ(stored.experiments, 40U);
}

TEST(Sarif, ASuspectHasItsRangeItsFlowAndItsFix) {
  const json results = results_of(Sample());
  ASSERT_EQ(results.size(), 3U);
  EXPECT_EQ(results[0]["locations"][0]["physicalLocation"]["region"], region(2, 6, 2, 14));
  std::vector<std::string> flow;
  for (const json& step : results[0]["codeFlows"][0]["threadFlows"][0]["locations"]) {
    flow.push_back(step["location"]["message"]["text"]);
  }
  EXPECT_THAT(flow, ElementsAre("next is written", "the suspect", "last fails"));
  EXPECT_EQ(results[0]["fixes"][0]["artifactChanges"][0]["replacements"][0],
            json({{"deletedRegion", region(2, 11, 2, 12)}, {"insertedContent", {{"text", ">="}}}}));
  EXPECT_EQ(results[1]["fixes"][0]["description"]["text"], "Fix, not yet verified: next = 0;");
  EXPECT_EQ(results[2]["message"]["text"], "last failed: 8 != 0");
}

TEST(Sarif, ColumnsCountUtf16UnitsAndNoByteOrderMark) {
  Sample sample("\xEF\xBB\xBF/*é😀*/", "\r\n");
  sample.best_fix() = sample.fix(1, "{\r\n\t", "{", "join");
  sample.diagnosis.suspects[0].location.range = {{1, 14}, {1, 17}};
  const json best = results_of(sample)[0];
  EXPECT_EQ(best["locations"][0]["physicalLocation"]["region"], region(1, 8, 1, 11));
  EXPECT_EQ(best["fixes"][0]["artifactChanges"][0]["replacements"][0]["deletedRegion"],
            region(1, 27, 2, 2));

  sample.best_fix().edits[0].text = "\"\xe9\"";
  EXPECT_FALSE(results_of(sample)[0].contains("fixes"));
}

TEST(Sarif, CodeIsNeitherAPlaceholderNorALink) {
  Sample sample;
  sample.diagnosis.tests[1].failure->file = "a:b c#%é.c";
  const auto written = [&](const std::string& message) {
    sample.diagnosis.tests[1].message = message;
    return results_of(sample)[2]["message"]["text"];
  };
  EXPECT_EQ(written("a[1] is {0}"), "last failed: a[1] is {{0}}");
  EXPECT_EQ(written(R"(calls[1](2) \[)"), R"(last failed: calls\[1\](2) \\\[)");
  EXPECT_EQ(results_of(sample)[2]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "a%3Ab%20c%23%25%C3%A9.c");
}

TEST(Html, TheUsersTextOpensNoTagAndClosesNoAttribute) {
  Sample sample;
  sample.spread("\"'><script>\x1b\xe9</style>");
  const std::string page = html_report(sample.diagnosis, 5, sample.sources(), {});
  EXPECT_THAT(page, AllOf(HasSubstr("&#34;&#39;&#62;&#60;script&#62;\\x1b\uFFFD"),
                          Not(HasSubstr("<script")), Not(HasSubstr("\"'"))));
  EXPECT_TRUE(protocol::is_utf8(page));
}

TEST(Html, ADiffMarksWhatChanges) {
  const Sample sample;
  EXPECT_THAT(
      html_report(sample.diagnosis, 5, sample.sources(), {}),
      AllOf(HasSubstr("(next <mark>&#62;</mark> 8)"), HasSubstr("(next <mark>&#62;=</mark> 8)")));
}

TEST(Html, AHugeFileMakesNoHugePage) {
  Sample sample;
  for (int line = 0; line < 100'000; ++line) sample.text += "\nint unrelated;";
  sample.diagnosis.suspects[1].location.range = {{100, 0}, {100, 0}};
  const std::string page = html_report(sample.diagnosis, 5, sample.sources(), {});
  EXPECT_THAT(page, AllOf(HasSubstr("Lines 8 to 94</summary>"),
                          HasSubstr("Lines 106 to 100005 are left out")));
  EXPECT_LT(page.size(), 50'000U);
}

}  // namespace
}  // namespace culprit::report
