// Experiments that locate without fixing, and cures that are none.
#include <gmock/gmock.h>

#include "analysis/experiment/agenda.h"
#include "tests/cli/subject.h"
#include "tests/experiment/stored.h"

namespace culprit::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::vector<std::string> cures_at(const Findings& findings, std::uint32_t line) {
  std::vector<std::string> actions;
  for (const Cure& cure : findings.cures) {
    if (cure.change.line.line == line) actions.push_back(cure.change.action);
  }
  return actions;
}

TEST(Forcing, OneExecutionOfABranchIsNamedInTheExplanation) {
  // No small edit knows that 'y' counts, or where it stands.
  const Subject subject(
      R"c(
    #include <string.h>
    unsigned vowels(const char* word) {
      unsigned places = 0;
      for (; *word; ++word) {
        places *= 7;
        if (strchr("aeiou", *word))  // FAULT
          places += *word;
      }
      return places;
    })c",
      {R"(vowels("ab") == 679)", R"(vowels("bza") == 97)", R"(vowels("xuz") == 819)",
       R"(vowels("szabz") == 97 * 49)", R"(vowels("style") == 121 * 49 + 101)",
       R"(vowels("abyss") == 97 * 2401 + 121 * 49)"});
  const json report = subject.json("run --budget 120");
  const auto [suspect, rank] = subject.suspect(report);
  EXPECT_EQ(rank, 1U);
  EXPECT_THAT(
      suspect["explanation"].get<std::string>(),
      HasSubstr(
          "Taking the other branch here on its third execution makes both failing tests pass."));
}

TEST(Forcing, AValueThatPassingTestsHadCuresWhereNoEditDoes) {
  const Subject subject(
      R"c(
    #include <stdlib.h>
    int port(const char* text) {
      const int number = atoi(text);  // FAULT
      return number;
    })c",
      {R"(port("8080") == 8080)", R"(port("443") == 443)", R"(port("https") == 443)"});
  subject.json("run --budget 120");
  EXPECT_THAT(
      cures_at(findings_of(subject), subject.line_of("lib.c", "FAULT")),
      testing::Contains("Replacing the value of atoi(text) by 443, which passing tests had here,"));
}

TEST(Forcing, EachExecutionOfAShortRunIsTriedOnce) {
  for (std::uint32_t executions = 2; executions <= 44; ++executions) {
    std::vector<std::uint32_t> singles;
    for (std::uint32_t number = 1; number <= executions + 2; ++number) {
      const auto window = experiment::window_of(number, executions);
      if (window && window->first == window->second) singles.push_back(window->first);
    }
    std::ranges::sort(singles);
    ASSERT_EQ(singles.size(), executions);
    for (std::uint32_t i = 0; i < executions; ++i) ASSERT_EQ(singles[i], i + 1) << executions;
  }
}

