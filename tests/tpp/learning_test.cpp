// Each way of learning finds what was planted in its data.
#include <gmock/gmock.h>

#include <array>
#include <deque>

#include "analysis/tpp/learn_spn.h"
#include "analysis/tpp/model_file.h"
#include "analysis/tpp/training.h"
#include "tests/tpp/random_cases.h"

namespace culprit::tpp::test {
namespace {

struct Data {
  Data(const Model& model, std::size_t count, double hidden, Random& random) {
    while (specimens.size() < count) {
      specimens.push_back(draw(model, random_tree(8, 6, random), hidden, random));
      samples.push_back({specimens.back().observed(), 1});
    }
  }

  std::deque<Specimen> specimens;
  std::vector<Sample> samples;
};

TEST(Em, NeverLowersTheLikelihood) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Data data(random_deep_model(2, random), 30, 0.2, random);
    for (Sample& sample : data.samples) sample.weight = 0.5 + uniform(random);
    Model model = seed % 2 == 0 ? random_deep_model(3, random)
                                : random_model(attributes_with({2, 3, 2}), 3, 2, random);
    const Em em(data.samples, model, 1e-12);
    const double first = em.improve(model);
    double last = first;
    for (int step = 0; step < 15; ++step) {
      const double next = em.improve(model);
      EXPECT_GE(next, last - 1e-6) << "seed " << seed << ", step " << step;
      last = next;
    }
    EXPECT_GT(last, first + 10);
  }
}

Unit product_favouring(Value value, std::initializer_list<std::uint32_t> attributes) {
  Unit product;
  for (const std::uint32_t attribute : attributes) {
    product.leaves.push_back({attribute, std::vector(3, std::log(0.1))});
    product.leaves.back().logs[value] = std::log(0.8);
  }
  return product;
}

TEST(Em, RecoversAPlantedModel) {
  Random random = seeded(3);
  Model planted = random_model(attributes_with({3, 3, 3, 3}), 2, 1, random);
  const std::array clean = {planted.network.add(product_favouring(0, {0, 1, 2, 3})),
                            planted.network.add(product_favouring(1, {0, 1, 2, 3}))};
  const UnitId buggy = planted.network.add(product_favouring(2, {0, 1, 2, 3}));
  for (auto& rule : planted.rules) {
    for (std::size_t own = 0; own < 2; ++own) {
      rule[own].choice = 1;
      rule[own].guilt = own == 0 ? 0.05 : 0.3;
      rule[own].clean = clean[own];
      rule[own].buggy = buggy;
      for (auto& slot : rule[own].children) slot = {own == 0 ? 0.9 : 0.1, own == 0 ? 0.1 : 0.9};
    }
  }
  const Data data(planted, 2500, 0.1, random);
  Model model = random_model(planted.attributes, 2, 1, random);
  const Em em(data.samples, model, 0.1);
  for (int step = 0; step < 40; ++step) em.improve(model);

  // Classes have no names, so they may have changed places.
  const auto favours = [&](UnitId unit, Value value) {
    return std::exp(
        model.network.log_probability(unit, std::vector<Value>{unknown, value, unknown, unknown}));
  };
  const std::vector<RuleClass>& rule = model.rule(Production::block);
  const std::size_t first = favours(rule[0].clean, 0) > 0.5 ? 0 : 1;
  for (const Value own : {0, 1}) {
    const RuleClass& found = rule[first ^ own];
    EXPECT_NEAR(favours(found.clean, own), 0.8, 0.03);
    EXPECT_NEAR(favours(found.buggy, 2), 0.8, 0.03);
    EXPECT_NEAR(found.guilt, own == 0 ? 0.05 : 0.3, 0.04);
    EXPECT_NEAR(found.children[0][first ^ own], 0.9, 0.06);
  }
}

TEST(LearnSpn, RecoversIndependentMixtures) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Random random(seed);
    Network planted;
    const auto mixture_over = [&](std::initializer_list<std::uint32_t> scope) {
      return planted.add(
          {{planted.add(product_favouring(0, scope)), planted.add(product_favouring(2, scope))},
           {std::log(0.4), std::log(0.6)},
           {}});
    };
    const UnitId root = planted.add({{mixture_over({0, 2, 4}), mixture_over({1, 3, 5})}, {}, {}});
    std::vector rows(3000, std::vector<Value>(6));
    for (auto& row : rows) draw_row(planted, root, row, random);

    Model model = random_model(attributes_with({3, 3, 3, 3, 3, 3}), 1, 1, random);
    const UnitId learned = learn_spn(model, {rows.begin(), rows.end()}, random);
    const Unit& top = model.network.units[learned];
    ASSERT_FALSE(top.is_sum());
    ASSERT_EQ(top.children.size(), 2);
    for (const UnitId part : top.children) EXPECT_TRUE(model.network.units[part].is_sum());

    // Clusters have sharp edges, which EM softens.
    model.rule(Production::function)[0].clean = learned;
    Specimen all{.tree = {.nodes = {{}}, .lines = std::vector<std::uint32_t>(rows.size())}};
    for (const auto& row : rows) all.values.insert(all.values.end(), row.begin(), row.end());
    const std::array samples = {Sample{all.observed(), 1}};
    const Em em(samples, model, 0.1);
    for (int step = 0; step < 5; ++step) em.improve(model);
    // A plain product of leaves would diverge by about 0.7.
    double divergence = 0;
    for (auto& row : rows) {
      draw_row(planted, root, row, random);
      divergence +=
          planted.log_probability(root, row) - model.network.log_probability(learned, row);
    }
    EXPECT_LT(divergence / rows.size(), 0.04) << "seed " << seed;
  }
}

