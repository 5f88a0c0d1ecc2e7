// Inference agrees with adding up every state of a small tree.
#include <gmock/gmock.h>

#include <functional>

#include "analysis/tpp/localisation.h"
#include "tests/tpp/random_cases.h"

namespace culprit::tpp::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

constexpr double close = 1e-9;
constexpr std::uint64_t seeds = 120;

/// One choice at each sum that is reached.
struct Term {
  double weight = 1;
  std::vector<const Leaf*> leaves;
};

std::vector<Term> terms_of(const Network& network, UnitId id) {
  const Unit& unit = network.units[id];
  std::vector<Term> terms(unit.is_sum() ? 0 : 1);
  for (const Leaf& leaf : unit.leaves) terms[0].leaves.push_back(&leaf);
  for (std::size_t i = 0; i < unit.children.size(); ++i) {
    const std::vector<Term> others = unit.is_sum()
                                         ? std::vector<Term>{{std::exp(unit.log_weights[i]), {}}}
                                         : std::exchange(terms, {});
    for (const Term& own : terms_of(network, unit.children[i])) {
      for (Term term : others) {
        term.weight *= own.weight;
        term.leaves.insert(term.leaves.end(), own.leaves.begin(), own.leaves.end());
        terms.push_back(term);
      }
    }
  }
  return terms;
}

/// Visits every state that agrees with a specimen, with its probability.
class Enumeration {
 public:
  using Visit = std::function<void(const Completion& state, double probability)>;

  Enumeration(const Model& model, const Specimen& specimen, Visit visit)
      : model_(model), given_(specimen), visit_(std::move(visit)) {
    state_.classes.resize(specimen.tree.nodes.size());
    state_.terminals.resize(specimen.tree.nodes.size());
    state_.buggy = specimen.buggy;
    state_.values = specimen.values;
    choose_node(0, 1);
  }

 private:
  static bool allows(Value known, std::size_t value) { return known == unknown || known == value; }

  const RuleClass& rule_at(std::size_t node) const {
    return model_.rule(given_.tree.nodes[node].symbol.production)[state_.classes[node]];
  }

  void choose_node(std::size_t id, double probability) {
    if (id == given_.tree.nodes.size()) return choose_line(0, probability);
    const Tree::Node& node = given_.tree.nodes[id];
    const auto& weights = id == 0 ? model_.roots : rule_at(node.parent).children[node.slot];
    for (std::size_t own = 0; own < weights.size(); ++own) {
      state_.classes[id] = own;
      const RuleClass& rule = rule_at(id);
      for (std::size_t terminal = 0; terminal < rule.terminals.size(); ++terminal) {
        if (!allows(node.symbol.terminal, terminal)) continue;
        state_.terminals[id] = terminal;
        choose_node(id + 1, probability * weights[own] * rule.choice * rule.terminals[terminal]);
      }
    }
  }

  void choose_line(std::size_t line, double probability) {
    if (line == given_.tree.lines.size()) return visit_(state_, probability);
    const RuleClass& rule = rule_at(given_.tree.lines[line]);
    for (const Value buggy : {0, 1}) {
      if (!allows(given_.buggy[line], buggy)) continue;
      state_.buggy[line] = buggy;
      for (const Term& term : terms_of(model_.network, buggy == 1 ? rule.buggy : rule.clean)) {
        choose_values(line, term.leaves,
                      probability * term.weight * (buggy == 1 ? rule.guilt : 1 - rule.guilt));
      }
    }
  }

  void choose_values(std::size_t line, std::span<const Leaf* const> leaves, double probability) {
    if (leaves.empty()) return choose_line(line + 1, probability);
    const std::size_t place = (line * model_.attributes.size()) + leaves[0]->attribute;
    for (std::size_t value = 0; value < leaves[0]->logs.size(); ++value) {
      if (!allows(given_.values[place], value)) continue;
      state_.values[place] = value;
      choose_values(line, leaves.subspan(1), probability * std::exp(leaves[0]->logs[value]));
    }
  }

