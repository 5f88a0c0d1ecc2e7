// What makes a change a fix, and how it is written.
#include <gmock/gmock.h>

#include "analysis/experiment/suite.h"
#include "analysis/pipeline/experimenting.h"
#include "tests/cli/subject.h"
#include "tests/experiment/stored.h"

namespace culprit::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

constexpr const char* off_by_one = R"c(
int is_adult(int age) {
  return age > 18;  // FAULT
})c";
const std::vector<std::string> ages = {"!is_adult(17)", "is_adult(19)", "is_adult(40)",
                                       "is_adult(18)"};

json all_fixes(const json& report) {
  json fixes = json::array();
  for (const json& suspect : report["suspects"])
    fixes.insert(fixes.end(), suspect["fixes"].begin(), suspect["fixes"].end());
  return fixes;
}

TEST(Fixes, KeepEveryOtherByteAndFollowTheFilesStyle) {
  const std::string head =
      "\xef\xbb\xbf/* caf\xe9 */\r\n"
      "int sign(int x)\r\n{\r\n\tif(x<0)\r\n\t{\r\n\t\treturn -1;\r\n\t}\r\n\treturn 1;\r\n}\r\n"
      "int first(const char* text)\r\n{\r\n";
  const std::string tail = "\t/* One byte. */\r\n\treturn *text; // FAULT\r\n}";
  const Subject subject(head + tail, {"first(\"a\") == 97", "first(\"\") == 0", "first(0) == 0"});
  subject.json("run --budget 120");
  ASSERT_EQ(subject.sh("culprit fix --apply 1").status, 0);
  EXPECT_EQ(subject.read("lib.c"),
            head + "\tif(text==0)\r\n\t{\r\n\t\treturn 0;\r\n\t}\r\n" + tail);
}

TEST(Fixes, AreVerifiedOnTheirVeryText) {
  const Subject subject(off_by_one, ages);
  subject.write("culprit.toml",
                subject.read("culprit.toml") + "[[test]]\ncommand = \"! grep '>=' lib.c\"\n");
  const json fixes = all_fixes(subject.json("run --budget 120"));
  ASSERT_FALSE(fixes.empty());
  EXPECT_EQ(fixes[0]["verified"], true);
  EXPECT_THAT(fixes[0]["summary"].get<std::string>(), Not(HasSubstr(">=")));
  EXPECT_EQ(subject.read("lib.c"), off_by_one);
  EXPECT_EQ(read_file(project_of(subject).copy() / "lib.c"), off_by_one);
}

TEST(Fixes, AreNotVerifiedByARunOfSomeTests) {
  const Subject subject(off_by_one, ages);
  const json report = subject.json("run --budget 120 --only 'is_adult*'");
  ASSERT_FALSE(all_fixes(report).empty());
  for (const json& fix : all_fixes(report)) EXPECT_EQ(fix["verified"], false);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("only in a run of all tests"));
}

TEST(Fixes, ThatRanOutOfTimeAreVerifiedOrDroppedLater) {
  const Subject subject(off_by_one, ages);
  subject.json("run --budget 120");
  const Project project = project_of(subject);
  Findings findings = *Store::open(project.state)->findings();
  Cure right = *std::ranges::find(findings.cures, Cure::Standing::verified, &Cure::standing);
  right.standing = Cure::Standing::unverified;
  Cure wrong = right;
  wrong.change.edits = {
      {static_cast<std::uint32_t>(std::string_view(off_by_one).find("18")), 2, "1"}};
  findings.cures = {wrong, right};
  Store::open(project.state)->save_findings(findings);
  ASSERT_EQ(all_fixes(subject.json("report")).size(), 2U);

  ASSERT_EQ(subject.sh("culprit fix").status, 0);
  const json fixes = all_fixes(subject.json("report"));
  ASSERT_EQ(fixes.size(), 1U);
  EXPECT_EQ(fixes[0]["summary"], "return age >= 18;  // FAULT");
  EXPECT_EQ(fixes[0]["verified"], true);
}

