// Fixes are told apart by kind, and probabilities are checked against what came true.
#include "analysis/evaluation/lesson.h"

#include <gmock/gmock.h>

#include "analysis/evaluation/summary.h"

namespace culprit::evaluation {
namespace {

TEST(Lesson, NamesTheKindOfASmallFix) {
  const std::array<std::string_view, 3> fixes[] = {
      {"if (a < b) f();", "if (a <= b) /* was < */ f();", "comparison"},
      {"n = k;", "n += k;", "assignment"},
      {"x = 10;", "x = 11;", "constant"},
      {"x = p->head;", "x = p->tail;", "member"},
      {"x = min(a, b);", "x = max(a, b);", "callee"},
      {"x = a;", "x = b;", "variable"},
      {"x = a;", "x = a - 1;", "offset"},
      {"x = a * 2;", "x = a;", "operand"},
      {"f(a, b);", "f(b, a);", "arguments"},
      {"x = a + b * c;", "x = (a + b) * c;", "grouping"},
      {"x = a / b;", "x = (double)a / b;", "cast"},
      {"if (a < b) f();", "if (!(a < b)) f();", "negated"},
      {"if (a && b) f();", "if (a) f();", "dropped"},
      {"if (a) f();", "if (a && a->b) f();", "narrowed"},
      {"f(); g();", "g();", "deleted"},
      {"f(); x = 1;", "x = 1; f();", "moved"},
      {"x = 1;", "x = 1; y = 0;", "borrowed"},
      {"*p = 1;", "if (!p) return; *p = 1;", "guard"},
      {"int x;", "long x;", "none"},
      {"x = 1; y = 2;", "x = 2; y = 3;", "none"},
      {"x = 1;", "x=1; // same", "none"}};
  for (const auto& [buggy, fixed, kind] : fixes) {
    const std::optional<Change> change = change_between(buggy, fixed);
    EXPECT_EQ(change ? change_kind_names[static_cast<std::size_t>(change->kind)] : "none", kind)
        << fixed;
  }
  EXPECT_EQ(change_between("a < b", "a <= b")->to, "<=");
}

TEST(Calibration, IsTheMeanGapBetweenStatedAndRight) {
  const Calibration calibration = calibration_of(
      {{0.1, false}, {0.1, false}, {0.1, true}, {0.1, false}, {1, true}, {0.9, false}});
  EXPECT_EQ(calibration.bands[0].bugs, 4);
  EXPECT_DOUBLE_EQ(calibration.bands[0].right.value, 25);
  EXPECT_DOUBLE_EQ(calibration.bands[4].stated, 95);
  EXPECT_NEAR(calibration.error, ((4 * 0.15) + (2 * 0.45)) / 6, 1e-12);
}

}  // namespace
}  // namespace culprit::evaluation
