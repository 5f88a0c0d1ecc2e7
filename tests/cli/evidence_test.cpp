// Each kind of evidence reaches the ranking and the explanation.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/cli/subject.h"

namespace culprit::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

std::string explanation(const Subject& project, const nlohmann::json& report,
                        const std::string& marker = "FAULT") {
  return project.suspect(report, marker).first["explanation"];
}

TEST(Evidence, ACrashAndItsCallersAreNamedButAFailedAssertionOfTheTestIsNoCrashOfTheProduct) {
  const Subject project(R"(#include <assert.h>
    int first(int* cells) {
      return cells[0];  // READ
    }
    int pick(int which) {
      static int cells[1];
      return first(which > 1 ? 0 : cells);  // CALL
    }
    int fine(void) { return 0; }  // FINE)",
                        {"pick(0) == 0", "pick(2) == 0", "(assert(fine()), 1)"});
  const nlohmann::json report = project.json();
  EXPECT_THAT(explanation(project, report, "READ"), HasSubstr("pick(2) == 0 crashed here."));
  EXPECT_THAT(explanation(project, report, "CALL"),
              HasSubstr("crashed within this call, at line 3."));
  EXPECT_THAT(explanation(project, report, "FINE"), testing::Not(HasSubstr("crashed")));

  const Output moved =
      project.sh("culprit export ../bundle && culprit clean && culprit import ../bundle");
  ASSERT_EQ(moved.status, 0) << moved.err;
  EXPECT_EQ(project.json("report")["suspects"], report["suspects"]);
}

TEST(Evidence, AValueThatWrappedAroundIsPointedOut) {
  const Subject project(R"(
    unsigned room(unsigned size, unsigned used) {
      unsigned left = size - used;  // FAULT
      return left / 2;
    })",
                        {"room(8, 2) == 3", "room(8, 4) == 2", "room(9, 1) == 4", "room(6, 0) == 3",
                         "room(2, 4) == 0"});
  const nlohmann::json report = project.json();
  EXPECT_EQ(project.suspect(report).second, 1U);
  EXPECT_THAT(explanation(project, report),
              AllOf(HasSubstr("size was 2, used was 4 and left was 4294967294"),
                    HasSubstr("The new left was wrapped around below zero here")));
}

TEST(Evidence, AWriteInOneFunctionIsTracedToItsReadInAnother) {
  const Subject project(R"(
    #define CLOSED 1
    int state;
    void open_up(void) { state = 2; }
    void shut(void) { state = CLOSED; }  // FAULT
    int level(void) { return state; }    // READ)",
                        {"(open_up(), level() == 2)", "(shut(), open_up(), level() == 2)",
                         "(shut(), 1)", "(open_up(), shut(), level() == 0)"});
  const nlohmann::json report = project.json();
  EXPECT_THAT(
      explanation(project, report),
      AllOf(HasSubstr("What it wrote was read at line 6 in the failing test and no passing test."),
            HasSubstr("CLOSED (lib.c:2)")));
  EXPECT_THAT(explanation(project, report, "READ"), HasSubstr("state was last written at line 5"));
  EXPECT_EQ(project.suspect(report).first["details"]["chain"][0]["message"],
            "uses state from line 5");
}

TEST(Evidence, WordsOfATestsNameAreFoundBetweenAnyPunctuation) {
  const Subject project(R"(
    enum { plain, member };
    int fee(int customer) {
      if (customer == plain) return 10;
      return 10 - member;  // FAULT
    })",
                        {"fee(plain)==10", "fee(member)==8"});
  EXPECT_THAT(explanation(project, project.json()),
              HasSubstr("It shares the word \"member\" with the name of a failing test."));
}

TEST(Evidence, WhatPassingTestsHadIsSaidInOneClause) {
  const Subject project(R"(
    _Bool is_late(int hour) { return hour > 17; }
    int fare(int hour, int zone) {
      switch (zone) {  // CHOICE
        case 1: break;
        default: hour += 1;
      }
      if (is_late(hour)) return 5;  // TRUTH
      return 3;
    })",
                        {"fare(9, 1) == 3", "fare(17, 2) == 3"});
  const nlohmann::json report = project.json();
  EXPECT_THAT(explanation(project, report, "TRUTH"),
              HasSubstr("which had is_late(hour) false (once)."));
  EXPECT_THAT(explanation(project, report, "CHOICE"),
              HasSubstr("which had zone choose case 1 (once)."));
}