TEST(Fixes, OfAHeaderReachEveryProgramAndLibrary) {
  const Scratch project(
      {{"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
      project(Spans CXX)
      enable_testing()
      add_library(spans SHARED spans.cpp)
      foreach(name small large)
        add_executable(${name}_test ${name}_test.cpp)
        target_link_libraries(${name}_test spans)
        add_test(NAME ${name} COMMAND ${name}_test)
      endforeach()
      add_test(NAME empty COMMAND small_test empty))"},
       {"spans.h", R"(
      constexpr int twice(int x) { return 2 * x; }
      template <class T>
      T length(T first, T last) {
        const auto is_empty = [&] { return last < first; };
        if (is_empty()) return twice(0);
        return last - first - 1;  // FAULT
      }
      static_assert(twice(2) == 4, "");
      int pages(int first, int last);)"},
       {"spans.cpp", "#include \"spans.h\"\nint pages(int a, int b) { return length(a, b); }"},
       {"small_test.cpp", R"(#include "spans.h"
      int main(int count, char**) { return count > 1 ? pages(5, 1) != 0 : pages(2, 4) != 3; })"},
       {"large_test.cpp", R"(#include "spans.h"
      int main() { return length(10L, 5000000009L) != 5000000000L; })"}});
  const json report = json::parse(project.sh("culprit run --budget 120 --format json").out);
  const json fixes = all_fixes(report);
  ASSERT_FALSE(fixes.empty()) << report.dump(1);
  EXPECT_EQ(fixes[0]["summary"], "return last - first + 1;  // FAULT");
  EXPECT_EQ(fixes[0]["verified"], true);
}

TEST(Fixes, AreFoundBesideCodeThatResistsChanges) {
  const Scratch project({{"culprit.toml", R"(build = """$CXX -c lib.cpp && ar rc lib.a lib.o &&
        $CXX unit_test.cpp -Wl,--whole-archive lib.a -Wl,--no-whole-archive -o unit"""
      [[test]]
      command = "./unit 17 0"
      [[test]]
      command = "./unit 18 1"
      [[test]]
      command = "./unit 19 1")"},
                         {"lib.cpp", R"(
      static struct Once { Once(); } once;
      int starts;
      Once::Once() { ++starts; }
      struct Person { int years; int age() const { return years; } int never_defined() const; };
      long is_adult(int years, decltype(nullptr) nothing) {
        const auto deduced = [&] {
          long result = starts - 1;
          if (Person{years}.age() > 18) ++result;
          return result;
        };
        return deduced();
      })"},
                         {"unit_test.cpp", R"(#include <stdlib.h>
      long is_adult(int, decltype(nullptr));
      int main(int, char** words) { return is_adult(atoi(words[1]), nullptr) != atoi(words[2]); })"}});
  const json fixes =
      all_fixes(json::parse(project.sh("culprit run --budget 120 --format json").out));
  EXPECT_EQ(fixes.at(0)["summary"], "if (Person{years}.age() >= 18) ++result;");
  EXPECT_EQ(fixes.at(0)["verified"], true);
}

TEST(Fixes, AreFoundUnderAFixture) {
  const Scratch project({{"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
      project(Ages C)
      enable_testing()
      add_executable(unit_test unit_test.c lib.c)
      add_test(NAME make COMMAND sh -c "echo 18 >age")
      add_test(NAME tidy COMMAND rm age)
      add_test(NAME adult COMMAND unit_test 0)
      add_test(NAME child COMMAND unit_test 1)
      set_tests_properties(make PROPERTIES FIXTURES_SETUP age)
      set_tests_properties(tidy PROPERTIES FIXTURES_CLEANUP age)
      set_tests_properties(adult child PROPERTIES FIXTURES_REQUIRED age))"},
                         {"lib.c", off_by_one},
                         {"unit_test.c", R"(#include <stdio.h>
      int is_adult(int);
      int main(int count, char** words) {
        int age = 0, younger = words[1][0] - '0';
        fscanf(fopen("age", "r"), "%d", &age);
        return is_adult(age - younger) == younger;
      })"}});
  const json fixes =
      all_fixes(json::parse(project.sh("culprit run --budget 120 --format json").out));
  ASSERT_FALSE(fixes.empty());
  EXPECT_EQ(fixes[0]["summary"], "return age >= 18;  // FAULT");
  EXPECT_EQ(fixes[0]["verified"], true);
}

TEST(Fixes, AreScreenedWithoutTheScriptThatStartsTheTests) {
  const Scratch project(
      {{"culprit.toml",
        "build = \"$CC lib.c unit_test.c -o unit\"\n[[test]]\ncommand = \"sh all.sh\"\n"},
       {"all.sh",
        "for case in '17 0' '18 1' '19 1' '40 1' '2 0'; do ./unit $case || status=1; done; exit "
        "${status:-0}"},
       {"lib.c", off_by_one},
       {"unit_test.c", R"(#include <stdlib.h>
      int is_adult(int);
      int main(int count, char** words) { return is_adult(atoi(words[1])) != atoi(words[2]); })"}});
  const json report = json::parse(project.sh("culprit run --budget 120 --format json").out);
  ASSERT_EQ(report["tests"].size(), 5U);
  EXPECT_EQ(all_fixes(report).at(0)["summary"], "return age >= 18;  // FAULT");
  EXPECT_EQ(all_fixes(report).at(0)["verified"], true);

  const Project stored = project_of(project);
  const Build build = build_project(stored, {}, {});
  const auto knowledge = latest_knowledge(stored);
  const auto binaries = Store::open(stored.state)->manifest().binaries;
  const Specimen specimen{stored, build, binaries, evidence_of(*knowledge, {}, {}), {}};
  const experiment::Suite suite(specimen, *latest_diagnosis(stored));
  EXPECT_THAT(suite.tests.back().command->command.arguments,
              testing::ElementsAre("./unit", "18", "1"));
}

TEST(Fixes, AreVerifiedBesideATestThatIsSetAside) {
  const Scratch project;
  project.copy_example("ring");
  project.write("tests/ring_test.cpp",
                project.read("tests/ring_test.cpp") + "TEST(Old, AlwaysRed) { std::abort(); }\n");
  const json report =
      json::parse(project.sh("culprit run --budget 120 --set-aside 'Old.*' --format json").out);
  EXPECT_THAT(all_fixes(report).at(0)["summary"].get<std::string>(),
              HasSubstr("head_ >= slots_.size()"));
  EXPECT_EQ(all_fixes(report).at(0)["verified"], true);
}

TEST(Fixes, ForOneTestInFocusAreCreditedWithAllThatTheyMend) {
  const Scratch project;
  project.copy_example("ring");
  project.replace("tests/ring_test.cpp", "TEST(", "TEST(Old, AlwaysRed) { std::abort(); }\nTEST(");
  const json report = json::parse(
      project.sh("culprit run --budget 120 --focus Ring.WrapsAtCapacity --format json").out);
  EXPECT_EQ(all_fixes(report).at(0)["verified"], true);
  EXPECT_EQ(all_fixes(report).at(0)["still_failing"], json({"Old.AlwaysRed"}));
}

TEST(Fixes, ChangeANumberRatherThanALetterThatComesToTheSame) {
  const Subject subject(R"(
    int digit(char c) {
      if (c <= '9') return c - '0';
      return c - 'a' + 11;  // FAULT
    })",
                        {"digit(55) == 7", "digit(97) == 10", "digit(102) == 15"});
  EXPECT_EQ(all_fixes(subject.json("run --budget 120")).at(0)["summary"],
            "return c - 'a' + 10;  // FAULT");
}

TEST(Fixes, MendOneOfTwoBugsAndNameTheTestsThatAreLeft) {
  const Subject subject(
      std::string(off_by_one) + "\nint half(int x) {\n  return x / 3;  // OTHER\n}",
      {"!is_adult(17)", "is_adult(19)", "is_adult(18)", "half(0) == 0", "half(60) == 30",
       "half(14) == 7"});
  const json report = subject.json("run --budget 120");
  const json first = subject.suspect(report).first["fixes"].at(0);
  EXPECT_EQ(first["verified"], true);
  EXPECT_EQ(first["still_failing"], json({"half(14) == 7", "half(60) == 30"}));
  EXPECT_EQ(subject.suspect(report, "OTHER").first["fixes"].at(0)["summary"],
            "return x / 2;  // OTHER");
}

TEST(Experiments, WherePassingTestsAreSlowCuresAreNotedFirstAndTheLikeliestFollowedUp) {
  const Subject subject(R"(
    int fee(int age) {
      int fee = 10;
      if (age > 18) fee += 5;  // FAULT
      if (age > 64) fee -= 3;
      return fee;
    }
    int dawdle(void) {
      for (int i = 0; i < 3000000; ++i) continue;
      return 1;
    })",
                        {"dawdle() && fee(17) == 10", "dawdle() && fee(19) == 15",
                         "dawdle() && fee(70) == 12", "fee(18) == 15"});
  ASSERT_EQ(subject.sh("culprit run").status, 1);
  const Project project = project_of(subject);
  const Findings findings =
      experiment_on(project, *latest_knowledge(project), {.runs = 6000, .jobs = 1}, {}, {});
  EXPECT_TRUE(std::ranges::any_of(findings.cures, [](const Cure& cure) {
    return cure.passing_tried == 0 && cure.first_execution == 0;
  }));
  EXPECT_TRUE(std::ranges::any_of(findings.cures, [](const Cure& cure) {
    return cure.standing == Cure::Standing::verified && cure.change.to == ">=";
  }));
}

TEST(Experiments, WithACountForABudgetRepeatExactly) {
  const Subject subject(off_by_one, ages);
  subject.json("run");
  const Project project = project_of(subject);
  const auto findings = [&] {
    Findings found =
        experiment_on(project, *latest_knowledge(project), {.runs = 3000, .jobs = 1}, {}, {});
    found.milliseconds = 0;
    EXPECT_GT(found.experiments_to_first_fix, 0U);
    return encode(found);
  };
  EXPECT_EQ(findings(), findings());
}

}  // namespace
}  // namespace culprit::test
