// Which tests run again after a change, and what is shown in the meantime.
#include <gmock/gmock.h>

#include "analysis/pipeline/pipeline.h"
#include "tests/store/fixture.h"

namespace culprit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

const Names clamp_tests{"clamp high", "clamp low", "clamp mid"};
const Names all_tests{"clamp high", "clamp low", "clamp mid", "sum", "weight"};

TEST(Incremental, RunsOnlyWhatAnEditCouldAffect) {
  const Calc calc;
  EXPECT_EQ(calc.run(0), all_tests);
  const std::uint64_t revision = state_revision(calc.project());
  EXPECT_THAT(calc.run(0), IsEmpty());
  EXPECT_EQ(state_revision(calc.project()), revision);

  calc.replace("src/calc.c", "int clamp", "// A comment.\n\nint clamp");
  EXPECT_THAT(calc.run(0), IsEmpty());

  calc.replace("src/calc.c", "int sum(int n) {",
               "static int one(void) { return 1; }\nint sum(int n) {");
  calc.replace("src/calc.c", "i = 1", "i = one()");
  EXPECT_THAT(calc.expect(0, "culprit run").err, HasSubstr("Ran 1 of 5 tests, and reused 4"));

  calc.break_clamp();
  EXPECT_EQ(calc.run(1), clamp_tests);
  EXPECT_EQ(calc.run(1), Names{"clamp high"});
  EXPECT_EQ(latest_diagnosis(calc.project())->suspects.at(0).line(),
            calc.line_of("src/calc.c", "FAULT"));
}