TEST(Progress, AChangeThatGetsMoreOfTheOutputRightCounts) {
  const Scratch project({{"culprit.toml",
                          "build = \"$CC main.c -o main\"\n[[test]]\ncommand = "
                          "\"./main\"\nexpected = \"right.txt\"\n"},
                         {"right.txt", "12\nquite different\n"},
                         {"main.c", R"(#include <stdio.h>
      int main(int count, char** words) {
        int idle = count * 2;  // IDLE
        printf("%d\n", count + 10);  // FIRST
        puts(words[0]);
      })"}});
  project.sh("culprit run --budget 120");
  const Findings findings = findings_of(project);
  EXPECT_GT(trials_at(findings, project.line_of("main.c", "FIRST")).edits.improved, 0U);
  EXPECT_GT(trials_at(findings, project.line_of("main.c", "IDLE")).edits.inert, 0U);
  EXPECT_TRUE(findings.cures.empty());
}

TEST(SwitchingOff, ACheckThatNoLongerRunsIsNoCure) {
  const Scratch project(
      {{"culprit.toml",
        "build = \"$CC unit_test.c lib.c -o unit\"\n[[test]]\ncommand = \"./unit\"\n"},
       {"lib.c", R"(
      int squares(int* out, int count) {
        for (int i = 0; i < count; ++i) out[i] = i * 3;  // FAULT
        return count;  // COUNT
      })"},
       {"unit_test.c", R"(
      int squares(int* out, int count);
      static int failures;
      #define CHECK(x) do { if (!(x)) ++failures; } while (0)
      void test_squares(void) {
        int out[9] = {0}, count = squares(out, 4);
        for (int i = 2; i < count; ++i)
          CHECK(out[i] == i * i);
      }
      int main(void) { test_squares(); return failures; })"}});
  project.sh("culprit run --budget 120");
  const Findings findings = findings_of(project);
  const std::uint32_t count = project.line_of("lib.c", "COUNT");
  EXPECT_GT(trials_at(findings, count).edits.switched_off, 0U);
  EXPECT_THAT(cures_at(findings, count), testing::IsEmpty());
  EXPECT_THAT(cures_at(findings, project.line_of("lib.c", "FAULT")),
              testing::Contains(HasSubstr("i * i")));
}

TEST(SwitchingOff, ADecisionThatOnlyAFailureLeadsToNeedNotBeMadeAgain) {
  for (const std::string check : {"TRY(expect(six == 6));", "if (six != 6)\n FAIL(\"wrong\");"}) {
    const Scratch project(
        {{"culprit.toml",
          "build = \"$CXX unit_test.cpp lib.cpp -o unit\"\n[[test]]\ncommand = \"./unit\"\n"},
         {"lib.cpp", "int twice(int n) { return n * 3; }\n"},
         {"unit_test.cpp", R"(#include <cstdio>
      int twice(int n);
      static int failures;
      bool verbose;
      struct Stop {};
      void expect(bool holds) { if (!holds) { ++failures; throw Stop(); } }
      #define TRY(x) try { x; } catch (const Stop&) { if (verbose) puts("stopped"); }
      #define FAIL(why) do { if (verbose) puts(why); ++failures; } while (0)
      void test_twice() {
        const int six = twice(3);
        )" + check + R"(
      }
      int main() { test_twice(); return failures; })"}});
    EXPECT_THAT(project.sh("culprit run --budget 120").out,
                HasSubstr("int twice(int n) { return n * 2; }"))
        << check;
  }
}

TEST(SwitchingOff, AnInterpreterThatStopsCheckingOrStopsEarlyIsNoCure) {
  const Scratch project({{"culprit.toml", R"(build = "$CC calc.c -o calc"
      [[test]]
      command = "./calc 34+7=52+7="
      [[test]]
      command = "./calc 23x6=99+92x="
      [[test]]
      command = "./calc 11+2=72-5=93-6="
      )"},
                         {"calc.c", R"(#include <stdio.h>
      static int stack[64], size;
      static int pop(void) {
        return stack[--size];
      }
      static void push(int value) {
        stack[size++] = value;
      }
      int main(int count, char** words) {
        for (const char* next = words[1]; *next; ++next) {
          if (*next >= '0' && *next <= '9') {
            push(*next - '0');
            continue;
          }
          const int right = pop();
          const int left = pop();
          if (*next == '+')
            push(left + right);
          if (*next == 'x')
            push(left * right);
          if (*next == '-') {
            push(right - left);  // FAULT
          }
          if (*next != '=') continue;
          if (left != right) {  // ASSERTION
            puts("assertion failed");
            return 1;  // STATUS
          }
        }
        return 0;
      })"}});
  const json report = json::parse(project.sh("culprit run --budget 120 --format json").out);
  EXPECT_EQ(report["suspects"][0]["fixes"].at(0)["summary"], "push(left - right);  // FAULT");
  const Findings findings = findings_of(project);
  for (const char* marker : {"ASSERTION", "STATUS"}) {
    const std::uint32_t line = project.line_of("calc.c", marker);
    EXPECT_GT(trials_at(findings, line).edits.switched_off, 0U) << marker;
  }
  for (const Cure& cure : findings.cures) {
    if (cure.standing == Cure::Standing::no_fix) continue;
    EXPECT_THAT(cure.change.action,
                testing::Not(testing::ContainsRegex("return|break|left != right")));
  }
}

TEST(SwitchingOff, LeavingAScriptBeforeItsAssertionsIsNoCure) {
  const Scratch project({{"culprit.toml", R"(build = "$CC calc.c -o calc"
      [[test]]
      command = "./calc 34+7=52+7="
      [[test]]
      command = "./calc 11+2=82/4=63/2="
      [[test]]
      command = "./calc 22+4=05/0=72+9=71+8="
      )"},
                         {"calc.c", R"(#include <stdio.h>
      #include <stdlib.h>
      static void script_assert(int holds) {
        if (!holds) puts("assertion failed"), exit(1);
      }
      int main(int count, char** words) {
        int stack[64], size = 0;
        for (const char* next = words[1]; *next; ++next) {
          if (*next >= '0' && *next <= '9') {
            stack[size++] = *next - '0';
            continue;
          }
          const int right = stack[--size];
          const int left = stack[--size];
          if (*next == '/') {
            if (left == 0) {  // FAULT
              puts("division by zero");
              return 2;
            }
            stack[size++] = left / right;
          }
          if (*next == '+') stack[size++] = left + right;
          if (*next == '=') script_assert(left == right);
        }
        return 0;
      })"}});
  const json report = json::parse(project.sh("culprit run --budget 120 --format json").out);
  EXPECT_EQ(report["suspects"][0]["line"], project.line_of("calc.c", "FAULT"));
  EXPECT_EQ(report["suspects"][0]["fixes"].at(0)["verified"], true);
  for (const Cure& cure : findings_of(project).cures) {
    EXPECT_THAT(cure.change.action, testing::Not(testing::ContainsRegex("break;|return 0;")));
  }
}

TEST(TrialRuntime, HasEverySymbolThatTracedProgramsNeed) {
  const Output missing = Scratch().sh(R"sh(cd "$(dirname "$(command -v culprit)")/../lib/culprit"
      symbols() { nm -D --defined-only "$1" | grep -o '__culprit_.*'; }
      symbols libculprit_runtime.so | grep -vxF "$(symbols trial/libculprit_runtime.so)")sh");
  // These two are the debugger's.
  EXPECT_EQ(missing.out, "__culprit_caller\n__culprit_stop\n");
}

TEST(Reranking, ItEndsWithWhatAFreshReadingOfTheTracesGives) {
  const Subject subject(R"(
    int fee(int age, int visits) {
      int fee = 10;
      if (age < 18) fee = 5;
      if (visits > 3) fee -= 2;
      return fee;
    })",
                        {"fee(18, 0) == 10", "fee(9, 0) == 5", "fee(9, 3) == 5", "fee(9, 4) == 3"});
  ASSERT_EQ(subject.sh("culprit run").status, 0);
  subject.replace("lib.c", "visits > 3", "visits > 4");
  const json ranked_often = subject.json("run --budget 120");
  ASSERT_GT(ranked_often["experiments"], 0);
  // Any option bypasses the stored diagnosis.
  EXPECT_EQ(subject.json("report --method tpp")["suspects"], ranked_often["suspects"]);
}

}  // namespace
}  // namespace culprit::test