  const Model& model_;
  const Specimen& given_;
  Visit visit_;
  Completion state_;
};

/// The distribution of something about the state.
std::vector<double> distribution(const Model& model, const Specimen& specimen, std::size_t values,
                                 const std::function<Value(const Completion&)>& value_of) {
  std::vector<double> sums(values);
  const Enumeration all(model, specimen, [&](const Completion& state, double probability) {
    sums[value_of(state)] += probability;
  });
  normalise(sums);
  return sums;
}

double probability_of(const Model& model, const Specimen& specimen) {
  double sum = 0;
  const Enumeration all(model, specimen, [&](const Completion&, double own) { sum += own; });
  return sum;
}

void for_small_cases(const std::function<void(const Model&, Specimen, Random&)>& check) {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Model model = random_deep_model(1 + (seed % 3), random);
    const std::size_t nodes = 1 + (random() % (seed % 3 == 2 ? 3 : 5));
    check(model, draw(model, random_tree(nodes, 1 + (random() % 2), random), 0.25, random), random);
  }
}

TEST(Inference, MarginalsAreThoseOfEnumeration) {
  for_small_cases([](const Model& model, Specimen specimen, Random& random) {
    const std::size_t node = random() % specimen.tree.nodes.size();
    const Specimen given = specimen;
    const Grounding grounding(model, given.observed());
    EXPECT_NEAR(grounding.log_likelihood(), std::log(probability_of(model, given)), close);
    EXPECT_THAT(distribution(model, given, model.classes(),
                             [&](const Completion& state) { return state.classes[node]; }),
                Pointwise(DoubleNear(close), std::vector(grounding.classes(node).begin(),
                                                         grounding.classes(node).end())));

    Symbol& symbol = specimen.tree.nodes[node].symbol;
    symbol.terminal = unknown;
    EXPECT_THAT(distribution(model, specimen, shape_of(symbol.production).terminal_count(),
                             [&](const Completion& state) { return state.terminals[node]; }),
                Pointwise(DoubleNear(close), grounding.terminals(node)));

    specimen = given;
    specimen.buggy[0] = unknown;
    specimen.values[0] = unknown;
    const auto buggy =
        distribution(model, specimen, 2, [](const Completion& state) { return state.buggy[0]; });
    EXPECT_NEAR(grounding.log_odds(0, specimen.observed().row(0)), std::log(buggy[1] / buggy[0]),
                close);
  });
}

TEST(Inference, TheLikeliestStateIsThatOfEnumeration) {
  for_small_cases([](const Model& model, const Specimen& specimen, Random&) {
    const Completion found = most_probable(model, specimen.observed());
    double best = 0;
    double of_found = 0;
    const Enumeration all(model, specimen, [&](const Completion& state, double probability) {
      best = std::max(best, probability);
      if (std::tie(state.classes, state.terminals, state.buggy, state.values) ==
          std::tie(found.classes, found.terminals, found.buggy, found.values)) {
        of_found = std::max(of_found, probability);
      }
    });
    EXPECT_NEAR(found.log_probability, std::log(best), close);
    EXPECT_NEAR(std::log(of_found), std::log(best), close);
  });
}

TEST(Inference, ScoresGiveTheProbabilitiesGivenThatExactlyOneLineIsBuggy) {
  for_small_cases([](const Model& model, Specimen first, Random& random) {
    Specimen second = draw(model, random_tree(2, 1, random), 0.25, random);
    Suspects suspects{.trees = {first.tree, second.tree}};
    std::vector<double> expected;
    for (Specimen* own : {&first, &second}) {
      std::ranges::fill(own->buggy, 0);
      const double all_clean = probability_of(model, *own);
      for (std::size_t line = 0; line < own->buggy.size(); ++line) {
        own->buggy[line] = 1;
        suspects.log_priors.push_back(uniform(random));
        expected.push_back(std::log(probability_of(model, *own) / all_clean) +
                           suspects.log_priors.back());
        own->buggy[line] = 0;
        const Row row = own->observed().row(line);
        // Signals are matched to attributes by name.
        for (const Value value : {row[2], Value{1}, row[0], row[1]})
          suspects.signals.push_back(value == unknown ? NAN : static_cast<float>(value));
      }
    }
    const std::vector<std::string_view> names = {"c", "new", "a", "b"};
    const Localisation localisation(model, suspects, names);
    for (std::size_t line = 0; line < expected.size(); ++line)
      EXPECT_NEAR(localisation.score(line), expected[line], close);
  });
}

