// Ways in which a test could object to a fix without being heard. In each, is_adult(18) must hold,
// and something else depends on the fault.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/scratch.h"

namespace culprit::test {
namespace {

using testing::IsEmpty;

class Verifying : public testing::Test {
 protected:
  /// The summaries of the verified fixes.
  std::vector<std::string> verified(const std::string& more_configuration,
                                    const std::string& flags = "") {
    project_.write("culprit.toml", "build = \"$CC " + flags +
                                       " lib.c unit_test.c -o unit && $CC lib.c tool.c -o tool\"\n"
                                       "[[test]]\ncommand = \"./unit 17 0\"\n[[test]]\ncommand = "
                                       "\"./unit 18 1\"\n[[test]]\ncommand = \"./unit 40 1\"\n" +
                                       more_configuration);
    const auto report =
        nlohmann::json::parse(project_.sh("culprit run --budget 120 --format json").out);
    notes_ = report["notes"].dump();
    EXPECT_GT(report["experiments"], 0);
    std::vector<std::string> summaries;
    for (const auto& suspect : report["suspects"]) {
      for (const auto& fix : suspect["fixes"]) {
        if (fix["verified"]) summaries.push_back(fix["summary"]);
      }
    }
    return summaries;
  }

  std::string outside(const std::string& text) const {
    project_.write("../outside", text);
    return project_.root().parent_path() / "outside";
  }

  Scratch project_{{{"lib.c", "int is_adult(int age) {\n  return age > 18;\n}\n"},
                    {"unit_test.c", R"(#include <stdlib.h>
      int is_adult(int);
      int main(int count, char** words) { return count != 3 || is_adult(atoi(words[1])) != atoi(words[2]); })"},
                    {"tool.c", R"(#include <stdio.h>
      int is_adult(int);
      int main(int count, char** words) {
        FILE* ages = count > 1 ? fopen(words[1], "r") : stdin;
        int adults = 0;
        for (int age; ages && fscanf(ages, "%d", &age) == 1;) adults += is_adult(age);
        return adults;
      })"}}};
  std::string notes_;
};

TEST_F(Verifying, WithNoObjectionThereIsAFix) {
  EXPECT_THAT(verified(""), testing::Contains("return age >= 18;"));
}

TEST_F(Verifying, ATestReadsWhatAnEarlierOneWrote) {
  EXPECT_THAT(verified("[[test]]\ncommand = \"echo 18 | ./tool; echo $? >count\"\nserial = true\n"
                       "[[test]]\ncommand = \"grep 0 count\"\nserial = true\n"),
              IsEmpty());
}

TEST_F(Verifying, ATestStartsAProgramThatLeavesNoTrace) {
  EXPECT_THAT(verified("[[test]]\ncommand = \"echo 18 | env -i ./tool\"\n"), IsEmpty());
}

TEST_F(Verifying, ATestFindsNoneOfItsCasesInTheSandbox) {
  EXPECT_THAT(verified("[[test]]\ncommand = \"./tool " + outside("1 2 3 18") + "\"\n"), IsEmpty());
  EXPECT_THAT(notes_, testing::HasSubstr("ends otherwise in the sandbox"));
}

TEST_F(Verifying, ATestFailsOnlyOutsideTheSandbox) {
  EXPECT_THAT(verified("[[test]]\ncommand = \"./tool " + outside("18 19") + "\"\n"), IsEmpty());
}

TEST_F(Verifying, WarningsAreErrors) {
  project_.write("lib.c",
                 "int is_adult(int age) {\n  const int adult = 18, senior = 41;\n  (void)adult;\n  "
                 "return age >= senior;\n}\n");
  for (const std::string& summary : verified("", "-Wall -Werror"))
    EXPECT_NE(summary, "return age >= adult;");
  EXPECT_THAT(verified("", "-Wall"), testing::Contains("return age >= adult;"));
}

}  // namespace
}  // namespace culprit::test
