// Harnesses that have no listener.
#include "tests/running/fixture.h"

namespace culprit::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string source = "tests/unit.c";
const std::string includes =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include \"lib.h\"\n";
const std::string one_test = "[[test]]\nname = 'unit'\ncommand = './unit'\n";

Files c_project(const std::string& tests, const std::string& config = c_config()) {
  return with_library({{source, includes + tests}, {"culprit.toml", config}});
}

/// Only a passing case reaches `return x`, so it is a suspect unless the cases were divided.
void expect_fault_ranked(const Scratch& scratch, const Report& report) {
  EXPECT_THAT(report.suspects, Contains(place_of(scratch, "src/lib.c", "FAULT")));
  EXPECT_THAT(report.suspects, Not(Contains(place_of(scratch, "src/lib.c", "return x"))));
}

TEST(TestFunctions, MainCallsThemAndACounterCountsFailures) {
  const Scratch scratch(c_project(R"c(
    static int failures;
    static int allocation_failures, skip_count;
    #define CHECK(c) do { if (!(c)) { printf("FAIL: %s\n", #c); failures++; } } while (0)
    static void test_helper_of_two(void) { CHECK(twice(1) == 2); }
    static void test_setup(void) { set_level(0); }
    static void test_within(void) { test_helper_of_two(); CHECK(clamp(4, 0, 9) == 4); }
    static void test_below(void) { test_helper_of_two(); allocation_failures++; skip_count++; clamp(-1, 0, 9); }
    static void test_above(void) {  /* DEFINED_HERE */
      CHECK(clamp(12, 0, 9) == 9);  /* CHECK_FAILS */
    }
    static void test_setup_2(void) { CHECK(get_level() == 0); }
    static void test_clamps(void) { test_within(); test_above(); test_below(); }
    int main(void) { test_setup(); test_clamps(); test_setup_2(); return failures != 0; })c"));
  const Report report = run_culprit(scratch);
  EXPECT_EQ(report.verdicts(), (Verdicts{{"test_above", "failed"},
                                         {"test_below", "passed"},
                                         {"test_setup_2", "passed"},
                                         {"test_within", "passed"}}));
  const ReportedTest& above = report.tests.at("test_above");
  EXPECT_EQ(above.message, "FAIL: clamp(12, 0, 9) == 9");
  EXPECT_EQ(above.failure, place_of(scratch, source, "CHECK_FAILS"));
  EXPECT_EQ(above.definition, place_of(scratch, source, "DEFINED_HERE"));
  expect_fault_ranked(scratch, report);
}

/// As Unity does it, with the harness in a vendored folder.
TEST(TestFunctions, RegisteredByNameRepeatedAndLeftByLongjmp) {
  Files files = c_project(R"c(
    #include "../vendor/runner.h"
    static void within(void) { equal(clamp(4, 0, 9), 4); }
    static void above(void) {
      equal(clamp(12, 0, 9), 9);  /* CHECK_FAILS */
    }
    static void ignored(void) { char larger_frame[999]; ignore(); }
    static void crashes(void) { crash(NULL); }
    static void hangs(void) { spin(1); }
    static void later(void) { equal(twice(2), 4); }
    static void deeper(void) { RUN(crashes); RUN(hangs); RUN(later); }
    int main(void) {
      for (int round = 0; round < 2; ++round) {
        RUN(within); RUN(above); RUN(ignored); deeper();
      }
      return Runner.TestFailures;
    })c",
                          c_config(one_test, "vendor/runner.c"));
  files["vendor/runner.h"] = R"c(
    #include <setjmp.h>
    extern struct Runner { int NumberOfTests, TestFailures, CurrentTestFailed, CurrentTestIgnored;
                           jmp_buf frame; } Runner;
    void equal(int a, int b), ignore(void), run(void (*test)(void), const char* name);
    #define RUN(f) run(f, #f))c";
  files["vendor/runner.c"] = R"c(
    #include "runner.h"
    struct Runner Runner;
    void equal(int a, int b) { if (a != b) { Runner.CurrentTestFailed = 1; longjmp(Runner.frame, 1); } }
    void ignore(void) { Runner.CurrentTestIgnored = 1; longjmp(Runner.frame, 1); }
    void run(void (*test)(void), const char* name) {
      Runner.NumberOfTests++;
      if (setjmp(Runner.frame) == 0) test();
      if (Runner.CurrentTestFailed) Runner.TestFailures++;
      Runner.CurrentTestFailed = 0;
    })c";
  const Scratch scratch(files);
  Bench bench(scratch);
  const TestRun run = bench.run({.timeout_seconds = 0.5});
  EXPECT_EQ(verdicts_of(run), (Verdicts{{"above", "failed"},
                                        {"above #2", "failed"},
                                        {"crashes", "crashed"},
                                        {"crashes #2", "crashed"},
                                        {"hangs", "timeout"},
                                        {"hangs #2", "skipped"},
                                        {"ignored", "skipped"},
                                        {"ignored #2", "skipped"},
                                        {"later", "passed"},
                                        {"later #2", "passed"},
                                        {"within", "passed"},
                                        {"within #2", "passed"}}));
  EXPECT_EQ(result_of(run, "above").test.failure,
            (SourceLine{source, scratch.line_of(source, "CHECK_FAILS")}));
  EXPECT_EQ(bench.last_place(run, "crashes"), place_of(scratch, "src/lib.c", "CRASH"));
  EXPECT_EQ(bench.last_place(run, "hangs"), place_of(scratch, "src/lib.c", "SPIN"));
  EXPECT_THAT(bench.reached(run, "later"), ElementsAre("twice"));
}

