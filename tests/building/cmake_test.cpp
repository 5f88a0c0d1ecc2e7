// CMake projects: how they are configured, what is built, and what CTest says of their tests.
#include "tests/building/fixture.h"

namespace culprit::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// Its one test prints the value of the variable SHOWN and whether NDEBUG is defined.
Files showing_project() {
  return {{"CMakeLists.txt", cmake_start + R"(
             set(SHOWN default CACHE STRING "")
             add_executable(show show.c)
             target_compile_definitions(show PRIVATE SHOWN="${SHOWN}")
             add_test(NAME show COMMAND show))"},
          {"show.c", R"(
             #include <stdio.h>
             int main(void) {
               printf(SHOWN);
             #ifdef NDEBUG
               printf(" NDEBUG");
             #endif
             })"}};
}

std::string shown(const Built& built) { return run_process(built.test("show").command).output; }

TEST(CMake, ReadsEveryTestProperty) {
  const Scratch scratch(Files{{"data/keep", ""}, {"CMakeLists.txt", R"cmake(
    cmake_minimum_required(VERSION 3.22)
    project(Properties NONE)
    add_test(NAME "a [1], b" COMMAND echo "$<UPPER_CASE:x y>")
    set_tests_properties("a [1], b" PROPERTIES TIMEOUT 2.5 WILL_FAIL ON SKIP_RETURN_CODE 4
      PASS_REGULAR_EXPRESSION "p;q" FAIL_REGULAR_EXPRESSION f SKIP_REGULAR_EXPRESSION s
      RUN_SERIAL ON RESOURCE_LOCK port DEPENDS off FIXTURES_REQUIRED db
      WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/data ENVIRONMENT "A=1=2;B=b"
      ENVIRONMENT_MODIFICATION "B=path_list_prepend:/x;HOME=unset:")
    add_test(NAME off COMMAND true)
    set_tests_properties(off PROPERTIES DISABLED ON FIXTURES_SETUP up FIXTURES_CLEANUP down)
    add_test(NAME lost COMMAND no-such-program))cmake"}});
  const Built built = build(scratch);
  const TestCommand& test = built.test("a [1], b");
  EXPECT_THAT(test.command.arguments, ElementsAre(testing::EndsWith("/echo"), "X Y"));
  EXPECT_EQ(test.command.directory, project_of(scratch).copy() / "data");
  EXPECT_EQ(test.command.environment, (Files{{"A", "1=2"}, {"B", "/x:b"}}));
  EXPECT_THAT(test.command.unset, ElementsAre("HOME"));
  EXPECT_EQ(test.timeout_seconds, 2.5);
  EXPECT_EQ(test.skip_status, 4);
  EXPECT_TRUE(test.will_fail && test.serial && !test.disabled);
  EXPECT_THAT(test.pass_patterns, ElementsAre("p", "q"));
  EXPECT_THAT(test.fail_patterns, ElementsAre("f"));
  EXPECT_THAT(test.skip_patterns, ElementsAre("s"));
  EXPECT_THAT(test.resource_locks, ElementsAre("port"));
  EXPECT_THAT(test.depends, ElementsAre("off"));
  EXPECT_THAT(test.fixtures_required, ElementsAre("db"));
  EXPECT_TRUE(built.test("off").disabled);
  EXPECT_THAT(built.test("off").fixtures_setup, ElementsAre("up"));
  EXPECT_THAT(built.test("off").fixtures_cleanup, ElementsAre("down"));
  EXPECT_THAT(built.notes, HasSubstr("left out: lost"));
}

TEST(CMake, TakesTheOptionsOfTheUsersBuildAndThenTheCommandLine) {
  const Scratch scratch(showing_project());
  ASSERT_EQ(scratch.sh("CC=gcc cmake -B out/rel -DSHOWN=mine -DCMAKE_BUILD_TYPE=Release").status,
            0);
  EXPECT_EQ(shown(build(scratch, {"-DSHOWN=typed"})), "typed NDEBUG");
  const Built built = build(scratch);
  EXPECT_EQ(shown(built), "mine NDEBUG");
  EXPECT_THAT(built.notes, HasSubstr("the options of out/rel/"));
}

TEST(CMake, ChoosesAPresetAndDoesWithoutOneThatFails) {
  const Scratch scratch(showing_project());
  scratch.write("CMakePresets.json", R"({"version": 3,
    "configurePresets": [
      {"name": "asan", "cacheVariables": {"SHOWN": "asan"}},
      {"name": "dev", "binaryDir": "elsewhere", "environment": {"A": "${presetName}"},
       "cacheVariables": {"SHOWN": "dev", "CMAKE_C_COMPILER": "gcc"}}],
    "testPresets": [{"name": "base", "hidden": true, "environment": {"B": "$env{A}!"}},
                    {"name": "all", "inherits": "base", "configurePreset": "dev"}]})");
  const Built built = build(scratch);
  EXPECT_EQ(shown(built), "dev");
  EXPECT_THAT(built.notes, HasSubstr("preset dev"));
  EXPECT_EQ(built.test("show").command.environment, (Files{{"A", "dev"}, {"B", "dev!"}}));
  EXPECT_EQ(shown(build(scratch, {"--preset", "asan"})), "asan");

  scratch.replace("CMakePresets.json", "CMAKE_C_COMPILER", "CMAKE_TOOLCHAIN_FILE");
  const Built fallback = build(scratch);
  EXPECT_EQ(shown(fallback), "default");
  EXPECT_THAT(fallback.notes, HasSubstr("defaults are used"));
}

TEST(CMake, BuildsWhatTestsNeedAndRebuildsWhatChanged) {
  const Scratch scratch(with_clamp({{"examples/broken.c", "not C"},
                                    {"CMakeLists.txt", cmake_start + R"(
    file(GLOB sources *.c)
    add_executable(unit EXCLUDE_FROM_ALL ${sources})
    add_executable(example examples/broken.c)
    add_library(unused STATIC examples/broken.c)
    add_executable(rejected EXCLUDE_FROM_ALL examples/broken.c)
    add_test(NAME rejected COMMAND ${CMAKE_COMMAND} --build . --target rejected))" +
                                                           cmake_tests}}));
  const Built first = build(scratch);
  ASSERT_THAT(first.build.binaries, ElementsAre(first.test("above").command.arguments[0]));
  EXPECT_EQ(first.status_of("above"), 1);
  const auto linked_at = fs::last_write_time(first.build.binaries[0]);
  EXPECT_EQ(fs::last_write_time(build(scratch).build.binaries[0]), linked_at);

  scratch.sh("sed 's/lo;  /hi;  /' clamp.c > mended.c; touch -d 2001-01-01 mended.c; rm clamp.c");
  EXPECT_EQ(build(scratch).status_of("above"), 0);
}

TEST(CMake, LeavesOutAFuzzerEvenIfATestInstallsTheBuild) {
  const Scratch scratch(with_clamp(
      {{"test/fuzz.c", "not C"}, {"CMakeLists.txt", cmake_start + cmake_unit + cmake_tests + R"(
    add_executable(clamp_fuzzer test/fuzz.c)
    add_library(unused STATIC clamp.c)
    install(TARGETS unused)
    add_test(NAME installs COMMAND ${CMAKE_COMMAND} --install . --prefix staged))"}}));
  EXPECT_EQ(build(scratch).status_of("installs"), 0);
}

TEST(CMake, RunsTestProgramsThatCTestDoesNotKnow) {
  const Scratch scratch(
      with_clamp({{"tool.c", "int main(void) { return 0; }"},
                  {"CMakeLists.txt", cmake_start + cmake_unit + "add_executable(tool tool.c)"}}));
  const Built built = build(scratch);
  EXPECT_THAT(built.names(), ElementsAre("unit"));
  EXPECT_THAT(built.notes, HasSubstr("these programs are run: unit"));
}

TEST(CMake, FallsBackToAScriptThatRunsTheTests) {
  const Scratch scratch(with_clamp({{"scripts/run-tests.sh", "./unit 12 9 || exit 5"},
                                    {"CMakeLists.txt", cmake_start + cmake_unit}}));
  EXPECT_EQ(build(scratch).status_of("scripts/run-tests.sh"), 5);
}

TEST(CMake, UsesMakefilesForAProjectThatNinjaRefuses) {
  const Scratch scratch(with_clamp({{"CMakeLists.txt", cmake_start + R"(
    add_custom_target(made COMMAND ${CMAKE_AR} rc made.a)
    add_executable(unit clamp.c test_clamp.c)
    add_dependencies(unit made)
    target_link_libraries(unit ${CMAKE_BINARY_DIR}/made.a))" +
                                                           cmake_tests}}));
  EXPECT_EQ(build(scratch).status_of("within"), 0);
}

TEST(CMake, AnInstalledGoogleTestStandsInForAFailedDownload) {
  const Scratch scratch(
      Files{{"a_test.cpp", "#include <gtest/gtest.h>\nTEST(A, One) {}\nTEST(A, Two) {}"},
            {"CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.20)
    project(Fetching CXX)
    include(FetchContent)
    FetchContent_Declare(googletest URL file://${CMAKE_SOURCE_DIR}/no-such-file.zip)
    FetchContent_MakeAvailable(googletest)
    add_executable(a a_test.cpp)
    target_link_libraries(a gtest_main GTest::gtest)
    include(GoogleTest)
    gtest_discover_tests(a DISCOVERY_TIMEOUT 120))"}});
  const Built built = build(scratch);
  EXPECT_THAT(built.names(), ElementsAre("A.One", "A.Two"));
  EXPECT_THAT(built.notes, AllOf(HasSubstr("googletest"), HasSubstr("installed copy")));
}

TEST(CMake, DoesNotWaitForADownloadThatKeepsFailing) {
  const Scratch scratch(Files{{"CMakeLists.txt", R"cmake(
    cmake_minimum_required(VERSION 3.20)
    project(Fetching NONE)
    include(FetchContent)
    FetchContent_Declare(Extra DOWNLOAD_COMMAND echo "-- Retry after 5 seconds" COMMAND sleep 1000
                         USES_TERMINAL_DOWNLOAD ON)
    FetchContent_MakeAvailable(Extra))cmake"}});
  EXPECT_THAT(build_error(scratch),
              AllOf(HasSubstr("Could not download extra"), HasSubstr("network")));
}

TEST(CMake, ReusesWhatTheUsersBuildHasDownloaded) {
  const Scratch scratch(
      with_clamp({{"CMakeLists.txt", cmake_start + R"(
    include(FetchContent)
    FetchContent_Declare(Extra URL file://${CMAKE_SOURCE_DIR}/no-such-file.zip)
    FetchContent_MakeAvailable(Extra))" + "\n" +
                                         cmake_unit + cmake_tests},
                  {"build/_deps/extra-src/CMakeLists.txt", "add_test(NAME extra COMMAND true)"}}));
  scratch.write("build/CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=" + scratch.root().string());
  EXPECT_THAT(build(scratch).names(), testing::Contains("extra"));
}

}  // namespace
}  // namespace culprit::test
