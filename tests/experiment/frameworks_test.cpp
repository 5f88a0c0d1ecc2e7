// Each framework's ways of failing, as the one test that a fix must mend.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/scratch.h"

namespace culprit::test {
namespace {

void expect_fix_for_each(const std::string& head, const std::string& cases,
                         const std::string& flags, std::initializer_list<const char*> names) {
  const Scratch project(
      {{"culprit.toml",
        fmt::format(
            "build = '$CXX unit_test.cpp lib.cpp -o unit {}'\n[[test]]\ncommand = './unit'\n",
            flags)},
       {"lib.cpp", "int twice(int n) { return n * 3; }\n"},
       {"unit_test.cpp",
        head + "\nint twice(int n);\nvoid throw_if(bool bad) { if (bad) throw 1; }\n" + cases}});
  for (const char* name : names) {
    EXPECT_THAT(project.sh(fmt::format("culprit run --budget 120 --focus '{}'", name)).out,
                testing::ContainsRegex("Fix, passes all . tests: .* return n \\* 2;"))
        << name;
  }
}

const std::string catch_cases = R"(
    TEST_CASE("passes") { CHECK(twice(0) == 0); }
    TEST_CASE("has [brackets]") { CHECK(twice(3) == 6); }
    TEST_CASE("fails") { if (twice(3) != 6)
      FAIL("wrong"); }
    TEST_CASE("throws") { const int six = twice(3);
      REQUIRE_THROWS_AS(throw_if(six == 6), int); })";

TEST(FixesUnder, GoogleTest) {
  expect_fix_for_each("#include <gtest/gtest.h>", R"(
    TEST(T, Passes) { EXPECT_EQ(twice(0), 0); }
    TEST(T, Fails) { if (const int six = twice(3); six != 6)
      ADD_FAILURE() << (six > 6 ? "more" : "less"); }
    TEST(T, Throws) { const int six = twice(3);
      EXPECT_THROW(throw_if(six == 6), int); })",
                      "-lgtest -lgtest_main", {"T.Fails", "T.Throws"});
}

TEST(FixesUnder, Catch2) {
  expect_fix_for_each("#include <catch2/catch.hpp>", catch_cases, "-lCatch2WithMain",
                      {"has [brackets]", "fails", "throws"});
}

TEST(FixesUnder, Doctest) {
  expect_fix_for_each("#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>",
                      catch_cases, "", {"has [brackets]", "fails", "throws"});
}

TEST(FixesUnder, BoostTest) {
  expect_fix_for_each(
      "#define BOOST_TEST_DYN_LINK\n#define BOOST_TEST_MODULE unit\n"
      "#include <boost/test/unit_test.hpp>",
      R"(
    BOOST_AUTO_TEST_CASE(passes) { BOOST_TEST(twice(0) == 0); }
    BOOST_AUTO_TEST_CASE(fails) { if (twice(3) != 6)
      BOOST_ERROR("wrong"); }
    BOOST_AUTO_TEST_CASE(throws) { const int six = twice(3);
      BOOST_CHECK_THROW(throw_if(six == 6), int); })",
      "-lboost_unit_test_framework", {"fails", "throws"});
}

}  // namespace
}  // namespace culprit::test
