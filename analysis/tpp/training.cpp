#include "analysis/tpp/training.h"

#include "analysis/support/error.h"
#include "analysis/tpp/learn_spn.h"

namespace culprit::tpp {
namespace {

/// Clean lines abound, so each bug gives about this many to the steps that only describe them.
constexpr double lines_of_a_bug = 60;
constexpr int em_steps = 8;
constexpr double smoothing = 2;

/// Both are sorted.
struct Signals {
  std::vector<float> all;
  std::vector<float> buggy;
};

Signals sample_signals(std::span<const Example> examples, std::size_t column, std::size_t width) {
  Signals signals;
  for (const auto& [suspects, buggy, weight] : examples) {
    const std::size_t stride = 1 + (buggy.size() / static_cast<std::size_t>(lines_of_a_bug));
    for (std::size_t line = 0; line < buggy.size(); ++line) {
      if (buggy[line] == 0 && line % stride != 0) continue;
      const float signal = suspects->signals[(line * width) + column];
      if (std::isnan(signal)) continue;
      signals.all.push_back(signal);
      if (buggy[line] == 1) signals.buggy.push_back(signal);
    }
  }
  std::ranges::sort(signals.all);
  std::ranges::sort(signals.buggy);
  return signals;
}

/// Cuts evenly, and again where buggy lines are dense. Zero, which often means "none", stands
/// alone.
std::vector<float> cuts_for(const Signals& signals) {
  constexpr int parts = 12;
  constexpr float tiny = 1e-6;
  std::vector<float> cuts = {-tiny, tiny};
  const float range = signals.all.back() - signals.all.front();
  for (int i = 1; i < parts; ++i) {
    cuts.push_back(signals.all.front() + (range * i / parts));
    if (!signals.buggy.empty())
      cuts.push_back(signals.buggy[signals.buggy.size() * i / parts] - tiny);
  }
  std::ranges::sort(cuts);
  return cuts;
}

/// Keeps the cuts that have signals on both sides, and notes the mean between each two.
void add_attribute(std::string_view name, const Signals& signals,
                   std::vector<Attribute>& attributes, Tables& centres) {
  if (signals.all.empty()) return;
  Attribute attribute{std::string(name), {}};
  std::vector<double> means;
  auto begin = signals.all.begin();
  const auto close_at = [&](auto end) {
    means.push_back(std::accumulate(begin, end, 0.0) / static_cast<double>(end - begin));
    begin = end;
  };
  for (const float cut : cuts_for(signals)) {
    const auto end = std::lower_bound(begin, signals.all.end(), cut);
    if (end == begin || end == signals.all.end()) continue;
    attribute.edges.push_back(
        std::max(std::midpoint(end[-1], *end), std::nextafter(end[-1], *end)));
    close_at(end);
  }
  close_at(signals.all.end());
  if (attribute.edges.empty()) return;
  attributes.push_back(std::move(attribute));
  centres.push_back(std::move(means));
}

/// Unequal weights leave the evidence of fewer examples, so that is what they are made to add up
/// to.
std::vector<Contest> contests_of(std::span<const Example> examples, const Model& model,
                                 const TrainingOptions& options) {
  double sum = 0;
  double squares = 0;
  for (const Example& example : examples) {
    sum += example.weight;
    squares += example.weight * example.weight;
  }
  const Observer observer(model, options.names);
  std::vector<Contest> contests;
  contests.reserve(examples.size());
  for (const auto& [suspects, buggy, weight] : examples) {
    contests.push_back({suspects->trees, observer.observe(suspects->signals), suspects->log_priors,
                        buggy, weight * sum / squares});
  }
  return contests;
}

void add_early_stages(std::vector<Contest>& contests, const Model& model,
                      const TrainingOptions& options) {
  std::vector<std::size_t> late;
  for (std::size_t i = 0; i < model.attributes.size(); ++i) {
    if (std::ranges::count(options.late, model.attributes[i].name) > 0) late.push_back(i);
  }
  for (std::size_t i = 0, count = contests.size(); i < count; ++i) {
    Contest early = contests[i];
    for (std::size_t row = 0; row < early.values.size(); row += model.attributes.size()) {
      for (const std::size_t attribute : late) early.values[row + attribute] = unknown;
    }
    if (early.values == contests[i].values) continue;
    early.weight *= options.early_share;
    contests[i].weight -= early.weight;
    contests.push_back(std::move(early));
  }
}

/// Every function with a fault, and others at random, which then stand for those left out.
std::vector<Sample> draw_functions(std::span<const Contest> contests, Random& random) {
  std::vector<Sample> samples;
  for (const Contest& contest : contests) {
    const double share = std::min(1.0, lines_of_a_bug / static_cast<double>(contest.buggy.size()));
    for (const Observed& observed : observed_trees(contest.trees, contest.values, contest.buggy)) {
      const double chance = std::ranges::count(observed.buggy, 1) > 0 ? 1 : share;
      if (uniform(random) < chance) samples.push_back({observed, contest.weight / chance});
    }
  }
  return samples;
}

void fit(Model& model, std::span<const Sample> samples, int steps, const std::stop_token& stop) {
  const Em em(samples, model, smoothing);
  for (int step = 0; step < steps; ++step) {
    if (stop.stop_requested()) throw Cancelled();
    em.improve(model);
  }
}

}  // namespace

Model train(std::span<const Example> examples, const TrainingOptions& options,
            const std::stop_token& stop) {
  const bool is_linear = options.structure == Structure::linear;
  RankingOptions ranking = options.ranking;
  if (is_linear) {
    ranking.modes = 1;
    ranking.spreads.bend = ranking.spreads.by_rule = 0;
  }
  std::vector<Attribute> attributes;
  Tables centres;
  for (std::size_t column = 0; column < options.names.size(); ++column) {
    if (std::ranges::count(options.used, options.names[column]) == 0) continue;
    add_attribute(options.names[column], sample_signals(examples, column, options.names.size()),
                  attributes, centres);
  }

  Random random(options.seed);
  Model model =
      random_model(std::move(attributes), is_linear ? 1 : options.classes, ranking.modes, random);
  std::vector<Contest> contests = contests_of(examples, model, options);
  const std::vector<Sample> samples = draw_functions(contests, random);
  fit(model, samples, is_linear ? 1 : em_steps, stop);
  if (options.structure == Structure::learned) {
    learn_structure(model, samples, random);
    fit(model, samples, 2, stop);
  }
  if (options.discriminative || is_linear) {
    add_early_stages(contests, model, options);
    train_ranking(model, centres, contests, ranking, random, stop);
  }
  return model;
}

}  // namespace culprit::tpp
