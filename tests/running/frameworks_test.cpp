// Each framework that has a listener, with every kind of case that it offers.
#include <fmt/format.h>

#include "tests/running/fixture.h"

namespace culprit::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

const std::string source = "tests/unit.cpp";

Files cpp_project(const std::string& tests, const std::string& flags) {
  return with_library(
      {{source, tests},
       {"culprit.toml",
        fmt::format("build = '$CXX -Isrc -xc++ src/lib.c tests/unit.cpp -o unit {}'\n"
                    "[[test]]\nname = 'unit'\ncommand = './unit'\n",
                    flags)}});
}

/// The case fails at the line marked CHECK_FAILS, and its command runs it and no other.
void expect_located(const Scratch& scratch, const Report& report, const std::string& name) {
  const ReportedTest& test = report.tests.at(name);
  EXPECT_EQ(test.failure, place_of(scratch, source, "CHECK_FAILS"));
  EXPECT_EQ(test.definition, place_of(scratch, source, "DEFINED_HERE"));
  EXPECT_THAT(test.message, HasSubstr("clamp(12, 0, 9)"));
  const Output again = scratch.sh(test.reproduce);
  EXPECT_NE(again.status, 0);
  EXPECT_THAT(again.out + again.err, HasSubstr("clamp(12, 0, 9)"));
  EXPECT_THAT(again.out + again.err, Not(HasSubstr("another case")));
  EXPECT_THAT(report.suspects, Contains(place_of(scratch, "src/lib.c", "FAULT")));
  EXPECT_THAT(report.suspects, Contains(place_of(scratch, "src/lib.c", "CRASH")));
}

TEST(GoogleTest, EveryKindOfCaseIsOneTestAndTheSuiteOutlivesCrashes) {
  const Scratch scratch(cpp_project(R"cpp(
#include <gtest/gtest.h>
#include <unistd.h>
#include "lib.h"
                                      TEST(Clamp, Within) {
                                        puts("another case");
                                        EXPECT_EQ(clamp(4, 0, 9), 4);
                                      }
                                      TEST(Clamp, Above) {              // DEFINED_HERE
                                        EXPECT_EQ(clamp(12, 0, 9), 9);  // CHECK_FAILS
                                      }
                                      TEST(Clamp, DISABLED_Off) { FAIL(); }
                                      TEST(Clamp, Skips) { GTEST_SKIP(); }
                                      TEST(Stops, Segfault) { crash(nullptr); }
                                      TEST(Stops, Abort) { abort(); }
                                      TEST(Stops, Exit) {
                                        twice(1);
                                        exit(0);
                                      }
                                      TEST(Stops, Overflow) { depth(-1); }
                                      TEST(Stops, Hang) { sleep(1000); }
                                      TEST(Stops, Later) { EXPECT_EQ(twice(2), 4); }
                                      struct Param : testing::TestWithParam<int> {};
                                      TEST_P(Param, Keeps) { EXPECT_EQ(clamp(GetParam(), 0, 9), GetParam()); }
                                      INSTANTIATE_TEST_SUITE_P(Some, Param, testing::Values(1, 2));
                                      template <class T>
                                      struct Typed : testing::Test {};
                                      using Types = testing::Types<int, char>;
                                      TYPED_TEST_SUITE(Typed, Types);
                                      TYPED_TEST(Typed, Doubles) { EXPECT_EQ(twice(TypeParam(1)), 2); }
                                      struct Broken : testing::Test {
                                        static void SetUpTestSuite() { abort(); }
                                      };
                                      TEST_F(Broken, Never) {}
                                      TEST(Last, Runs) {}
                                      int main(int count, char** words) {
                                        puts("[  FAILED  ] a banner");
                                        testing::InitGoogleTest(&count, words);
                                        return RUN_ALL_TESTS();
                                      })cpp",
                                    "-lgtest"));
  const Report report = run_culprit(scratch, "--timeout 2 --top 20");
  EXPECT_EQ(report.verdicts(), (Verdicts{{"Broken (outside its tests)", "crashed"},
                                         {"Broken.Never", "skipped"},
                                         {"Clamp.Above", "failed"},
                                         {"Clamp.DISABLED_Off", "skipped"},
                                         {"Clamp.Skips", "skipped"},
                                         {"Clamp.Within", "passed"},
                                         {"Last.Runs", "passed"},
                                         {"Some/Param.Keeps/0", "passed"},
                                         {"Some/Param.Keeps/1", "passed"},
                                         {"Stops.Abort", "crashed"},
                                         {"Stops.Exit", "crashed"},
                                         {"Stops.Hang", "timeout"},
                                         {"Stops.Later", "passed"},
                                         {"Stops.Overflow", "crashed"},
                                         {"Stops.Segfault", "crashed"},
                                         {"Typed/0.Doubles", "passed"},
                                         {"Typed/1.Doubles", "passed"}}));
  expect_located(scratch, report, "Clamp.Above");
  EXPECT_THAT(report.tests.at("Stops.Segfault").message, HasSubstr("Segmentation fault"));
}