TEST(Incremental, ANewFailureIsCheckedWithTheCasesBeforeItAndNoOthers) {
  const Calc calc;
  calc.write("culprit.toml", R"toml(
    build = "$CC -o program cases/cases_test.c src/calc.c"
    [[test]]
    command = "./program")toml");
  calc.write("cases/cases_test.c", R"c(
    #include <stdio.h>
    #include <stdlib.h>
    #include "../src/calc.h"
    static int failures;
    #define CASE(name, holds)                     \
      static void name(void) {                    \
        FILE* ran = fopen(getenv("RAN"), "a");    \
        fputs(#name "\n", ran);                   \
        fclose(ran);                              \
        if (!(holds)) ++failures;                 \
      }
    CASE(test_before, sum(4) == 10)
    CASE(test_clamp, clamp(12, 0, 9) == 9)
    CASE(test_later, weight(1) == 3)
    int main(void) {
      test_before();
      test_clamp();
      test_later();
      return failures;
    })c");
  EXPECT_EQ(calc.run(0), (Names{"test_before", "test_clamp", "test_later"}));
  calc.break_clamp();
  EXPECT_EQ(calc.run(1), (Names{"test_before", "test_clamp"}));
  EXPECT_THAT(verdicts(calc.report()),
              ElementsAre(Pair("test_before", "passed"), Pair("test_clamp", "failed"),
                          Pair("test_later", "passed")));
}

TEST(Incremental, AnEndlessLoopInATestThatPassedIsToldByItsWork) {
  const Calc calc;
  calc.run(0);
  calc.replace("src/calc.c", "++i)", "i |= 1)");
  calc.run(1);
  EXPECT_EQ(verdicts(calc.report()).at("sum"), "timeout");
  EXPECT_THAT(calc.report(), HasSubstr("over 1,000 times the work of its last pass"));
}

TEST(Incremental, RunsEverythingAfterAChangeThatTracesCannotShow) {
  const Calc calc;
  calc.run(0);
  calc.replace("src/calc.c", "3, 5}", "3, 7}");
  EXPECT_EQ(calc.run(0), all_tests);
  calc.write("data/input.txt", "new");
  EXPECT_THAT(calc.expect(0, "culprit run").err, HasSubstr("since data/input.txt changed"));
  calc.expect(0, "ln -s input.txt data/link");
  EXPECT_EQ(calc.run(0), all_tests);
  calc.write("src/calc.c", calc.read("src/calc.c") + "int usleep(unsigned n) { return !n; }\n");
  EXPECT_EQ(calc.run(0), all_tests);
  EXPECT_EQ(calc.run(0, "--no-history"), all_tests);
  EXPECT_EQ(calc.run(0, "--timeout 500"), all_tests);
  EXPECT_THAT(
      calc.expect(0, ": >$RAN; TZ=Asia/Tokyo culprit run --timeout 500 >&2; wc -l <$RAN").out,
      "5\n");
}

TEST(Incremental, NoticesThatAWeakFunctionIsOverridden) {
  const Calc calc;
  calc.replace("src/calc.c", "int sum", "__attribute__((weak)) int sum");
  calc.write("src/more.c", "int unused(void) { return 0; }\n");
  calc.replace("Makefile", "src/calc.o", "src/calc.o src/more.o");
  calc.run(0);
  calc.write("src/more.c", calc.read("src/more.c") + "int sum(int n) { return n; }\n");
  EXPECT_EQ(calc.run(1), Names{"sum"});
}

TEST(Incremental, RunsACommandAgainWithTheFixtureThatItReads) {
  const Calc calc;
  calc.write("CMakeLists.txt", R"cmake(
    cmake_minimum_required(VERSION 3.20)
    project(calc C)
    enable_testing()
    add_executable(unit src/calc.c tests/main.c)
    add_test(NAME make COMMAND unit sum)
    add_test(NAME use COMMAND unit weight)
    add_test(NAME other COMMAND unit "clamp low")
    set_tests_properties(make PROPERTIES FIXTURES_SETUP data)
    set_tests_properties(use PROPERTIES FIXTURES_REQUIRED data))cmake");
  fs::remove(calc.root() / "culprit.toml");
  fs::remove(calc.root() / "Makefile");
  calc.run(0);
  calc.replace("src/calc.c", "i = 1", "i = 0");
  EXPECT_EQ(calc.run(0), (Names{"sum", "weight"}));
}

TEST(Incremental, AFilteredRunShowsNoOtherVerdictAndLosesNone) {
  const Calc calc;
  calc.run(0);
  calc.break_clamp();
  EXPECT_EQ(calc.run(0, "--only 'clamp low'"), Names{"clamp low"});
  EXPECT_THAT(verdicts(calc.report()), ElementsAre(Pair("clamp low", "passed")));
  EXPECT_THAT(calc.report(), HasSubstr("Only the tests that match clamp low were run."));

  const Names ran = calc.run(1);
  EXPECT_TRUE(ran.contains("clamp high") && ran.contains("clamp mid") && !ran.contains("sum"));
  EXPECT_EQ(verdicts(calc.report()).size(), 5);
  EXPECT_THAT(calc.expect(2, "culprit run --only nonesuch").err, HasSubstr("nonesuch"));
}

TEST(Latest, ReadingCreatesNothing) {
  const Calc calc;
  EXPECT_FALSE(latest_diagnosis(calc.project()));
  EXPECT_EQ(latest_knowledge(calc.project()), nullptr);
  EXPECT_EQ(state_revision(calc.project()), 0);
  EXPECT_THAT(tested_sources(calc.project()), IsEmpty());
  restore_dismissed_lines(calc.project());
  calc.expect(2, "culprit export ../bundle");
  calc.expect(0, "culprit clean");
  EXPECT_FALSE(fs::exists(calc.state()));
}

TEST(Latest, KeepsWhatWasTestedAndSaysWhatHasChangedSince) {
  const Calc calc;
  calc.write("data.txt", "one");
  calc.run(0);
  calc.break_clamp();
  calc.run(1);
  const std::string tested = calc.read("src/calc.c");
  EXPECT_THAT(latest_diagnosis(calc.project())->stale_files, IsEmpty());

  calc.write("src/calc.c", "this does not compile");
  calc.write("data.txt", "two");
  calc.expect(2, "touch tests/main.c; culprit run");
  const Diagnosis diagnosis = *latest_diagnosis(calc.project(), {.method = Method::ochiai});
  EXPECT_THAT(diagnosis.stale_files, ElementsAre("data.txt", "src/calc.c"));
  EXPECT_THAT(diagnosis.suspects.at(0).source, HasSubstr("FAULT"));
  EXPECT_EQ(tested_sources(calc.project()).at("src/calc.c"), tested);

  const auto knowledge = latest_knowledge(calc.project());
  ASSERT_THAT(knowledge->last_green, ElementsAre(testing::Key("clamp high")));
  Names retired;
  for (const Visit& visit :
       unpack(knowledge->last_green.at("clamp high"), knowledge->catalog.size()).visits) {
    const FunctionId id = knowledge->catalog[visit.observation].function;
    if (knowledge->program.find(id) == nullptr)
      retired.insert(knowledge->retired.functions.at(id)->name);
  }
  EXPECT_EQ(retired, Names{"clamp"});

  calc.write("src/calc.c", tested);
  calc.run(1, "--no-history");
  EXPECT_THAT(latest_knowledge(calc.project())->last_green, IsEmpty());
  calc.run(1);
  EXPECT_EQ(latest_knowledge(calc.project())->last_green.size(), 1);
}

TEST(Latest, ADismissedLineStaysOutUntilItsTextChanges) {
  const Calc calc;
  calc.break_clamp();
  calc.run(1);
  const auto fault = [&] { return SourceLine{"src/calc.c", calc.line_of("src/calc.c", "FAULT")}; };
  const auto is_listed = [&] {
    return std::ranges::count(latest_diagnosis(calc.project())->suspects, fault().line,
                              &Suspect::line) > 0;
  };
  const std::uint64_t revision = state_revision(calc.project());
  dismiss_line(calc.project(), fault());
  EXPECT_NE(state_revision(calc.project()), revision);
  EXPECT_FALSE(is_listed());
  restore_dismissed_lines(calc.project());
  EXPECT_TRUE(is_listed());

  dismiss_line(calc.project(), fault());
  calc.replace("src/calc.c", "int clamp", "\n\nint clamp");
  calc.run(1);
  EXPECT_FALSE(is_listed());
  calc.replace("src/calc.c", "low;  // FAULT", "low + 1;  // FAULT");
  calc.run(1);
  EXPECT_TRUE(is_listed());
  EXPECT_THROW(dismiss_line(calc.project(), {"src/calc.c", 999}), Error);
}

TEST(Run, IsNeverAllClearWithoutATraceOfProductCode) {
  const Calc calc;
  calc.write("culprit.toml", "build = \"make -s\"\n[[test]]\nname = \"t\"\ncommand = \"true\"\n");
  EXPECT_THAT(calc.expect(2, "culprit run").err, HasSubstr("no test left a trace of product code"));
  calc.expect(
      0,
      "mv src/calc.c tests/; sed -i s,src/calc.o,tests/calc.o, Makefile; sed -i 1d tests/calc.c");
  EXPECT_THAT(calc.expect(2, "culprit run").err, HasSubstr("no product code was instrumented"));
  EXPECT_FALSE(latest_diagnosis(calc.project()));
}

}  // namespace
}  // namespace culprit::test