/// One of a bug's lines is faulty, by odds that rise and fall with one signal, rise with a late
/// one, and are higher for comparisons.
class Ranking : public testing::Test {
 protected:
  struct Bug {
    Suspects suspects;
    std::vector<Value> buggy;
    double planted_loss = 0;
  };

  Ranking() {
    for (Bug& bug : training_) examples_.push_back({&(bug = make_bug()).suspects, bug.buggy, 1});
    for (Bug& bug : held_out_) bug = make_bug();
  }

  Bug make_bug() {
    constexpr std::size_t lines = 12;
    Bug bug{{{random_tree(lines, lines, random_)}, {}, std::vector<float>(lines)},
            std::vector<Value>(lines)};
    const Tree& tree = bug.suspects.trees[0];
    std::vector<double> odds;
    for (const std::uint32_t node : tree.lines) {
      const float hump = random_() % 5;
      const float late = random_() % 4 == 0 ? 1 : 0;
      bug.suspects.signals.insert(bug.suspects.signals.end(),
                                  {hump, late, static_cast<float>(uniform(random_)), 7});
      odds.push_back(std::exp((-1.2 * std::abs(hump - 2)) + (2 * late) +
                              (tree.nodes[node].symbol.production == Production::comparison)));
    }
    normalise(odds);
    std::size_t fault = 0;
    for (double rest = uniform(random_); fault + 1 < lines && (rest -= odds[fault]) > 0;) ++fault;
    bug.buggy[fault] = 1;
    bug.planted_loss = -std::log(odds[fault]);
    return bug;
  }

  /// How much worse than the planted rule the model foretells the faults of other bugs.
  double regret(const Model& model) const {
    double sum = 0;
    for (const Bug& bug : held_out_) {
      const Localisation localisation(model, bug.suspects, options_.names);
      std::vector<double> logs;
      while (logs.size() < bug.buggy.size()) logs.push_back(localisation.score(logs.size()));
      normalise_logs(logs);
      sum -= logs[std::ranges::find(bug.buggy, 1) - bug.buggy.begin()] + bug.planted_loss;
    }
    return sum / static_cast<double>(held_out_.size());
  }

  Model trained(Structure structure, bool discriminative) {
    options_.structure = structure;
    options_.discriminative = discriminative;
    return decode_model(encode_model(train(examples_, options_)));
  }

  Random random_ = seeded(5);
  std::vector<Bug> training_{1500};
  std::vector<Bug> held_out_{1500};
  std::vector<Example> examples_;
  TrainingOptions options_{.ranking = {.spreads = {.slope = 1, .bend = 1, .by_rule = 0.3}},
                           .names = {"hump", "late", "noise", "constant"},
                           .used = {"hump", "late", "noise", "constant"},
                           .late = {"late"}};
};

TEST_F(Ranking, EveryTppFindsThePlantedRuleWhichAWeightedSumCannot) {
  for (const Structure structure : {Structure::fixed, Structure::learned}) {
    EXPECT_LT(regret(trained(structure, true)), 0.05);
    EXPECT_LT(regret(trained(structure, false)), 0.1);
  }
  EXPECT_GT(regret(trained(Structure::linear, true)), 0.3);
}

TEST_F(Ranking, WithoutTheLateSignalIsAsGoodAsAModelThatNeverHadIt) {
  const Model whole = trained(Structure::fixed, true);
  EXPECT_EQ(whole.attributes.size(), 3) << "A constant says nothing.";
  EXPECT_EQ(encode_model(whole), encode_model(trained(Structure::fixed, true)));
  std::erase(options_.used, "late");
  const double early = regret(trained(Structure::fixed, true));
  EXPECT_GT(early, 0.25);
  options_.names[1] = "withheld";
  EXPECT_NEAR(regret(whole), early, 0.02);
}

}  // namespace
}  // namespace culprit::tpp::test
