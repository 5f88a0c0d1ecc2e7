#include "analysis/tpp/learn_spn.h"

#include <array>

namespace culprit::tpp {
namespace {

using Rows = std::vector<Row>;
using Scope = std::vector<std::uint32_t>;

/// Fewer rows than this are taken to be independent in all attributes.
constexpr std::size_t fewest_to_split = 300;
constexpr std::size_t fewest_for_a_rule = 1500;
constexpr std::size_t most_rows = 3000;
constexpr std::size_t deepest = 12;

class Learner {
 public:
  Learner(Model& model, Random& random) : model_(model), random_(random) {}

  UnitId learn(const Rows& rows, const Scope& scope, std::size_t depth) {
    if (scope.size() < 2 || rows.size() < fewest_to_split || depth == deepest)
      return model_.network.add(product_of_leaves(rows, scope));
    if (const std::vector<Scope> parts = independent_parts(rows, scope); parts.size() > 1) {
      Scope single;
      std::vector<UnitId> children;
      for (const Scope& part : parts) {
        if (part.size() == 1) {
          single.push_back(part.front());
        } else {
          children.push_back(learn(rows, part, depth + 1));
        }
      }
      Unit product = product_of_leaves(rows, single);
      product.children = children;
      return model_.network.add(std::move(product));
    }
    const std::array<Rows, 2> clusters = two_clusters(rows, scope);
    if (clusters[0].empty() || clusters[1].empty())
      return model_.network.add(product_of_leaves(rows, scope));
    Unit sum;
    for (const Rows& cluster : clusters) {
      sum.children.push_back(learn(cluster, scope, depth + 1));
      sum.log_weights.push_back(std::log(cluster.size()));
    }
    normalise_logs(sum.log_weights);
    return model_.network.add(std::move(sum));
  }

 private:
  std::size_t values_of(std::uint32_t attribute) const {
    return model_.attributes[attribute].value_count();
  }

  Unit product_of_leaves(const Rows& rows, const Scope& scope) const {
    constexpr double smoothing = 0.1;
    Unit product;
    for (const std::uint32_t attribute : scope) {
      std::vector<double> logs(values_of(attribute), smoothing);
      for (const Row row : rows) {
        if (row[attribute] != unknown) ++logs[row[attribute]];
      }
      for (double& count : logs) count = std::log(count);
      normalise_logs(logs);
      product.leaves.push_back({attribute, std::move(logs)});
    }
    return product;
  }

  /// The G-test, at a level that few of many thousand independent pairs pass.
  bool depend(const Rows& rows, std::uint32_t a, std::uint32_t b) const {
    std::vector<double> left(values_of(a));
    std::vector<double> right(values_of(b));
    std::vector<double> both(left.size() * right.size());
    double total = 0;
    for (const Row row : rows) {
      if (row[a] == unknown || row[b] == unknown) continue;
      ++left[row[a]];
      ++right[row[b]];
      ++both[(row[a] * right.size()) + row[b]];
      ++total;
    }
    double statistic = 0;
    for (std::size_t cell = 0; cell < both.size(); ++cell) {
      if (both[cell] == 0) continue;
      const double expected = left[cell / right.size()] * right[cell % right.size()] / total;
      statistic += 2 * both[cell] * std::log(both[cell] / expected);
    }
    const auto freedom = [](const std::vector<double>& counts) {
      return std::max(0.0,
                      static_cast<double>(counts.size() - std::ranges::count(counts, 0.0)) - 1);
    };
    const double degrees = freedom(left) * freedom(right);
    return statistic > degrees + (6 * std::sqrt(2 * degrees)) + 10;
  }

  std::vector<Scope> independent_parts(const Rows& rows, Scope rest) const {
    std::vector<Scope> parts;
    while (!rest.empty()) {
      Scope part{rest.back()};
      rest.pop_back();
      for (std::size_t i = 0; i < part.size(); ++i) {
        const auto joined = std::ranges::stable_partition(
            rest, [&](std::uint32_t other) { return !depend(rows, part[i], other); });
        part.insert(part.end(), joined.begin(), joined.end());
        rest.erase(joined.begin(), joined.end());
      }
      parts.push_back(std::move(part));
    }
    return parts;
  }

  /// Hard EM on a mixture of two products, which starts from two rows that differ.
  std::array<Rows, 2> two_clusters(const Rows& rows, const Scope& scope) {
    constexpr int rounds = 6;
    const Row first = rows[random_() % rows.size()];
    const auto agreement = [&](Row row) {
      return std::ranges::count_if(scope, [&](std::uint32_t i) { return row[i] == first[i]; });
    };
    std::array<Rows, 2> clusters = {Rows{first}, Rows{std::ranges::min(rows, {}, agreement)}};
    for (int round = 0; round < rounds; ++round) {
      const Network pair{
          {product_of_leaves(clusters[0], scope), product_of_leaves(clusters[1], scope)}};
      const double lead =
          round == 0 ? 0 : std::log((clusters[0].size() + 1.0) / (clusters[1].size() + 1.0));
      clusters = {};
      for (const Row row : rows)
        clusters[pair.log_probability(1, row) > pair.log_probability(0, row) + lead].push_back(row);
    }
    return clusters;
  }

  Model& model_;
  Random& random_;
};

}  // namespace

UnitId learn_spn(Model& model, std::vector<Row> rows, Random& random) {
  for (std::size_t i = 0; rows.size() > most_rows && i < most_rows; ++i)
    std::swap(rows[i], rows[i + (random() % (rows.size() - i))]);
  rows.resize(std::min(rows.size(), most_rows));
  Scope all(model.attributes.size());
  std::iota(all.begin(), all.end(), 0);
  return Learner(model, random).learn(rows, all, 0);
}

void learn_structure(Model& model, std::span<const Sample> samples, Random& random) {
  std::vector<std::array<Rows, production_count>> clean(model.classes());
  Rows buggy;
  for (const auto& [observed, weight] : samples) {
    const Completion best = most_probable(model, observed);
    for (std::size_t line = 0; line < best.buggy.size(); ++line) {
      const std::size_t node = observed.tree->lines[line];
      const auto production =
          static_cast<std::size_t>(observed.tree->nodes[node].symbol.production);
      (best.buggy[line] == 1 ? buggy : clean[best.classes[node]][production])
          .push_back(observed.row(line));
    }
  }
  const UnitId all_buggy = learn_spn(model, buggy, random);
  for (std::size_t own = 0; own < model.classes(); ++own) {
    Rows pooled;
    for (const Rows& rows : clean[own]) pooled.insert(pooled.end(), rows.begin(), rows.end());
    const UnitId shared = learn_spn(model, pooled, random);
    for (std::size_t production = 0; production < production_count; ++production) {
      const Rows& rows = clean[own][production];
      RuleClass& rule = model.rules[production][own];
      rule.clean = rows.size() < fewest_for_a_rule ? shared : learn_spn(model, rows, random);
      rule.buggy = all_buggy;
    }
  }
  model.drop_unused_units();
}

}  // namespace culprit::tpp
