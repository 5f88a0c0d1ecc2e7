// Counted traces give what logging every event would give.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "analysis/ppdg/rank_cp.h"
#include "tests/analysis/naive_ppdg.h"
#include "tests/analysis/traced.h"

namespace culprit::test {
namespace {

constexpr int input_count = 7;

/// Runs each input in a segment of its own. A second thread cannot use the automata.
constexpr const char* driver = R"(
  #include <pthread.h>
  #include <stdio.h>
  #include <stdlib.h>
  extern int g, fuel;
  int f2(int, int);
  void __culprit_mark(unsigned, const char*, const char*, long, const char*);
  static void* all_inputs(void* amount) {
    for (int input = 0; input < 7; ++input) {
      __culprit_mark(1, "input", 0, 0, 0);
      g = 0;
      fuel = atoi(amount);
      printf("%d ", f2(input, input * 3 % 7));
    }
    return 0;
  }
  int main(int count, char** words) {
    pthread_t thread;
    if (count == 2) return all_inputs(words[1]) != 0;
    f2(0, 0);
    pthread_create(&thread, 0, all_inputs, words[1]);
    pthread_join(thread, 0);
  })";

struct Case {
  std::uint32_t seed;
  int size;
  int fuel;
  bool in_thread;
};

class Counting : public testing::TestWithParam<Case> {};

NaiveConfiguration as_naive(const TraceDecoder& decoder, ConfigurationId id) {
  const Configuration& configuration = decoder.configurations[id];
  const Vertex& vertex = decoder.vertices[configuration.vertex];
  const auto parents = configuration.values.begin() + decoder.state_of(configuration).size();
  return {{vertex.function, vertex.id},
          {configuration.values.begin(), parents},
          {parents, configuration.values.end()}};
}

std::map<NaiveConfiguration, std::uint64_t> tables_of(const Ppdg& ppdg) {
  std::map<NaiveConfiguration, std::uint64_t> counts;
  for (ConfigurationId id = 0; id < ppdg.decoder().configurations.size(); ++id) {
    if (ppdg.count(id) > 0) counts[as_naive(ppdg.decoder(), id)] = ppdg.count(id);
  }
  return counts;
}

TEST_P(Counting, GivesTheTablesAndRankingOfTheNaiveReference) {
  const auto [seed, size, fuel, in_thread] = GetParam();
  const RandomProgram source(seed, size);
  Traced traced({{"program.c", source.source()}, {"vendor/driver.c", driver}});
  const TracedRun run = traced.run(fmt::format("{} {}", fuel, in_thread ? "thread" : ""));
  std::vector<Trace> counted;
  for (const Segment& segment : run.segments) {
    if (segment.opening && segment.opening->name == "input") counted.push_back(segment.trace);
  }
  ASSERT_EQ(counted.size(), input_count);

  std::vector<NaiveTrace> logged;
  std::string results;
  for (int input = 0; input < input_count; ++input) {
    int result = 0;
    logged.push_back(naive_trace(
        source, {&traced.function("f0"), &traced.function("f1"), &traced.function("f2")}, input,
        input * 3 % 7, fuel, result));
    results += fmt::format("{} ", result);
  }
  ASSERT_EQ(run.output.out, results);

  constexpr int passing_count = input_count - 2;
  const NaivePpdg reference({logged.begin(), logged.begin() + passing_count});
  Ppdg online(traced.decoder);
  BatchLearner learner;
  for (int input = 0; input < passing_count; ++input) {
    online.learn(counted[input]);
    learner.add(counted[input]);
  }
  const Ppdg batch = learner.finish(traced.decoder);
  ASSERT_FALSE(reference.counts.empty());
  EXPECT_TRUE(tables_of(online) == reference.counts) << source.source();
  EXPECT_TRUE(tables_of(batch) == reference.counts);

  for (int input = passing_count; input < input_count; ++input) {
    std::vector<std::pair<NaiveConfiguration, double>> ranked;
    for (const RankedNode& node : rank_cp(counted[input], batch)) {
      ranked.emplace_back(as_naive(traced.decoder, node.configuration), node.probability);
    }
    EXPECT_TRUE(ranked == reference.rank_cp(logged[input]));
  }
}

std::vector<Case> cases() {
  std::vector<Case> all;
  for (std::uint32_t seed = 1; seed <= 18; ++seed) all.push_back({seed, 25, 40, seed % 6 == 0});
  // Large enough to outgrow a function's automaton, and to have none at all.
  for (std::uint32_t seed = 19; seed <= 24; ++seed)
    all.push_back({seed, seed % 2 == 0 ? 70 : 300, 400, false});
  return all;
}

INSTANTIATE_TEST_SUITE_P(Seeded, Counting, testing::ValuesIn(cases()),
                         [](const auto& info) { return std::to_string(info.param.seed); });

}  // namespace
}  // namespace culprit::test