/// Sharing one build, and with the oldest language that the framework takes.
TEST(GoogleTest, TracesHoldSetUpAndChildrenAndDoNotDependOnWhatElseRuns) {
  const Scratch scratch(cpp_project(
      R"cpp(
#include <gtest/gtest.h>
#include <sys/wait.h>
#include "lib.h"
        struct Shared : testing::Test {
          static void SetUpTestSuite() { set_level(3); }
        };
        TEST_F(Shared, First) { EXPECT_EQ(get_level(), 3); }
        TEST_F(Shared, Second) { EXPECT_EQ(twice(get_level()), 6); }
        TEST(Child, Dies) { EXPECT_DEATH(crash(nullptr), ""); }
        TEST(Child, DiesAfterExec) {
          GTEST_FLAG_SET(death_test_style, "threadsafe");
          EXPECT_EXIT(_exit(twice(2)), testing::ExitedWithCode(4), "");
        }
        TEST(Child, Forks) {
          if (fork() == 0) _exit(thrice(0));
          wait(nullptr);
        }
        static bool is_prepared;
        TEST(Order, Prepares) { is_prepared = true; }
        TEST(Order, Needs) { EXPECT_TRUE(is_prepared || getenv("GTEST_TOTAL_SHARDS")); })cpp",
      "-std=c++11 -fno-exceptions -fno-rtti -Wall -Wextra -Werror "
      "-lgtest -lgtest_main"));
  Bench bench(scratch);
  Progress last;
  const TestRun whole = bench.run({}, {.progress = [&](const Progress& now) { last = now; }});
  ASSERT_EQ(whole.results.size(), 7);
  EXPECT_EQ(std::pair(last.done, last.total), std::pair(7UL, 7UL));
  for (const TestResult& result : whole.results) EXPECT_EQ(result.test.verdict, Verdict::passed);
  EXPECT_THAT(bench.reached(whole, "Shared.Second"),
              ElementsAre("get_level", "set_level", "twice"));
  EXPECT_THAT(bench.reached(whole, "Child.Dies"), ElementsAre("crash"));
  EXPECT_THAT(bench.reached(whole, "Child.DiesAfterExec"), ElementsAre("twice"));
  EXPECT_THAT(bench.reached(whole, "Child.Forks"), ElementsAre("thrice"));

  testing::internal::CaptureStdout();
  std::size_t sharded = 0;
  for (int shard = 0; shard < 8; ++shard) {
    const TestRun part =
        bench.record({{"GTEST_TOTAL_SHARDS", "8"}, {"GTEST_SHARD_INDEX", std::to_string(shard)}});
    for (const TestResult& result : part.results) {
      EXPECT_EQ(bench.trace(part, result.test.name).visits,
                bench.trace(whole, result.test.name).visits)
          << result.test.name;
      ++sharded;
    }
  }
  EXPECT_THAT(testing::internal::GetCapturedStdout(), HasSubstr("[       OK ] Child.Forks"));
  EXPECT_EQ(sharded, 7);

  // Order.Needs fails without Order.Prepares, which is Culprit's doing and not the user's.
  const TestRun narrowed =
      bench.run({.settled_cases = {{"unit",
                                    {"Shared.First", "Child.Dies", "Child.DiesAfterExec",
                                     "Child.Forks", "Order.Prepares"}}}});
  EXPECT_EQ(verdicts_of(narrowed),
            (Verdicts{{"Order.Needs", "passed"}, {"Shared.Second", "passed"}}));
  EXPECT_THAT(narrowed.narrowed, ElementsAre("unit"));
  EXPECT_EQ(bench.trace(narrowed, "Shared.Second").visits,
            bench.trace(whole, "Shared.Second").visits);

  EXPECT_THAT(bench.run({.settled_commands = {"unit"}}).results, IsEmpty());
  EXPECT_EQ(verdicts_of(bench.run({.only = {"Shared.*"}, .set_aside = {"*.First"}})),
            (Verdicts{{"Shared.First", "skipped"}, {"Shared.Second", "passed"}}));

  bench.build.tests.push_back(bench.build.tests[0]);
  bench.build.tests[1].name = "again";
  EXPECT_EQ(verdicts_of(bench.run({.only = {"Child.Forks"}})),
            (Verdicts{{"Child.Forks [again]", "passed"}, {"Child.Forks [unit]", "passed"}}));
  EXPECT_EQ(verdicts_of(bench.run({.only = {"Child.Forks"},
                                   .settled_commands = {"unit"},
                                   .settled_cases = {{"unit", {"Child.Forks [unit]"}}}})),
            (Verdicts{{"Child.Forks [again]", "passed"}}));
}

