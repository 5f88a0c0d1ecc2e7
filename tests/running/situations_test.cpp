// Tests that misbehave, and the settings of the project's own runner.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/runner/testing/test_output.h"
#include "tests/running/fixture.h"

namespace culprit::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// `./unit NAME` does what the name says.
const std::string unit = R"c(
  #include <fcntl.h>
  #include <stdio.h>
  #include <stdlib.h>
  #include <string.h>
  #include <sys/resource.h>
  #include <time.h>
  #include <unistd.h>
  #include "lib.h"
  #define IS(name) (strcmp(words[1], name) == 0)
  static long milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
  }
  int main(int count, char** words) {
    if (IS("above")) return clamp(12, 0, 9) != 9;
    if (IS("crashes")) return crash(NULL);
    if (IS("spins")) return spin(1);
    if (IS("sleeps")) return twice(0) + sleep(1000);
    if (IS("dozes")) return twice(0) + sleep(1);
    if (IS("deep")) return depth(250000) != 250000;
    if (IS("counts")) {
      for (long now = milliseconds(), end = now + 2500; now < end; now = milliseconds()) depth(999);
    }
    if (IS("computes")) {
      for (struct rusage used = {0}; used.ru_utime.tv_sec != 1; getrusage(RUSAGE_SELF, &used)) depth(9999);
    }
    if (IS("reads")) return getchar() != EOF;
    if (IS("closes")) {
      for (int file = 0; file < 1024; ++file) close(file);
    }
    if (IS("floods")) {
      static char block[1 << 20];
      memset(block, 'x', sizeof block);
      for (int i = 0; i < 1100; ++i) write(1, block, sizeof block);
      return puts("\nthe end") > 0 && clamp(12, 0, 9) != 9;
    }
    if (IS("flaky")) return thrice(open("once", O_CREAT | O_EXCL, 0600) >= 0);
    return clamp(4, 0, 9) != 4;
  })c";

Files project_with(const std::string& tests, const std::string& flags = "") {
  return with_library({{"tests/unit.c", unit}, {"culprit.toml", c_config(tests, flags)}});
}