TEST(TestFunctions, MethodsThatAMacroNamesWithReportsAtTheEnd) {
  const Scratch scratch(
      with_library({{"tests/unit.cpp", includes + R"cpp(
#define CASE(f)        \
                         do {                 \
                           if (prepare(#f)) { \
                             try {            \
                               f();           \
                             } catch (int) {  \
                             }                \
                           }                  \
                         } while (0)
#define EQUALS(a, b) equals(__FILE__, __LINE__, a, b)
                       struct Fixture {
                         static inline int fails_counter;
                         static inline char report[999];
                         bool prepare(const char* name) { return puts(name) >= 0; }
                         void equals(const char* file, int line, int a, int b) {
                           if (a == b) return;
                           ++fails_counter;
                           sprintf(report + strlen(report), "%s:%d: wanted %d\n", file, line, b);
                           throw 0;
                         }
                       };
                       struct TestClamp : Fixture {
                         void run() {
                           CASE(above);
                           CASE(within);
                           CASE(operatorAbove);
                         }
                         void within() { EQUALS(clamp(4, 0, 9), 4); }
                         void above() { EQUALS(clamp(12, 0, 9), 9); }  // CHECK_FAILS
                         void operatorAbove() { EQUALS(clamp(99, 0, 7), 7); }
                       };
                       int main() {
                         TestClamp().run();
                         printf("Tests failed: %d\n%s", Fixture::fails_counter, Fixture::report);
                         return Fixture::fails_counter;
                       })cpp"},
                    {"culprit.toml",
                     "build = '$CXX -Isrc -xc++ src/lib.c tests/unit.cpp -o unit'\n" + one_test}}));
  const Report report = run_culprit(scratch);
  EXPECT_EQ(report.verdicts(), (Verdicts{{"TestClamp::above", "failed"},
                                         {"TestClamp::operatorAbove", "failed"},
                                         {"TestClamp::within", "passed"}}));
  EXPECT_EQ(report.tests.at("TestClamp::above").message,
            place_of(scratch, "tests/unit.cpp", "CHECK_FAILS") + ": wanted 9");
}

TEST(TestFunctions, CheckForksForEach) {
  const Scratch scratch(c_project(R"c(
    #include <check.h>
    START_TEST(within) { ck_assert_int_eq(clamp(_i, 0, 9), _i); } END_TEST
    START_TEST(above) { ck_assert_int_eq(clamp(12, 0, 9), 9); } END_TEST  /* CHECK_FAILS */
    START_TEST(crashes) { crash(NULL); } END_TEST
    START_TEST(later) { ck_assert(twice(1) == 2); } END_TEST
    int main(void) {
      Suite* suite = suite_create("all");
      TCase* cases = tcase_create("core");
      tcase_add_loop_test(cases, within, 0, 2);
      tcase_add_test(cases, above);
      tcase_add_test(cases, crashes);
      tcase_add_test(cases, later);
      suite_add_tcase(suite, cases);
      SRunner* runner = srunner_create(suite);
      srunner_run_all(runner, CK_NORMAL);
      int failed = 0;
      failed += srunner_ntests_failed(runner);
      return failed;
    })c",
                                  c_config(one_test, "$(pkg-config --libs check)")));
  const Report report = run_culprit(scratch);
  EXPECT_EQ(report.verdicts(), (Verdicts{{"above", "failed"},
                                         {"crashes", "crashed"},
                                         {"later", "passed"},
                                         {"within", "passed"},
                                         {"within #2", "passed"}}));
  EXPECT_EQ(report.tests.at("above").failure, place_of(scratch, source, "CHECK_FAILS"));
  EXPECT_THAT(report.tests.at("above").message, HasSubstr("clamp(12, 0, 9) == 9"));
}

