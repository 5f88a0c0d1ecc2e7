// The worked example of Baah, Podgurski and Harrold (ISSTA 2008), through the real plugin.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "analysis/ppdg/fault_comp.h"
#include "analysis/ppdg/rank_cp.h"
#include "tests/analysis/traced.h"

namespace culprit::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

class Paper : public testing::Test {
 protected:
  Trace run(int a, int m) { return prog.run(fmt::format("<<END\n{} {}\nEND", m, a)).trace; }

  std::string name(NodeId node) const { return prog.name_of(prog.function("main"), node); }

  std::string definition(const Use& use, Definition number) const {
    const Variable& variable = prog.function("main").variables[use.variable];
    return fmt::format("d{}({})", name(variable.definitions.at(number - 1)), variable.name);
  }

  /// In the paper's notation, with T for executed and _ for not executed.
  std::string notation(const Node& node, State state) const {
    if (state[0] == 0) return "_";
    if (node.predicate) return std::array{"<", "==", ">"}.at(state[0] - 1);
    std::vector<std::string> parts;
    parts.reserve(node.uses.size());
    for (std::size_t i = 0; i < node.uses.size(); ++i)
      parts.push_back(definition(node.uses[i], state[i + 1]));
    std::ranges::sort(parts);
    return parts.empty() ? "T" : fmt::to_string(fmt::join(parts, ","));
  }

  std::string notation(ConfigurationId id) const {
    const Configuration& configuration = prog.decoder.configurations[id];
    const Vertex& vertex = prog.decoder.vertices[configuration.vertex];
    std::string text = name(vertex.id) + "=" +
                       notation(vertex.node(), prog.decoder.state_of(configuration)) + " |";
    const std::vector<State> states = prog.decoder.parent_states(configuration);
    for (std::size_t i = 0; i < states.size(); ++i) {
      const NodeId parent = vertex.node().parents[i];
      text += " " + name(parent) + "=" + notation(vertex.function->nodes[parent], states[i]);
    }
    return text;
  }

  Traced prog{{{"prog.c", R"(
    #include <stdio.h>
    int main(void) {
      int m, a;
      scanf("%d", &m);          // 1
      scanf("%d", &a);          // 2
      while (a < m) {           // 3
        a++;                    // 4
      }
      printf("%d %d", a, m);    // 6
    })"}}};
};

TEST_F(Paper, Table1HasTheseNodesAndParents) {
  EXPECT_THAT(prog.dependences("main"), ElementsAre("1 |", "2 |", "D3 | 1 2 3 4", "3 | D3",
                                                    "4 | 2 3 L4", "L4 |", "6 | 1 2 4"));
}

TEST_F(Paper, Table1HasTheseStates) {
  const Function& main = prog.function("main");
  std::map<std::string, std::vector<std::string>> states;
  for (NodeId id = 0; id < main.nodes.size(); ++id) {
    for (const auto& state : possible_states(main.nodes[id], 100)) {
      states[name(id)].push_back(notation(main.nodes[id], state));
    }
  }
  const auto only_executed = ElementsAre("T", "_");
  const auto both_contexts = ElementsAre("d1(m),d2(a)", "d1(m),d4(a)", "_");
  EXPECT_THAT(states,
              ElementsAre(Pair("1", only_executed), Pair("2", only_executed),
                          Pair("3", ElementsAre("<", "==", ">", "_")),
                          Pair("4", ElementsAre("d2(a)", "d4(a)", "_")), Pair("6", both_contexts),
                          Pair("D3", both_contexts), Pair("L4", only_executed)));
}

TEST_F(Paper, Section322HasThisTraceAndTheseProbabilities) {
  const Trace passing = run(3, 4);
  Ppdg ppdg(prog.decoder);
  ppdg.learn(passing);
  std::vector<std::pair<std::string, double>> learned;
  for (const Visit& visit : passing.visits) {
    for (const ConfigurationId id : prog.decoder.meaning(visit.observation).configurations) {
      EXPECT_EQ(visit.count, 1U);
      learned.emplace_back(notation(id), ppdg.probability(id));
    }
  }
  EXPECT_THAT(
      learned,
      ElementsAre(Pair("1=T |", 1), Pair("2=T |", 1), Pair("D3=d1(m),d2(a) | 1=T 2=T 3=_ 4=_", 1),
                  Pair("3=< | D3=d1(m),d2(a)", 1), Pair("4=d2(a) | 2=T 3=< L4=_", 1),
                  Pair("L4=T |", 1), Pair("D3=d1(m),d4(a) | 1=T 2=T 3=< 4=d2(a)", 1),
                  Pair("3=== | D3=d1(m),d4(a)", 1), Pair("6=d1(m),d4(a) | 1=T 2=T 4=d2(a)", 1)));
}

TEST_F(Paper, Section43RanksNode3ThenNode6) {
  BatchLearner learner;
  learner.add(run(3, 4));
  const Ppdg ppdg = learner.finish(prog.decoder);
  const std::vector<RankedNode> ranked = rank_cp(run(5, 1), ppdg);

  ASSERT_EQ(ranked.size(), 5U);
  EXPECT_EQ(notation(ranked[0].configuration), "3=> | D3=d1(m),d2(a)");
  EXPECT_EQ(std::pair(ranked[0].probability, ranked[0].index), std::pair(0.0, std::size_t{4}));
  EXPECT_EQ(notation(ranked[1].configuration), "6=d1(m),d2(a) | 1=T 2=T 4=_");
  EXPECT_EQ(std::pair(ranked[1].probability, ranked[1].index), std::pair(0.0, std::size_t{5}));
  EXPECT_EQ(ranked[2].probability, 1);

  EXPECT_THAT(fault_comp(ranked[0].configuration, ppdg), IsEmpty());
  const auto instead = fault_comp_converse(ranked[0].configuration, ppdg);
  ASSERT_EQ(instead.size(), 1U);
  EXPECT_EQ(notation(instead[0]), "3=< | D3=d1(m),d2(a)");
}

TEST_F(Paper, FaultCompListsParentStatesMostProbableFirst) {
  Ppdg ppdg(prog.decoder);
  for (const int m : {0, 1, 3}) ppdg.learn(run(0, m));
  std::vector<std::pair<std::string, double>> expected;
  for (ConfigurationId id = 0; id < prog.decoder.configurations.size(); ++id) {
    if (notation(id) != "3=== | D3=d1(m),d2(a)") continue;
    for (const ConfigurationId other : fault_comp(id, ppdg))
      expected.emplace_back(notation(other), ppdg.probability(other));
  }
  EXPECT_THAT(expected, ElementsAre(Pair("3=== | D3=d1(m),d4(a)", 2.0 / 4),
                                    Pair("3=== | D3=d1(m),d2(a)", 1.0 / 3)));
}

}  // namespace
}  // namespace culprit::test
