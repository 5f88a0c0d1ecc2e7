// The likeliest correction follows what was learned, and the tree around it.
#include "analysis/tpp/correction.h"

#include <gmock/gmock.h>

#include "analysis/tpp/em.h"
#include "tests/tpp/random_cases.h"

namespace culprit::tpp::test {
namespace {

using enum ChangeKind;

/// `while (i == n)` on line 2, and `if (i == n)` on line 3.
std::vector<Syntax> two_comparisons(const std::string& in_loop, const std::string& in_branch) {
  return {{"Function", "", 0},
          {"WhileStmt", "", 0},
          {"BinaryOperator", in_loop, 1},
          {"IfStmt", "", 1},
          {"BinaryOperator", in_branch, 3}};
}

class Correction : public testing::Test {
 protected:
  Correction() {
    const auto on = [](std::uint32_t line) { return Range{{line, 1}, {line, 9}}; };
    program_.functions[1] = std::make_shared<Function>(
        Function{.id = 1,
                 .file = "a.c",
                 .range = {{1, 1}, {4, 1}},
                 .syntax = two_comparisons("==", "=="),
                 .nodes = {{.range = on(2), .syntax = 2}, {.range = on(3), .syntax = 4}}});
  }

  double of_swap(std::uint32_t line, const std::string& to) const {
    return Corrector(program_, model_)
        .probability({.kind = comparison,
                      .line = {"a.c", line},
                      .construct = "BinaryOperator",
                      .from = "==",
                      .to = to,
                      .alternatives = 5});
  }
  double of(ChangeKind kind, std::uint32_t rank = 0) const {
    return Corrector(program_, model_)
        .probability({.kind = kind, .line = {"a.c", 2}, .rank = rank, .alternatives = 8});
  }

  Random random_ = seeded(1);
  Program program_;
  Model model_ = random_model({}, 1, 1, random_);
};

TEST_F(Correction, BeforeTrainingPrefersNearTerminalsAndEarlyRanks) {
  EXPECT_GT(of_swap(2, "!="), 3 * of_swap(2, ">"));
  EXPECT_GT(of(guard, 0), 2 * of(guard, 2));
  EXPECT_GT(of(guard, 7), 0);
  EXPECT_EQ(of(forced_branch), 0);
}

TEST_F(Correction, ApproachesTheRatesOfItsLessons) {
  const std::vector<Production> constructs = constructs_on(program_, {"a.c", 2});
  EXPECT_THAT(constructs, testing::Contains(Production::comparison).Times(1));
  learn_corrections(model_, {constructs, {{.kind = comparison, .from = "==", .to = "<="}}}, 6000);
  learn_corrections(model_, {constructs, {{.kind = borrowed, .rank = 2, .alternatives = 8}}}, 3000);
  learn_corrections(model_, {constructs, {}}, 1000);
  EXPECT_NEAR(of_swap(2, "<="), 0.6, 0.01);
  EXPECT_NEAR(of(borrowed, 2), 0.3, 0.01);
  EXPECT_LT(of_swap(2, "!=") + of(borrowed, 0) + of(deleted), 0.01);
}

TEST_F(Correction, TheLikeliestTrueTerminalDependsOnTheTree) {
  const std::array trees = {parse_tree(two_comparisons("<", ">")),
                            parse_tree(two_comparisons("==", "=="))};
  const std::vector<Sample> samples = {{{.tree = &trees[0]}, 90}, {{.tree = &trees[1]}, 10}};
  model_ = random_model({}, 4, 1, random_);
  const Em em(samples, model_, 0.1);
  for (int step = 0; step < 50; ++step) em.improve(model_);
  EXPECT_GT(of_swap(2, "<"), 2 * of_swap(2, ">"));
  EXPECT_GT(of_swap(3, ">"), 2 * of_swap(3, "<"));
}

}  // namespace
}  // namespace culprit::tpp::test