TEST(TestFunctions, CmockaFailsInALibraryWithoutProbes) {
  const Scratch scratch(c_project(R"c(
    #include <setjmp.h>
    #include <stdarg.h>
    #include <cmocka.h>
    static void test_within(void** state) { assert_int_equal(clamp(4, 0, 9), 4); }
    static void above(void** state) { assert_int_equal(clamp(12, 0, 9), 9); }
    static void test_skips(void** state) { skip(); }
    int main(void) {
      const struct CMUnitTest tests[] = {cmocka_unit_test(test_within), cmocka_unit_test(above),
                                         cmocka_unit_test(test_skips)};
      return cmocka_run_group_tests(tests, NULL, NULL);
    })c",
                                  c_config(one_test, "-lcmocka")));
  EXPECT_EQ(run_culprit(scratch).verdicts(),
            (Verdicts{{"above", "failed"}, {"test_skips", "skipped"}, {"test_within", "passed"}}));
}

TEST(TestFunctions, AssertionsAndResultsAreVerdicts) {
  const Scratch scratch(
      c_project(R"c(
    #include <assert.h>
    static void test_asserts(void) { assert(clamp(12, 0, 9) == 9); }
    static void test_later(void) { assert(twice(1) == 2); }
    static int test_within(void) { return clamp(4, 0, 9) != 4; }
    static int test_above(void) { return clamp(12, 0, 9) != 9; }
    static int test_below(void) { return clamp(-1, 0, 9) != 0; }
    static void test_alone(void) { assert(twice(1) == 2); }
    int main(int count, char** words) {
      if (strcmp(words[1], "results") == 0) return test_within() | test_above() | test_below();
      if (strcmp(words[1], "alone") == 0) return test_alone(), 0;
      test_asserts();
      test_later();
    })c",
                c_config(test_entry("asserts") + test_entry("results") + test_entry("alone"))));
  const Report report = run_culprit(scratch);
  EXPECT_EQ(report.verdicts(), (Verdicts{{"alone", "passed"},
                                         {"test_above", "failed"},
                                         {"test_asserts", "crashed"},
                                         {"test_below", "passed"},
                                         {"test_later", "passed"},
                                         {"test_within", "passed"}}));
  EXPECT_THAT(report.tests.at("test_asserts").message, HasSubstr("clamp(12, 0, 9) == 9"));
}