TEST(Inference, ATiltedNetworkIsTheOldOneTimesItsFactors) {
  for_small_cases([](Model model, const Specimen&, Random& random) {
    Tables factors = {{0, 0}, {0, 0, 0}, {0, 0}};
    for (auto& table : factors) std::ranges::generate(table, [&] { return 3 * uniform(random); });
    const UnitId unit = model.rules[1][0].clean;
    const auto [tilted, log_total] = model.network.add_tilted(unit, factors);
    std::vector<Value> row(3, unknown);
    EXPECT_NEAR(model.network.log_probability(tilted, row), 0, close);
    draw_row(model.network, unit, row, random);
    EXPECT_NEAR(model.network.log_probability(tilted, row) + log_total,
                model.network.log_probability(unit, row) + factors[0][row[0]] + factors[1][row[1]] +
                    factors[2][row[2]],
                close);
  });
}

TEST(Inference, ALargeTreeDoesNotUnderflow) {
  Random random = seeded(1);
  const Model model = random_deep_model(3, random);
  const Specimen specimen = draw(model, random_tree(20'000, 5'000, random), 0.1, random);
  const Grounding grounding(model, specimen.observed());
  EXPECT_LT(grounding.log_likelihood(), -20'000);
  EXPECT_GT(grounding.log_likelihood(), most_probable(model, specimen.observed()).log_probability);
  const auto classes = grounding.classes(19'999);
  EXPECT_NEAR(std::accumulate(classes.begin(), classes.end(), 0.0), 1, close);
}

TEST(Grammar, ALineBelongsToTheSmallestConstructThatHoldsItAndUnusedCodeIsLeftOut) {
  // if (a < 1 && b) return; else x++;   y += 2; break;
  const std::vector<Syntax> syntax = {
      {"Function", "", 0},         {"CompoundStmt", "", 0},    {"IfStmt", "", 1},
      {"BinaryOperator", "&&", 2}, {"BinaryOperator", "<", 3}, {"DeclRefExpr", "a", 4},
      {"IntegerLiteral", "1", 4},  {"DeclRefExpr", "b", 3},    {"ReturnStmt", "", 2},
      {"UnaryOperator", "++", 2},  {"DeclRefExpr", "x", 9},    {"CompoundAssignOperator", "+=", 1},
      {"BreakStmt", "", 1}};
  const std::vector<std::vector<std::uint32_t>> lines = {{4, 7}, {9}, {11, 12}};
  const Tree tree = parse_tree(syntax, lines);
  std::vector<Production> productions;
  productions.reserve(tree.nodes.size());
  for (const Tree::Node& node : tree.nodes) productions.push_back(node.symbol.production);
  using enum Production;
  EXPECT_THAT(productions, testing::ElementsAre(function, block, branch, logic, comparison, name,
                                                constant, name, step, name, assignment, jump));
  EXPECT_THAT(tree.lines, testing::ElementsAre(3, 8, 10));
  EXPECT_EQ(tree.nodes[8].parent, 2);
  EXPECT_EQ(tree.nodes[8].slot, 2);
  EXPECT_EQ(shape_of(assignment).terminals[tree.nodes[10].symbol.terminal], "+=");
  EXPECT_EQ(shape_of(jump).terminals[tree.nodes[11].symbol.terminal], "break");
}

}  // namespace
}  // namespace culprit::tpp::test
