// The arithmetic of ranks and intervals.
#include "analysis/evaluation/scoring.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "analysis/evaluation/collection.h"
#include "analysis/evaluation/summary.h"
#include "analysis/evidence/formulas.h"

namespace culprit::evaluation {
namespace {

TEST(Ties, ExpectedRankIsTheMeanOverAllOrders) {
  for (int faults = 1; faults <= 5; ++faults) {
    std::vector<int> faulty(5);
    std::fill_n(faulty.rbegin(), faults, 1);
    std::vector<Scored> entries = {{9, false}, {1, true}, {8, false}};
    for (const int each : faulty) entries.push_back({5, each == 1});
    std::vector<double> ranks;
    do {
      ranks.push_back(3.0 + static_cast<double>(std::ranges::find(faulty, 1) - faulty.begin()));
    } while (std::ranges::next_permutation(faulty).found);
    EXPECT_DOUBLE_EQ(rank_by_score(entries).expected, mean(ranks));
    EXPECT_EQ(rank_by_score(entries).worst, std::ranges::max(ranks));
  }
}

TEST(Ties, RoundingDoesNotBreakThem) {
  const std::vector<Scored> entries = {{ochiai({1, 1, 9, 20}), true},
                                       {ochiai({3, 15, 9, 20}), false}};
  EXPECT_EQ(rank_by_score(entries).expected, 1.5);
}

TEST(Ties, AnUnlistedFaultIsAMiss) {
  EXPECT_EQ(rank_by_score(std::vector<Scored>{{1, false}}).expected, missed);
}

Ranks ranks_of(const SourceLine& fault, const std::vector<Location>& listed) {
  Diagnosis diagnosis;
  for (const Location& place : listed) diagnosis.suspects.push_back({.location = place});
  const Program program;
  return Scorer(program, {fault}).as_listed(diagnosis);
}

TEST(FaultyLines, CountForTheInnermostStatementThatSpansThem) {
  const std::vector<Location> listed = {{"b.c", {{4, 1}, {4, 9}}},
                                        {"a.c", {{2, 1}, {8, 9}}},
                                        {"a.c", {{3, 1}, {5, 9}}},
                                        {"a.c", {{5, 11}, {5, 19}}}};
  EXPECT_EQ(ranks_of({"a.c", 7}, listed).line, 2);
  EXPECT_EQ(ranks_of({"a.c", 4}, listed).line, 3);
  EXPECT_EQ(ranks_of({"a.c", 5}, listed).line, 4);
  EXPECT_EQ(ranks_of({"a.c", 9}, listed).line, missed);
}

TEST(SoundTests, ATestThatOnlyTheBuggyProgramHasGoesByItsCommand) {
  const SoundTests sound =
      SoundTests::from({{.name = "a", .command = "good"},
                        {.name = "skipped", .command = "good", .verdict = Verdict::skipped},
                        {.name = "b", .command = "bad"},
                        {.name = "c", .command = "bad", .verdict = Verdict::flaky}});
  EXPECT_TRUE(sound.counts({.name = "b", .command = "bad"}));
  EXPECT_TRUE(sound.counts({.name = "good", .command = "good"}));
  EXPECT_FALSE(sound.counts({.name = "bad", .command = "bad"}));
  EXPECT_FALSE(sound.counts({.name = "c", .command = "bad"}));
  EXPECT_FALSE(sound.counts({.name = "skipped", .command = "good"}));
  EXPECT_FALSE(sound.counts({.name = "new", .command = "new"}));
}

TEST(Bootstrap, AgreesWithTheNormalApproximationAndRepeats) {
  std::vector<double> hits(400);
  std::fill_n(hits.begin(), 200, 100);
  const Estimate share = Bootstrap(400).of_mean(hits);
  EXPECT_EQ(share.value, 50);
  EXPECT_NEAR(share.low, 50 - (1.96 * 2.5), 0.75);
  EXPECT_NEAR(share.high, 50 + (1.96 * 2.5), 0.75);
  EXPECT_EQ(Bootstrap(400).of_mean(hits).low, share.low);

  std::vector<double> ranks(400);
  std::iota(ranks.rbegin(), ranks.rend(), 1);
  const Estimate middle = Bootstrap(400).of_median(ranks);
  EXPECT_EQ(middle.value, 200.5);
  EXPECT_NEAR(middle.low, 200.5 - (1.96 * 10), 3);
  EXPECT_NEAR(middle.high, 200.5 + (1.96 * 10), 3);
}

TEST(Summary, CountsMissesAndLeavesOutWhatDoesNotReproduce) {
  const auto bug = [](const char* group, double rank, double nodes_examined) {
    return BugResult{.group = group,
                     .outcomes = {{.ranks = {rank, 1}}},
                     .paper = PaperMeasures{.nodes = 200, .best = nodes_examined}};
  };
  const Summaries summaries = summarise({{"method"},
                                         {bug("a", 1, 1),
                                          bug("a", 1.5, 2),
                                          bug("b", 10, 20),
                                          bug("b", missed, 200),
                                          {.left_out = "why"}}});
  const RankerSummary& all = summaries.all.rankers[0];
  EXPECT_EQ(summaries.all.bugs, 4);
  EXPECT_EQ(all.top[0].value, 25);
  EXPECT_EQ(all.top[3].value, 75);
  EXPECT_EQ(all.median_rank.value, 5.75);
  EXPECT_EQ(all.misses, 1);
  EXPECT_EQ(summaries.groups.at(0).rankers[0].top[1].value, 100);
  EXPECT_EQ(summaries.all.paper->shares[0],
            (std::array<double, 11>{25, 25, 25, 0, 0, 0, 0, 0, 0, 0, 25}));
}

}  // namespace
}  // namespace culprit::evaluation
