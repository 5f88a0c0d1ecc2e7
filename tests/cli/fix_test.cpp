// culprit fix, and the fixes in a run's report, from real experiments.
#include <gmock/gmock.h>

#include "analysis/support/words.h"
#include "tests/cli/subject.h"

namespace culprit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// In Latin-1, with CRLF and no last line end.
const std::string buggy =
    "int wrap(int next, int size) {  /* caf\xe9 */\r\n\tif (next > size)\r\n\t\tnext = "
    "0;\r\n\treturn next;\r\n}";
const std::string mended = replace_all(buggy, ">", ">=");

Subject wrap() {
  return {buggy, {"wrap(1, 8) == 1", "wrap(7, 8) == 7", "wrap(9, 8) == 0", "wrap(8, 8) == 0"}};
}

TEST(Fix, ARunOffersItAndFixListsAndAppliesIt) {
  const Subject project = wrap();
  const Output run =
      project.sh("cd .. && culprit run project --budget 200 --focus 'wrap(8, 8) == 0'");
  EXPECT_THAT(run.err, HasSubstr("Likeliest so far: project/lib.c:"));
  EXPECT_THAT(run.out, AllOf(HasSubstr("Fix, passes all 4 tests:  if (next >= size)"),
                             HasSubstr("culprit fix project --focus 'wrap(8, 8) == 0' --apply 1"),
                             HasSubstr("not proof"), Not(HasSubstr("so far"))));
  EXPECT_THAT(project.sh("culprit fix").out,
              AllOf(HasSubstr("Fix 1 at lib.c:2, passes all 4 tests"),
                    HasSubstr("\n   -    if (next > size)\n   +    if (next >= size)\n")));
  EXPECT_THAT(project.sh("culprit explain lib.c:2").out, HasSubstr("$ culprit fix --apply 1"));
  EXPECT_THAT(project.sh("culprit fix --apply 99").err, HasSubstr("there is no fix 99"));
  EXPECT_EQ(project.read("lib.c"), buggy);

  project.write("lib.c", buggy + "\n");
  const Output refused = project.sh("culprit fix --apply 1");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("lib.c has changed since"));
  EXPECT_EQ(project.read("lib.c"), buggy + "\n");

  project.write("lib.c", buggy);
  EXPECT_THAT(project.sh("culprit fix --apply 1").out, HasSubstr("Applied fix 1 to lib.c"));
  EXPECT_EQ(project.read("lib.c"), mended);
  EXPECT_EQ(project.sh("culprit run && culprit fix").out,
            "4 tests pass\nNo test fails, so there is nothing to fix.\n");
}

TEST(Fix, CtrlCDuringExperimentsLeavesTheFirstRanking) {
  const Subject project = wrap();
  // A changed program that passes is checked against this test, which then waits.
  project.write("culprit.toml", project.read("culprit.toml") + R"([[test]]
name = "waits"
command = "grep -q 'next > size' lib.c || sleep 1000; ./unit 0")");
  const Output run = project.sh(R"(mkfifo ../said
    culprit run --budget 200 2>../said & run=$!
    while read -r line; do
      echo "$line" >&2
      case $line in Experimenting*) kill -INT $run;; esac
    done <../said
    wait $run)");
  EXPECT_EQ(run.status, 130);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr("Likeliest so far: lib.c:"));
  EXPECT_THAT(project.sh("culprit report").out,
              AllOf(HasSubstr("1 of 5 tests fails"), HasSubstr("\n1. lib.c:")));
}

TEST(Fix, WithoutOneItSaysWhy) {
  const Subject project = wrap();
  EXPECT_THAT(project.sh("culprit fix").err, HasSubstr("Run `culprit run`"));
  project.json();
  const Output none = project.sh("culprit fix");
  EXPECT_EQ(none.status, 1);
  EXPECT_THAT(none.out, HasSubstr("made no experiments"));
  for (const char* number : {"0", "1", "-1", "x"}) {
    EXPECT_EQ(project.sh(std::string("culprit fix --apply ") + number).status, 2) << number;
  }
}

}  // namespace
}  // namespace culprit::test