TEST(Evidence, ARegressionIsPutDownToTheChangeThatAlteredBehaviour) {
  const Subject project(R"(
    int price(int count, int member) {
      int each = 10;
      int gross = count * each;       // HARMLESS
      int rebate = gross / 10;        // FAULT
      int net = gross - rebate;
      if (member > 0) net = net - 1;
      return net;
    })",
                        {"price(0, 0) == 0", "price(3, 0) == 27", "price(5, 1) == 44"});
  ASSERT_EQ(project.sh("culprit run").status, 0);
  project.replace("lib.c", "count * each", "each * count");
  project.replace("lib.c", "gross / 10", "gross / 5");
  project.replace("lib.c", "gross - rebate", "-rebate + gross");
  project.replace("lib.c", "member > 0", "member >= 1");
  const nlohmann::json report = project.json();
  EXPECT_EQ(project.suspect(report).second, 1U);
  EXPECT_THAT(explanation(project, report),
              AllOf(HasSubstr("This has changed since price(3, 0) == 27 last passed."),
                    HasSubstr("first departs from its last passing run")));
  EXPECT_EQ(project.suspect(report).first["evidence"][0]["kind"], "history");
  EXPECT_GT(project.suspect(report).first["evidence"][0]["factor"], 10);
  EXPECT_THAT(explanation(project, project.json("run --no-history")),
              testing::Not(HasSubstr("changed")));
}

TEST(Evidence, TwoUnrelatedBugsGetAListEach) {
  const Subject project(R"(
    int magnitude(int x) {
      if (x < 0)
        return x;  // FIRST
      return x;
    }
    int larger(int a, int b) {
      if (a < b)
        return a;  // SECOND
      return a;
    })",
                        {"magnitude(1) == 1", "magnitude(-1) == 1", "magnitude(-2) == 2",
                         "larger(2, 1) == 2", "larger(1, 2) == 2"});
  const nlohmann::json report = project.json();
  EXPECT_EQ(report["groups"],
            nlohmann::json::parse(
                R"([["magnitude(-1) == 1", "magnitude(-2) == 2"], ["larger(1, 2) == 2"]])"));
  EXPECT_EQ(project.suspect(report, "FIRST").first["group"], 0);
  EXPECT_EQ(project.suspect(report, "SECOND").first["group"], 1);
  EXPECT_THAT(project.sh("culprit report").out,
              AllOf(HasSubstr("Cause 1 of 2: magnitude"), HasSubstr("Cause 2 of 2: larger")));
  EXPECT_EQ(project.json("report --focus 'larger(1, 2) == 2'")["suspects"].size(), 2U);
}

TEST(Evidence, AFunctionThatIsCompiledDifferentlyForTheFailingTestIsNoSurpriseForThat) {
  const Subject project(R"(
    int scale(int x) {
      int size = x < 0 ? -x : x;  // SHARED
    #ifdef CHECKED
      if (size > 1000) return 0;
    #endif
      return size * 2;
    }
    int shifted(int x) { return x + 2; }  // FAULT)",
                        {"scale(2) == 4", "scale(-2) == 4", "shifted(scale(2)) == 5"});
  project.replace("culprit.toml", "-o unit", "-o unit && $CC -w -DCHECKED unit_test.c -o checked");
  project.replace("culprit.toml", "./unit 2", "./checked 2");
  const nlohmann::json report = project.json();
  EXPECT_LT(project.suspect(report).second, project.suspect(report, "SHARED").second);
  EXPECT_THAT(explanation(project, report, "SHARED"),
              AllOf(HasSubstr("ran in 2 passing tests too, but there its function was compiled"),
                    testing::Not(HasSubstr("No passing test"))));
}

TEST(Evidence, CodeThatOnlyReportsTheFailureComesAfterIt) {
  const Subject project(R"(#include <stdio.h>
    int depth;
    int complain(int value) {
      fprintf(stderr, "out of range: %d\n", value);
      depth = depth * 2 + value;  // LATER
      return depth < 0;
    }
    int check(int value) {
      int bound = value > 8 ? value - 1 : value;  // FAULT
      return bound == value || complain(value);
    })",
                        {"check(1)", "check(8)", "check(9)"});
  const nlohmann::json report = project.json();
  EXPECT_THAT(explanation(project, report, "LATER"), HasSubstr("had already gone wrong"));
  EXPECT_THAT(explanation(project, report), testing::Not(HasSubstr("had already gone wrong")));
}

TEST(Evidence, WhenThereIsLittleToGoOnItSaysSo) {
  const Subject project("int one(void) { return 2; }  // FAULT",
                        {"one() == 1", "sizeof(int) == 3"});
  const nlohmann::json report = project.json();
  EXPECT_EQ(project.suspect(report).second, 1U);
  const std::vector<std::string> notes = report["notes"];
  EXPECT_THAT(notes, Contains(HasSubstr("No passing test")));
  EXPECT_THAT(notes, Contains(HasSubstr("sizeof(int) == 3 ran no traced product code")));
}

}  // namespace
}  // namespace culprit::test
