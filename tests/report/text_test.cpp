// What a terminal shows of fixes.
#include <gmock/gmock.h>

#include "server/report/text_report.h"
#include "server/report/wording.h"
#include "tests/report/sample.h"

namespace culprit::report {
namespace {

using test::Sample;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Text, EachSuspectHasItsBestFixAndWhatItIsWorth) {
  EXPECT_EQ(text_report(Sample().diagnosis, 5, {}), R"(1 of 4 tests fails: last (1 skipped)

last failed at test.c:7
   8 != 0

1. lib.c:2  (87%)   if (next > 8)
   next == 8 here.
   Evidence, as factors of its odds: experiments x40.
   Fix, passes all 4 tests:  if (next >= 8)      culprit fix --apply 1

2. lib.c:3  (13%)   next = 1;
   This ran in 1 failing test and 0 passing tests.
   Fix, not yet verified:  next = 0;      culprit fix --apply 2

Culprit tried 40 small changes and offers 2 fixes. Passing the tests is not proof that a fix is
right, so read it first.

`culprit fix` shows every fix as a diff.
)");
}

TEST(Text, AFixNeverClaimsTestsThatItLeavesFailing) {
  Sample sample;
  sample.diagnosis.tests[0].verdict = Verdict::crashed;
  sample.diagnosis.tests[2].verdict = Verdict::flaky;
  EXPECT_EQ(standing(sample.diagnosis, sample.best_fix()), "passes all 3 tests");
  sample.best_fix().still_failing = {"first"};
  EXPECT_EQ(standing(sample.diagnosis, sample.best_fix()),
            "mends 1 of 2 failing tests and breaks none");
}

TEST(Text, ADiffLooksTheSameHoweverTheFileWasSaved) {
  const std::string clean = text_fixes(Sample().diagnosis, {});
  EXPECT_THAT(
      clean,
      HasSubstr("Fix 1 at lib.c:2, passes all 4 tests\n   @@ -1,2 +1,2 @@\n"
                "    int wrap(int next) {\n   -    if (next > 8)\n   +    if (next >= 8)\n"));
  EXPECT_EQ(text_fixes(Sample("\xEF\xBB\xBF", "\r\n").diagnosis, {}), clean);
}

TEST(Text, PlacesAreNamedAsFromTheCurrentFolder) {
  EXPECT_THAT(text_report(Sample().diagnosis, 5, {.root = fs::current_path() / "below"}),
              AllOf(HasSubstr("1. below/lib.c:2 "), HasSubstr(" at below/test.c:7\n")));
}

TEST(Text, TheUsersEscapeCodesNeverReachTheTerminal) {
  Sample sample;
  sample.spread("\x1b[2J\x1b]0;title\a\xc2\x9b");
  const Diagnosis& diagnosis = sample.diagnosis;
  const TextStyle style = {.colour = true, .fix_command = "culprit fix \x1b[2J"};
  for (const std::string& text : {text_report(diagnosis, 5, style), text_fixes(diagnosis, style),
                                  text_explanation(diagnosis, diagnosis.suspects[0], style),
                                  text_applied(diagnosis, sample.best_fix(), style)}) {
    EXPECT_THAT(text,
                AllOf(HasSubstr("\\x1b[2J"), HasSubstr("\x1b[1m"), Not(HasSubstr("\x1b[2J")),
                      Not(HasSubstr("\x1b]")), Not(HasSubstr("\a")), Not(HasSubstr("\xc2\x9b"))));
  }
}

}  // namespace
}  // namespace culprit::report