TEST(TestFunctions, AnUnexplainedFailureIsOneTestUntilConfigurationExplainsIt) {
  const Scratch scratch(c_project(R"c(
    static int status;
    static void grumble(void) { status = 3; puts("oh dear"); }
    static void test_within(void) { if (clamp(4, 0, 9) != 4) grumble(); }
    static void test_above(void) { if (clamp(12, 0, 9) != 9) grumble(); }
    static void spec_below(void) { if (clamp(-1, 0, 9) != 0) grumble(); }
    int main(void) { test_within(); test_above(); spec_below(); return status; })c"));
  const Report report = run_culprit(scratch);
  EXPECT_EQ(report.verdicts(), (Verdicts{{"unit", "failed"}}));
  EXPECT_THAT(report.errors, HasSubstr("which of its cases did is not clear"));
  EXPECT_THAT(report.suspects, Contains(place_of(scratch, "src/lib.c", "FAULT")));

  scratch.write("culprit.toml", c_config("[harness]\nfailure_pattern = '^oh dear'\n" + one_test));
  EXPECT_EQ(run_culprit(scratch).verdicts(),
            (Verdicts{{"test_above", "failed"}, {"test_within", "passed"}}));
  scratch.write(
      "culprit.toml",
      c_config(one_test + "test_functions = 'test_* spec_*'\nfailure_functions = 'grumble'"));
  EXPECT_EQ(
      run_culprit(scratch).verdicts(),
      (Verdicts{{"spec_below", "passed"}, {"test_above", "failed"}, {"test_within", "passed"}}));
  scratch.write("culprit.toml", c_config(one_test + "split = 'none'\nfailure_pattern = 'dear'"));
  EXPECT_EQ(run_culprit(scratch).verdicts(), (Verdicts{{"unit", "failed"}}));
}

TEST(Checks, EachIsACaseWithTheCodeThatMadeWhatItLooksAt) {
  const Scratch scratch(c_project(R"c(
    int gPass, gFail;
    static void expect(const char* testString, int wanted, int found) {
      printf("[%s] %s\n", wanted == found ? "pass" : "fail", testString);
      if (wanted == found) ++gPass; else ++gFail;
    }
    int main(void) {
      for (int i = 0; i < 2; ++i) expect("within", i, clamp(i, 0, 9));
      set_level(clamp(12, 0, 9));
      expect("doubles", 4, twice(2));
      expect("triples", 6, thrice(2));
      expect("level", 9, get_level());  /* CHECK_FAILS */
      expect("below", 0, clamp(-1, 0, 9));
      printf("Pass %d, Fail %d\n", gPass, gFail);
    })c",
                                  c_config(one_test + "pass_output = ', Fail 0'")));
  Bench bench(scratch);
  const TestRun run = bench.run();
  EXPECT_EQ(verdicts_of(run), (Verdicts{{"below", "passed"},
                                        {"doubles", "passed"},
                                        {"level", "failed"},
                                        {"triples", "passed"},
                                        {"within", "passed"},
                                        {"within #2", "passed"}}));
  EXPECT_THAT(bench.reached(run, "level"), ElementsAre("clamp", "get_level", "set_level", "twice"));
  EXPECT_THAT(bench.reached(run, "below"), ElementsAre("clamp"));
  EXPECT_EQ(result_of(run, "level").test.message, "[fail] level");
  EXPECT_EQ(result_of(run, "level").test.failure,
            (SourceLine{source, scratch.line_of(source, "CHECK_FAILS")}));
}

TEST(Checks, AMacroNeedsNoCounterOfPassesAndAssertionsAreSplitOnRequest) {
  const Scratch scratch(c_project(R"c(
    #include <assert.h>
    #define CHECK(c) if (!(c)) failed = 1
    int main(int count, char** words) {
      int failed = 0;
      if (count > 1) {
        assert(clamp(1, 0, 9) == 1 && twice(1) == 2);  /* FIRST */
        assert(clamp(12, 0, 9) == 9);  /* SECOND */
      }
      CHECK(clamp(4, 0, 9) == 4);  /* THIRD */
      CHECK(clamp(12, 0, 9) == 9);  /* FOURTH */
      return failed;
    })c"));
  const auto name = [&](const char* marker) { return place_of(scratch, source, marker).substr(6); };
  const Report report = run_culprit(scratch);
  EXPECT_EQ(report.verdicts(), (Verdicts{{name("THIRD"), "passed"}, {name("FOURTH"), "failed"}}));
  expect_fault_ranked(scratch, report);

  scratch.write("culprit.toml", c_config(test_entry("asserts")));
  EXPECT_EQ(run_culprit(scratch).verdicts(), (Verdicts{{"asserts", "crashed"}}));
  scratch.write("culprit.toml", c_config(test_entry("asserts", "split = 'check'")));
  EXPECT_EQ(run_culprit(scratch).verdicts(),
            (Verdicts{{name("FIRST"), "passed"}, {name("SECOND"), "crashed"}}));
}

/// Prints clamp(X, 0, 9) for the X in its argument or its input.
const std::string tool = R"c(
  int main(int count, char** words) {
    char word[20];
    if (count > 1) strcpy(word, words[1]); else scanf("%19s", word);
    if (strcmp(word, "crash") == 0) return crash(NULL);
    if (strcmp(word, "hang") == 0) return spin(1);
    if (strcmp(word, "bad") == 0) return 2;
    printf("%d\n", clamp(atoi(word), 0, 9));
    return count > 2 && clamp(atoi(word), 0, 9) != atoi(words[2]);
  })c";