TEST(GoogleTest, DiscoveredTestsWithAPrecompiledHeaderAndAProgramThatOnlyIncludesIt) {
  const Scratch scratch(with_library({{"CMakeLists.txt", R"cmake(
    cmake_minimum_required(VERSION 3.20)
    project(Clamp CXX)
    enable_testing()
    include(GoogleTest)
    set_source_files_properties(src/lib.c PROPERTIES LANGUAGE CXX)
    include_directories(src)
    add_executable(unit tests/unit.cpp tests/more.cpp src/lib.c)
    target_precompile_headers(unit PRIVATE <gtest/gtest.h>)
    target_link_libraries(unit gtest gtest_main)
    gtest_discover_tests(unit)
    add_executable(tool src/tool.cpp)
    add_test(NAME tool COMMAND tool))cmake"},
                                      {"src/tool.cpp", "#include <gtest/gtest.h>\nint main() {}"},
                                      {"tests/more.cpp", "TEST(More, Skips) { GTEST_SKIP(); }"},
                                      {source, R"cpp(
#include <gtest/gtest.h>
#include "lib.h"
                                         TEST(Clamp, Within) {
                                           EXPECT_EQ(clamp(4, 0, 9), 4);
                                         }
                                         TEST(Clamp, Above) { EXPECT_EQ(clamp(12, 0, 9), 9); }  // CHECK_FAILS
                                       )cpp"}}));
  const Report report = run_culprit(scratch);
  EXPECT_EQ(report.verdicts(), (Verdicts{{"Clamp.Above", "failed"},
                                         {"Clamp.Within", "passed"},
                                         {"More.Skips", "skipped"},
                                         {"tool", "passed"}}));
  EXPECT_EQ(report.tests.at("Clamp.Above").definition, place_of(scratch, source, "CHECK_FAILS"));
}

/// Before version 1.11, gtest.h includes a header that includes gtest.h.
TEST(GoogleTest, TheListenerFollowsTheOutermostInclusion) {
  const Scratch scratch({{"old/gtest.h", R"cpp(
#ifndef OLD_GTEST
#define OLD_GTEST
#define GTEST_TEST_CLASS_NAME_
#include "gtest.h"
#undef GTEST_TEST_CLASS_NAME_
#include <gtest/gtest.h>
#endif)cpp"},
                         {"unit_test.cpp", "#include \"old/gtest.h\"\nTEST(Old, Works) {}"}});
  const Output output = scratch.sh("culprit-c++ -c unit_test.cpp && nm unit_test.o");
  EXPECT_THAT(output.out, HasSubstr("__culprit_adopt")) << output.err;
}

const std::string catch_cases = R"cpp(
#include <stdio.h>
#include "lib.h"
  TEST_CASE("within") {
    puts("another case");
    REQUIRE(clamp(4, 0, 9) == 4);
  }
  TEST_CASE("above, [far] above") {  // DEFINED_HERE
    SECTION("passes") { CHECK(twice(1) == 2); }
    SECTION("fails") { CHECK(clamp(12, 0, 9) == 9); }  // CHECK_FAILS
  }
  TEST_CASE("crashes") { crash(nullptr); }
  TEST_CASE("expected to fail", "[!shouldfail]") { CHECK(twice(1) == 3); }
  TEST_CASE("may fail", "[!mayfail]") { CHECK(twice(1) == 3); }
  TEST_CASE("hidden", "[.]") { FAIL(); }
  TEST_CASE("later") { CHECK(twice(GENERATE(1, 2)) > 0); }
)cpp";

void expect_catch_cases(const Scratch& scratch, Verdicts more) {
  const Report report = run_culprit(scratch, "--top 20");
  more.insert({{"within", "passed"},
               {"above, [far] above", "failed"},
               {"crashes", "crashed"},
               {"expected to fail", "skipped"},
               {"may fail", "skipped"},
               {"later", "passed"}});
  EXPECT_EQ(report.verdicts(), more);
  expect_located(scratch, report, "above, [far] above");
}

TEST(Catch2, Version2) {
  expect_catch_cases(
      Scratch(cpp_project("#include <catch2/catch.hpp>\n" + catch_cases, "-lCatch2WithMain")), {});
}

fs::path catch2_prefix() {
  if (const char* prefix = std::getenv("CULPRIT_CATCH2")) return prefix;
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  return (cache != nullptr ? cache : fs::path(home != nullptr ? home : "") / ".cache") /
         "culprit-catch2";
}

TEST(Catch2, Version3) {
  const fs::path prefix = catch2_prefix();
  if (!fs::exists(prefix / "include/catch2")) {
    ASSERT_FALSE(std::getenv("CULPRIT_SKIP_NOTHING"))
        << "Catch2 3 is missing: run tests/running/install";
    GTEST_SKIP() << "Catch2 3 is missing: run tests/running/install";
  }
  expect_catch_cases(
      Scratch(cpp_project(
          "#include <catch2/catch_test_macros.hpp>\n"
          "#include <catch2/generators/catch_generators.hpp>\n" +
              catch_cases + "TEST_CASE(\"skips\") { SKIP(); }",
          fmt::format("-I{0}/include -L{0}/lib -Wl,-rpath,{0}/lib -lCatch2Main -lCatch2",
                      prefix.string()))),
      {{"skips", "skipped"}});
}

TEST(Doctest, EveryKindOfCase) {
  const Scratch scratch(cpp_project(R"cpp(
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include "lib.h"
                                      TEST_CASE("within") {
                                        puts("another case");
                                        WARN(false);
                                        CHECK(clamp(4, 0, 9) == 4);
                                      }
                                      TEST_CASE("above, [far] above") {  // DEFINED_HERE
                                        SUBCASE("passes") { CHECK(twice(1) == 2); }
                                        SUBCASE("fails") { CHECK(clamp(12, 0, 9) == 9); }  // CHECK_FAILS
                                      }
                                      TEST_CASE("crashes") { crash(nullptr); }
                                      TEST_CASE("expected to fail" * doctest::should_fail()) { CHECK(twice(1) == 3); }
                                      TEST_CASE("off" * doctest::skip()) { CHECK(false); }
                                      TEST_CASE_TEMPLATE("typed", T, int, char) { CHECK(twice(T(1)) == 2); }
                                      TEST_CASE("within") { CHECK(twice(1) == 2); })cpp",
                                    "-std=c++11"));
  const Report report = run_culprit(scratch, "--top 20");
  EXPECT_EQ(report.verdicts(), (Verdicts{{"above, [far] above", "failed"},
                                         {"crashes", "crashed"},
                                         {"expected to fail", "passed"},
                                         {"off", "skipped"},
                                         {"typed<char>", "passed"},
                                         {"typed<int>", "passed"},
                                         {"within", "passed"},
                                         {"within #2", "passed"}}));
  expect_located(scratch, report, "above, [far] above");
}

TEST(BoostTest, EveryKindOfCase) {
  const Scratch scratch(
      cpp_project(R"cpp(
#define BOOST_TEST_MODULE Unit
#define BOOST_TEST_DYN_LINK
#include <boost/test/unit_test.hpp>
#include "lib.h"
                    namespace utf = boost::unit_test;
                    BOOST_AUTO_TEST_SUITE(clamps)
                    BOOST_AUTO_TEST_CASE(within) {
                      puts("another case");
                      BOOST_TEST(clamp(4, 0, 9) == 4);
                    }
                    BOOST_AUTO_TEST_CASE(above) {        // DEFINED_HERE
                      BOOST_TEST(clamp(12, 0, 9) == 9);  // CHECK_FAILS
                    }
                    BOOST_AUTO_TEST_SUITE_END()
                    BOOST_AUTO_TEST_CASE(crashes) { crash(nullptr); }
                    BOOST_AUTO_TEST_CASE(expected, *utf::expected_failures(1)) { BOOST_TEST(twice(1) == 3); }
                    BOOST_AUTO_TEST_CASE(off, *utf::disabled()) { BOOST_TEST(false); }
                    BOOST_AUTO_TEST_CASE(later) { BOOST_TEST(twice(1) == 2); })cpp",
                  "-lboost_unit_test_framework"));
  const Report report = run_culprit(scratch, "--top 20");
  EXPECT_EQ(report.verdicts(), (Verdicts{{"clamps/above", "failed"},
                                         {"clamps/within", "passed"},
                                         {"crashes", "crashed"},
                                         {"expected", "passed"},
                                         {"later", "passed"},
                                         {"off", "skipped"}}));
  expect_located(scratch, report, "clamps/above");
}

}  // namespace
}  // namespace culprit::test