Files cmake_project_with(const std::string& tests) {
  return with_library({{"tests/unit.c", unit}, {"CMakeLists.txt", R"cmake(
    cmake_minimum_required(VERSION 3.20)
    project(Unit C)
    enable_testing()
    add_executable(unit tests/unit.c src/lib.c)
    target_include_directories(unit PRIVATE src)
    function(script name text)
      add_test(NAME ${name} COMMAND sh -c "${text}")
      set_tests_properties(${name} PROPERTIES LABELS any ${ARGN})
    endfunction()
  )cmake" + tests}});
}

TEST(Running, AHangFailsWithATraceAndSlowTestsPass) {
  const Scratch scratch(
      project_with(test_entry("spins") + test_entry("sleeps") + test_entry("counts")));
  Bench bench(scratch);
  const TestRun run = bench.run({.timeout_seconds = 0.6, .jobs = 3});
  EXPECT_EQ(result_of(run, "spins").test.verdict, Verdict::timeout);
  EXPECT_EQ(result_of(run, "sleeps").test.verdict, Verdict::timeout);
  EXPECT_EQ(bench.last_place(run, "spins"), place_of(scratch, "src/lib.c", "SPIN"));
  EXPECT_THAT(bench.reached(run, "sleeps"), ElementsAre("twice"));
  // It computes for four times the limit, but its own loop advances.
  EXPECT_EQ(result_of(run, "counts").test.verdict, Verdict::passed);
}

TEST(Running, AfterTwoHangsTheWaitIsShortOnlyForTestsStuckInTheSamePlace) {
  std::string tests;
  for (const char* number : {"1", "2", "3"}) {
    tests +=
        fmt::format("[[test]]\nname = '{}'\ncommand = './unit sleeps'\ntimeout = 0.3\n", number);
  }
  const Scratch scratch(project_with(tests + test_entry("dozes")));
  scratch.replace("tests/unit.c", "twice(0) + sleep(1);", "thrice(0) + sleep(4);");
  Bench bench(scratch);
  bench.build.tests[2].timeout_seconds = 3600;
  EXPECT_EQ(verdicts_of(bench.run({.jobs = 1})),
            (Verdicts{{"1", "timeout"}, {"2", "timeout"}, {"3", "timeout"}, {"dozes", "passed"}}));
}

TEST(Running, WhatOnlyTracingCausesIsNoFailure) {
  const Scratch scratch(project_with(test_entry("deep") + test_entry("computes", "timeout = 0.5") +
                                     test_entry("dozes") + test_entry("sleeps", "timeout = 0.5")));
  EXPECT_EQ(
      run_culprit(scratch).verdicts(),
      (Verdicts{
          {"computes", "passed"}, {"deep", "passed"}, {"dozes", "passed"}, {"sleeps", "timeout"}}));
}

TEST(Running, AFloodOfOutputInputAndClosedDescriptorsStallNothing) {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  GTEST_SKIP() << "A sanitizer cannot start under a limit on memory";
#endif
  const Scratch scratch(
      project_with(test_entry("floods") + test_entry("reads") + test_entry("closes")));
  // The limit is on Culprit's heap, and is lifted again for the tests.
  scratch.replace("culprit.toml", "./unit floods", "ulimit -S -d unlimited; ./unit floods");
  const Report report = run_culprit(scratch, "", "ulimit -S -d 600000; culprit run");
  EXPECT_EQ(report.verdicts(),
            (Verdicts{{"closes", "passed"}, {"floods", "failed"}, {"reads", "passed"}}));
  EXPECT_THAT(report.tests.at("floods").message, HasSubstr("the end"));
  EXPECT_LT(report.tests.at("floods").message.size(), 3000);
}

TEST(Running, ASanitizerReportInMidSuiteIsACrash) {
  const Scratch scratch(
      with_library({{"tests/unit.c", R"c(
    #include <stdlib.h>
    #include "lib.h"
    static void test_before(void) { twice(1); }
    static void test_freed(void) { int* p = malloc(sizeof *p); free(p); crash(p); }
    static void test_later(void) { twice(2); }
    int main(void) { test_before(); test_freed(); test_later(); })c"},
                    {"culprit.toml", c_config(test_entry("all"), "-fsanitize=address")}}));
  Bench bench(scratch);
  const TestRun run = bench.run();
  EXPECT_EQ(
      verdicts_of(run),
      (Verdicts{{"test_before", "passed"}, {"test_freed", "crashed"}, {"test_later", "passed"}}));
  EXPECT_THAT(result_of(run, "test_freed").test.message, HasSubstr("heap-use-after-free"));
  EXPECT_EQ(bench.last_place(run, "test_freed"), place_of(scratch, "src/lib.c", "CRASH"));
}

TEST(Running, AFlakyTestIsReportedAndKeptOutOfTheEvidence) {
  const Scratch scratch(
      project_with(test_entry("flaky") + test_entry("within") + test_entry("above")));
  const Report report = run_culprit(scratch, "-j 1 --top 50");
  EXPECT_EQ(report.verdicts(),
            (Verdicts{{"above", "failed"}, {"flaky", "flaky"}, {"within", "passed"}}));
  EXPECT_THAT(report.suspects, Contains(place_of(scratch, "src/lib.c", "FAULT")));
  EXPECT_THAT(report.suspects, testing::Not(Contains(place_of(scratch, "src/lib.c", "thrice"))));
}

TEST(Running, ALongRedTestCanBeSetAsideAndOthersFiltered) {
  const Scratch scratch(project_with("set_aside = ['spi*']\n" + test_entry("spins") +
                                     test_entry("within") + test_entry("above")));
  EXPECT_EQ(run_culprit(scratch).verdicts(),
            (Verdicts{{"above", "failed"}, {"spins", "skipped"}, {"within", "passed"}}));
  const Report aside = run_culprit(scratch, "--set-aside above");
  EXPECT_EQ(aside.status, 0);
  EXPECT_EQ(aside.tests.at("above").verdict, "skipped");
  EXPECT_EQ(run_culprit(scratch, "--no-history --only 'w*'").verdicts(),
            (Verdicts{{"within", "passed"}}));
}

TEST(Running, ADamagedTraceIsNamedAndTheRestIsUsed) {
  const Scratch scratch(project_with(test_entry("within") + test_entry("above") + R"toml(
    [[test]]
    name = "cut"
    command = "./unit x; truncate -s 200 $CULPRIT_TRACES/*"
    [[test]]
    name = "scrambled"
    command = "./unit x; yes | head -c 400 | dd of=$(echo $CULPRIT_TRACES/*) bs=1 seek=128 conv=notrunc"
    [[test]]
    name = "incomplete"
    command = "./unit x; printf 1 | dd of=$(echo $CULPRIT_TRACES/*) bs=1 seek=44 conv=notrunc")toml"));
  const Report report = run_culprit(scratch);
  for (const std::string name : {"cut", "scrambled", "incomplete"}) {
    EXPECT_EQ(report.tests.at(name).verdict, "passed");
    EXPECT_THAT(report.errors, HasSubstr(name + ": Skipped the trace"));
  }
  EXPECT_THAT(report.suspects, Contains(place_of(scratch, "src/lib.c", "FAULT")));
}

TEST(Running, ACommandInheritsNothingFromTheOneBefore) {
  const Scratch scratch(project_with(R"toml(
    [[test]]
    name = "a litters"
    command = "./unit above; echo litter; yes | head -c 30000 1<>$(echo $CULPRIT_TRACES/*)"
    environment = { LITTER = "yes" }
    [[test]]
    name = "b is clean"
    command = 'test -z "$LITTER" && test ! -s $CULPRIT_OUTPUT && ./unit within'
    [[test]]
    name = "c ends its supervisor"
    command = "kill -KILL $PPID"
    [[test]]
    name = "d runs nothing"
    command = "true")toml"));
  Bench bench(scratch);
  const TestRun run = bench.run({.jobs = 1});
  EXPECT_EQ(verdicts_of(run), (Verdicts{{"a litters", "passed"},
                                        {"b is clean", "passed"},
                                        {"c ends its supervisor", "crashed"},
                                        {"d runs nothing", "passed"}}));
  EXPECT_THAT(bench.reached(run, "b is clean"), Contains("clamp"));
  EXPECT_FALSE(result_of(run, "d runs nothing").trace);
}

TEST(Running, TheUsersDefinesAreKeptAndAFailureThatVanishesIsNamed) {
  const Scratch scratch(with_library({{"CMakeLists.txt", R"cmake(
    cmake_minimum_required(VERSION 3.20)
    project(Unit C)
    enable_testing()
    add_executable(unit tests/unit.c src/lib.c)
    add_test(NAME release COMMAND unit)
    add_test(NAME optimised COMMAND unit optimised))cmake"},
                                      {"tests/unit.c", R"c(
    int twice(int);
    int main(int count, char** words) {
    #ifdef NDEBUG
      if (count == 1) return twice(1);
    #endif
    #ifdef __OPTIMIZE__
      return 1;
    #endif
    })c"}}));
  scratch.sh(
      "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build && ctest --test-dir build");
  const Report report = run_culprit(scratch);
  EXPECT_EQ(report.verdicts(), (Verdicts{{"optimised", "passed"}, {"release", "failed"}}));
  EXPECT_THAT(report.errors, HasSubstr("optimised failed in your last run"));
}

TEST(Running, CTestsPropertiesAreHonoured) {
  const Scratch scratch(cmake_project_with(R"cmake(
    script(will_fail "./unit above" WILL_FAIL ON)
    script(wont_fail "./unit within" WILL_FAIL ON)
    script(off "false" DISABLED ON)
    script(skip_status "exit 77" SKIP_RETURN_CODE 77)
    script(skip_output "echo later && false" SKIP_REGULAR_EXPRESSION "^lat")
    script(pass_output "echo one && echo two && false" PASS_REGULAR_EXPRESSION "one.two")
    script(no_pass_output "echo one && echo two" PASS_REGULAR_EXPRESSION "^two")
    script(fail_output "echo oops" FAIL_REGULAR_EXPRESSION "o+ps")
    script(place "test -e lib.c -a $WORD = yes" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/src
           ENVIRONMENT WORD=yes)
    script(stop_server "kill $(cat pid) && rm pid" FIXTURES_CLEANUP server)
    script(client "kill -0 $(cat pid)" FIXTURES_REQUIRED server)
    script(start_server "sleep 100 & echo $! >pid" FIXTURES_SETUP server)
    script(broken "false" FIXTURES_SETUP broken)
    script(stranded "true" FIXTURES_REQUIRED broken)
    script(second "rm first" DEPENDS first)
    script(first "touch first"))cmake"));
  Bench bench(scratch);
  EXPECT_EQ(verdicts_of(bench.run()), (Verdicts{{"will_fail", "passed"},
                                                {"wont_fail", "failed"},
                                                {"off", "skipped"},
                                                {"skip_status", "skipped"},
                                                {"skip_output", "skipped"},
                                                {"pass_output", "passed"},
                                                {"no_pass_output", "failed"},
                                                {"fail_output", "failed"},
                                                {"place", "passed"},
                                                {"stop_server", "passed"},
                                                {"client", "passed"},
                                                {"start_server", "passed"},
                                                {"broken", "failed"},
                                                {"stranded", "skipped"},
                                                {"second", "passed"},
                                                {"first", "passed"}}));
  EXPECT_EQ(verdicts_of(bench.run({.only = {"client"}})), (Verdicts{{"client", "passed"}}));
  EXPECT_FALSE(fs::exists(bench.build.tests[0].command.directory / "pid"));
  EXPECT_TRUE(fs::is_empty(bench.project.state / "attempts"));
}

TEST(Running, RecordingCTestGivesItsNamesAndVerdicts) {
  const Scratch scratch(cmake_project_with(R"cmake(
    add_test(NAME crashes COMMAND unit crashes)
    script(two_steps "./unit within && ./unit above")
    script(will_fail "./unit above" WILL_FAIL ON)
    script(within "./unit within"))cmake"));
  scratch.sh(
      "CC=culprit-cc cmake -B build && cmake --build build && "
      "culprit record -- ctest --test-dir build");
  EXPECT_EQ(run_culprit(scratch, "", "culprit report").verdicts(),
            (Verdicts{{"crashes", "crashed"},
                      {"two_steps", "failed"},
                      {"will_fail", "passed"},
                      {"within", "passed"}}));
}

/// Runs shell commands, which need no build.
class Scripts : public testing::Test {
 protected:
  TestCommand& add(const std::string& name, const std::string& script) {
    return build_.tests.emplace_back(
        TestCommand{.name = name, .command = {{"sh", "-c", script}, scratch_.root(), {}, {}, {}}});
  }
  TestRun run(const TestOptions& options) {
    Catalog catalog;
    return run_tests({scratch_.root(), scratch_.state()}, build_, options, catalog, {});
  }

  Scratch scratch_;
  Build build_;
};

TEST_F(Scripts, RunSideBySideExceptWhereLocksAndSerialTestsForbid) {
  add("waits", "until test -e signal; do sleep 0.05; done");
  add("signals", "touch signal");
  for (const std::string name : {"a", "b"}) {
    add(name, "echo in >>lock; sleep 0.2; echo out >>lock").resource_locks = {"port"};
  }
  add("alone", "echo in >>lock; sleep 0.2; echo out >>lock").serial = true;
  for (const TestResult& result : run({.jobs = 4}).results) {
    EXPECT_EQ(result.test.verdict, Verdict::passed) << result.test.name;
  }
  EXPECT_EQ(scratch_.read("lock"), "in\nout\nin\nout\nin\nout\n");
}

TEST_F(Scripts, TestsThatShareAFileGetTheVerdictsOfASerialRun) {
  add("holds", "mkdir port; until test -e tried; do sleep 0.05; done; rmdir port");
  add("wants", "mkdir port && rmdir port; status=$?; touch tried; exit $status");
  const TestRun result = run({.jobs = 2});
  EXPECT_EQ(verdicts_of(result), (Verdicts{{"holds", "passed"}, {"wants", "passed"}}));
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("wants failed beside other tests")));
}

TEST_F(Scripts, KnownFailuresGoFirstAndTestsThatPassOnlyInOrderStillPass) {
  add("makes", "echo makes >>order; touch file");
  add("takes", "echo takes >>order; rm file");
  EXPECT_EQ(verdicts_of(run({.jobs = 1, .known_failing = {"takes"}})),
            (Verdicts{{"makes", "passed"}, {"takes", "passed"}}));
  EXPECT_THAT(scratch_.read("order"), testing::StartsWith("takes\nmakes\n"));
}

TEST_F(Scripts, AnotherStatusCanMeanAPass) {
  add("right", "exit 2").harness.expected_status = 2;
  add("wrong", "exit 0").harness.expected_status = 2;
  const TestRun result = run({});
  EXPECT_EQ(verdicts_of(result), (Verdicts{{"right", "passed"}, {"wrong", "failed"}}));
  EXPECT_EQ(result_of(result, "wrong").test.message, "Exited with status 0 instead of 2.");
}

TEST_F(Scripts, AMissingProgramFails) {
  add("missing", "").command.arguments = {"./no-such-program"};
  const TestCase test = run({}).results.at(0).test;
  EXPECT_EQ(test.verdict, Verdict::failed);
  EXPECT_THAT(test.message, HasSubstr("cannot run ./no-such-program"));
}

TEST_F(Scripts, RerunsOfManyFailuresAreBounded) {
  for (int i = 0; i < 8; ++i) add(std::to_string(i), "sleep 1; false");
  const TestRun result = run({.jobs = 8});
  EXPECT_EQ(std::ranges::count_if(result.results,
                                  [](const auto& each) { return is_failure(each.test.verdict); }),
            8);
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("were not run again")));
}

TEST(TestOutput, SummariesAreToldFromTheLinesOfOneCase) {
  for (const char* line :
       {"9 passed, 2 failed, 0 errored, 7 skipped", "Pass 520, Fail 2", "Tests failed: 2",
        "99%: Checks: 4884, Failed: 2", "80% tests passed, 2 tests failed out of 10", "# FAIL:  2",
        "\x1b[0;32mtest results: 55 total, 2 failed.\x1b[0m", "7 Tests 2 Failures 1 Ignored",
        "Total: 7 Passed: 5 Failed: 2", "2 failures", "60%: Checks: 5, Failures: 1, Errors: 1"}) {
    EXPECT_THAT(summed_up_failures(line), ElementsAre(2)) << line;
  }
  for (const char* line :
       {"test 3 failed", "FAIL: 3", "tests/3 failed", "case 12 FAILED, 3 tests left",
        "FAILED tests/a.c:12", "not ok 4 - passes through"}) {
    EXPECT_THAT(summed_up_failures(line), IsEmpty()) << line;
    EXPECT_TRUE(sounds_like_failure(line)) << line;
  }
  for (const char* line :
       {"run testcase: fail.txt", "test_failure_paths ok", "tests/fail/a.json"}) {
    EXPECT_FALSE(sounds_like_failure(line)) << line;
  }
}

TEST(HarnessRules, MistakesAreRefused) {
  HarnessRules rules;
  EXPECT_THROW(set_harness_key(rules, "split", "functions"), Error);
  EXPECT_THROW(set_harness_key(rules, "failure_pattern", "(unclosed"), Error);
}

}  // namespace
}  // namespace culprit::test