Files script_project(const std::string& script, const std::string& interpreter = "sh") {
  Files files =
      c_project(tool, c_config("[[test]]\nname = 'all'\ncommand = '" + interpreter + " run'\n"));
  files["run"] = script;
  return files;
}

TEST(Processes, ExitStatusesAreVerdictsAndTheScriptOutlivesAHang) {
  const Scratch scratch(script_project(R"sh(
    for words in '4 4' '12 9' crash hang '-1 0'; do ./unit $words || status=1; done
    exit $status)sh"));
  const Report report = run_culprit(scratch, "--timeout 0.5");
  EXPECT_EQ(report.verdicts(), (Verdicts{{"unit -1 0", "passed"},
                                         {"unit 12 9", "failed"},
                                         {"unit 4 4", "passed"},
                                         {"unit crash", "crashed"},
                                         {"unit hang", "timeout"}}));
  EXPECT_EQ(scratch.sh(report.tests.at("unit 12 9").reproduce).out, "0\n");
}

TEST(Processes, TheScriptsOutputOverridesStatusesAndItsSummaryMustAgree) {
  const Scratch scratch(script_project(R"py(
import difflib, subprocess
failed = 0
for given, wanted in [("4", "4\n"), ("12", "9\n"), ("bad", ""), ("-1", "0\n")]:
    got = subprocess.run("./unit", input=given, text=True, capture_output=True).stdout
    if got != wanted:
        failed += 1
        print("".join(difflib.unified_diff([wanted], [got])))
print(f"{4 - failed} passed, {failed} failed")
exit(failed)
)py",
                                       "python3"));
  const Report report = run_culprit(scratch);
  EXPECT_EQ(report.verdicts(), (Verdicts{{"unit #1", "passed"},
                                         {"unit #2", "failed"},
                                         {"unit #3", "passed"},
                                         {"unit #4", "passed"}}));
  EXPECT_THAT(report.tests.at("unit #2").message, HasSubstr("-9\n+0"));
  EXPECT_THAT(report.tests.at("unit #2").message, Not(HasSubstr("passed")));
  expect_fault_ranked(scratch, report);

  scratch.replace("run", "{failed} failed", "3 failed");
  EXPECT_EQ(run_culprit(scratch).verdicts(), (Verdicts{{"all", "failed"}}));
}

TEST(Processes, TheStepsOfOneTestStayTogether) {
  const Scratch scratch(script_project("set -e\n./unit 12 >saved\n./unit $(cat saved) 9\n"));
  const Report report = run_culprit(scratch);
  EXPECT_EQ(report.verdicts(), (Verdicts{{"all", "failed"}}));
  EXPECT_THAT(report.suspects, Contains(place_of(scratch, "src/lib.c", "FAULT")));
}

TEST(ExpectedOutput, EachInputFileIsACase) {
  Files files = c_project(tool, c_config(R"toml(
    [[test]]
    name = "clamp"
    command = "./unit < {input}"
    inputs = "cases/*.in"
    expected = "cases/{stem}.out")toml"));
  files.insert({{"cases/within.in", "4"},
                {"cases/within.out", "4\r\n"},
                {"cases/above.in", "12"},
                {"cases/above.out", "9\n"}});
  const Scratch scratch(files);
  const Report report = run_culprit(scratch);
  ASSERT_EQ(report.tests.size(), 2);
  EXPECT_EQ(report.tests.begin()->second.message,
            "The output differs from cases/above.out at line 1.\nexpected: 9\n  actual: 0");
  EXPECT_EQ(report.tests.rbegin()->second.verdict, "passed");
}

}  // namespace
}  // namespace culprit::test
