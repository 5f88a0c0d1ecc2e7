#include "analysis/tpp/discriminative.h"

#include <array>

#include "analysis/support/error.h"
#include "analysis/tpp/grounding.h"
#include "analysis/tpp/minimise.h"

namespace culprit::tpp {
namespace {

/// A number for each mode, and then for each class.
using Parts = std::array<double, most_parts>;

void add(Parts& to, const Parts& other) {
  for (std::size_t i = 0; i < most_parts; ++i) to[i] += other[i];
}

/// Numbers the values of all attributes in one sequence. Factors are relative to an attribute's
/// commonest value, so a line lists only the others.
struct Cells {
  Cells(const Tables& centres, std::span<const Contest> contests) : centres(centres) {
    for (const auto& each : centres) first.push_back(std::exchange(count, count + each.size()));
    std::vector<double> uses(count);
    for (const Contest& contest : contests) {
      for (std::size_t row = 0; row < contest.values.size(); row += first.size()) {
        for (std::size_t i = 0; i < first.size(); ++i) {
          if (const Value value = contest.values[row + i]; value != unknown)
            ++uses[first[i] + value];
        }
      }
    }
    for (std::size_t i = 0; i < first.size(); ++i)
      commonest.push_back(index_of_largest(std::span(uses).subspan(first[i], centres[i].size())));
  }

  double distance(std::size_t attribute, std::size_t value) const {
    return centres[attribute][value] - centres[attribute][commonest[attribute]];
  }

  const Tables& centres;
  std::size_t count = 0;
  std::vector<std::size_t> first;
  std::vector<std::size_t> commonest;
};

/// Where each parameter is in a point, which holds them in units of their spreads.
class Parameters {
 public:
  Parameters(const Cells& cells, std::size_t classes, const RankingOptions& options)
      : cells_(cells), classes_(classes), modes_(options.modes) {
    const Spreads& spreads = options.spreads;
    for (const auto& centres : cells.centres) {
      const double scale = 1 / std::sqrt(centres.back() - centres.front());
      for (std::size_t part = 0; part < modes_ + classes; ++part) {
        const bool is_only = (part < modes_ ? modes_ : classes) == 1;
        spreads_.push_back(is_only ? 0
                                   : scale * (part < modes_ ? spreads.by_mode : spreads.by_class));
      }
      spreads_.push_back(scale * spreads.slope);
      // Steps between neighbouring values make a Brownian path, however finely they are cut.
      for (std::size_t i = 1; i < centres.size(); ++i) {
        const double share = (centres[i] - centres[i - 1]) / (centres.back() - centres.front());
        spreads_.push_back(centres.size() > 2 ? spreads.bend * std::sqrt(share) : 0);
      }
    }
    rules_ = spreads_.size();
    spreads_.resize(rules_ + (production_count * (1 + modes_ + classes)), spreads.by_rule);
    constexpr double free = 2;
    pairs_ = spreads_.size();
    spreads_.resize(pairs_ + (modes_ * classes), free);
  }

  std::size_t size() const { return spreads_.size(); }

  /// Calls `take(cell, part, parameter, times)` for each term of each logarithm of a factor.
  void for_each_factor(const auto& take) const {
    const std::size_t parts = modes_ + classes_;
    std::size_t own = 0;
    for (std::size_t attribute = 0; attribute < cells_.first.size(); ++attribute) {
      const std::size_t values = cells_.centres[attribute].size();
      const std::size_t base = cells_.commonest[attribute];
      for (std::size_t value = 0; value < values; ++value) {
        const auto term = [&](std::size_t part, std::size_t index, double times) {
          take(cells_.first[attribute] + value, part, index, times * spreads_[index]);
        };
        const double distance = cells_.distance(attribute, value);
        for (std::size_t part = 0; part < parts; ++part) term(part, own + part, distance);
        // Each product has exactly one class, so what all of them share goes with the classes.
        for (std::size_t part = modes_; part < parts; ++part) {
          term(part, own + parts, distance);
          for (std::size_t i = std::min(value, base); i < std::max(value, base); ++i)
            term(part, own + parts + 1 + i, value > base ? 1 : -1);
        }
      }
      own += parts + values;
    }
  }

  /// Calls `take(parameter, times)` for each term of the logarithm of a product's weight.
  void for_each_bias(std::size_t production, std::size_t own, std::size_t mode,
                     const auto& take) const {
    const std::size_t rule = rules_ + (production * (1 + modes_ + classes_));
    for (const std::size_t index :
         {rule, rule + 1 + mode, rule + 1 + modes_ + own, pairs_ + (own * modes_) + mode}) {
      take(index, spreads_[index]);
    }
  }

  std::vector<Parts> log_factors(const Point& point) const {
    std::vector<Parts> factors(cells_.count);
    for_each_factor([&](std::size_t cell, std::size_t part, std::size_t index, double times) {
      factors[cell][part] += times * point[index];
    });
    return factors;
  }

  double bias(const Point& point, std::size_t production, std::size_t own, std::size_t mode) const {
    double sum = 0;
    for_each_bias(production, own, mode,
                  [&](std::size_t index, double times) { sum += times * point[index]; });
    return sum;
  }

 private:
  const Cells& cells_;
  std::size_t classes_;
  std::size_t modes_;
  std::vector<double> spreads_;
  std::size_t rules_ = 0;
  std::size_t pairs_ = 0;
};

class Trainer {
 public:
  Trainer(Model& model, const Tables& centres, std::span<const Contest> contests,
          const RankingOptions& options, const std::stop_token& stop)
      : model_(model),
        options_(options),
        stop_(stop),
        classes_(model.classes()),
        modes_(options.modes),
        cells_(centres, contests),
        parameters_(cells_, classes_, options) {
    find_bases();
    for (const Contest& contest : contests) add_contest(contest);
  }

  /// Most lines of a large program are plainly innocent, so after a first fit on a few at random,
  /// lines are drawn by their odds, and stand for those that are not.
  void train(Random& random) {
    Point point(parameters_.size());
    // Modes that start alike would stay so.
    for (double& each : point) each = (uniform(random) - 0.5) / 2;
    const auto objective = [&](const Point& at, Point& gradient) { return loss(at, gradient); };
    draw_lines(nullptr, random);
    point = minimise(objective, point, options_.steps / 3);
    const Products first = products_at(point);
    draw_lines(&first, random);
    install(minimise(objective, point, options_.steps));
  }

 private:
  /// A clean network in one class, and its marginal distributions.
  struct Base {
    UnitId unit = 0;
    std::size_t own = 0;
    std::vector<double> marginals;  ///< By cell.
  };

  struct Line {
    std::vector<std::uint16_t> cells;
    std::array<float, most_parts> classes{};  ///< Their probabilities, times the line's prior odds.
    std::uint32_t context = 0;                ///< Its unknown attributes, and its production.
    bool buggy = false;
  };

  struct Round {
    std::vector<Line> lines;
    std::vector<std::pair<const Line*, double>> drawn;  ///< With how many lines each stands for.
    double weight = 0;
  };

  /// All that the odds of lines depend on, at one point.
  struct Products {
    std::vector<Parts> log_factors;
    std::vector<double>
        weights;    ///< By context, class and mode; with unknown attributes summed out.
    Tables tilted;  ///< By base and mode: the marginals of the tilted network.
  };

  void find_bases() {
    for (const auto& rule : model_.rules) {
      for (std::size_t own = 0; own < classes_; ++own) {
        const auto known = std::ranges::find_if(bases_, [&](const Base& base) {
          return base.unit == rule[own].clean && base.own == own;
        });
        base_of_.push_back(known - bases_.begin());
        if (known == bases_.end()) bases_.push_back({rule[own].clean, own, {}});
      }
    }
    for (Base& base : bases_) {
      std::vector<Value> row(cells_.first.size(), unknown);
      for (std::size_t i = 0; i < row.size(); row[i++] = unknown) {
        for (row[i] = 0; row[i] < cells_.centres[i].size(); ++row[i])
          base.marginals.push_back(std::exp(model_.network.log_probability(base.unit, row)));
      }
    }
  }

  void add_contest(const Contest& contest) {
    Round& round = rounds_.emplace_back(Round{.weight = contest.weight});
    std::vector<std::size_t> gap;
    std::vector<std::uint16_t> cells;
    for (const Observed& observed : observed_trees(contest.trees, contest.values)) {
      if (stop_.stop_requested()) throw Cancelled();
      const Grounding grounding(model_, observed);
      for (std::size_t own = 0; own < observed.tree->lines.size(); ++own) {
        gap.clear();
        cells.clear();
        const Row row = observed.row(own);
        for (std::size_t i = 0; i < row.size(); ++i) {
          if (row[i] == unknown) {
            gap.push_back(i);
          } else if (row[i] != cells_.commonest[i]) {
            cells.push_back(cells_.first[i] + row[i]);
          }
        }
        const std::size_t pattern = std::ranges::find(gaps_, gap) - gaps_.begin();
        if (pattern == gaps_.size()) gaps_.push_back(gap);
        const std::size_t node = observed.tree->lines[own];
        const std::size_t index = round.lines.size();
        Line& line =
            round.lines.emplace_back(Line{.cells = cells, .buggy = contest.buggy[index] == 1});
        line.context = (pattern * production_count) +
                       static_cast<std::size_t>(observed.tree->nodes[node].symbol.production);
        for (std::size_t i = 0; i < classes_; ++i)
          line.classes[i] = grounding.classes(node)[i] * std::exp(contest.log_priors[index]);
      }
    }
  }

  void draw_lines(const Products* products, Random& random) {
    const double wanted = products == nullptr ? 40 : 300;
    for (Round& round : rounds_) {
      std::vector<double> chances;
      chances.reserve(round.lines.size());
      for (const Line& line : round.lines) {
        chances.push_back(products == nullptr
                              ? 1
                              : std::sqrt(odds(line, factors_of(line, *products), *products)));
      }
      normalise(chances);
      round.drawn.clear();
      for (std::size_t i = 0; i < chances.size(); ++i) {
        const double floor = 0.1 / static_cast<double>(chances.size());
        const bool is_sure = round.lines[i].buggy || static_cast<double>(chances.size()) <= wanted;
        const double chance = is_sure ? 1 : std::min(1.0, wanted * (chances[i] + floor));
        if (uniform(random) < chance) round.drawn.emplace_back(&round.lines[i], 1 / chance);
      }
    }
  }

  /// Calls `take(index, gap, production, class, mode, base and mode)` for each of
  /// Products::weights.
  void for_each_product(const auto& take) const {
    std::size_t index = 0;
    for (std::size_t gap = 0; gap < gaps_.size(); ++gap) {
      for (std::size_t rule = 0; rule < base_of_.size(); ++rule) {
        for (std::size_t mode = 0; mode < modes_; ++mode)
          take(index++, gap, rule / classes_, rule % classes_, mode,
               (base_of_[rule] * modes_) + mode);
      }
    }
  }

  /// An unknown attribute contributes the mean of its factor. That is exact for products of leaves.
  /// For deeper networks training takes the attributes as independent, though inference does not.
  Products products_at(const Point& point) const {
    Products products{.log_factors = parameters_.log_factors(point)};
    Tables log_means;
    for (const Base& base : bases_) {
      for (std::size_t mode = 0; mode < modes_; ++mode) {
        std::vector<double>& tilted = products.tilted.emplace_back(base.marginals);
        for (std::size_t cell = 0; cell < tilted.size(); ++cell) {
          const Parts& logs = products.log_factors[cell];
          tilted[cell] *= std::exp(logs[mode] + logs[modes_ + base.own]);
        }
        std::vector<double> each;
        each.reserve(cells_.first.size());
        for (std::size_t i = 0; i < cells_.first.size(); ++i) {
          each.push_back(std::log(
              normalise(std::span(tilted).subspan(cells_.first[i], cells_.centres[i].size()))));
        }
        std::vector<double>& sums = log_means.emplace_back();
        for (const auto& gap : gaps_) {
          double& sum = sums.emplace_back();
          for (const std::size_t attribute : gap) sum += each[attribute];
        }
      }
    }
    for_each_product([&](std::size_t, std::size_t gap, std::size_t production, std::size_t own,
                         std::size_t mode, std::size_t tilted) {
      products.weights.push_back(
          std::exp(parameters_.bias(point, production, own, mode) + log_means[tilted][gap]));
    });
    return products;
  }

  Parts factors_of(const Line& line, const Products& products) const {
    Parts sum{};
    for (const std::uint16_t cell : line.cells) add(sum, products.log_factors[cell]);
    Parts factors = sum;
    for (std::size_t part = 0; part < modes_ + classes_; ++part)
      factors[part] = std::exp(sum[part]);
    return factors;
  }

  /// Calls `take(index of the weight, class, mode, odds)`.
  void for_each_term(const Line& line, const Parts& factors, const Products& products,
                     const auto& take) const {
    std::size_t index = line.context * classes_ * modes_;
    for (std::size_t own = 0; own < classes_; ++own) {
      const double common = line.classes[own] * factors[modes_ + own];
      for (std::size_t mode = 0; mode < modes_; ++mode, ++index)
        take(index, own, mode, common * factors[mode] * products.weights[index]);
    }
  }

  double odds(const Line& line, const Parts& factors, const Products& products) const {
    double sum = 0;
    for_each_term(line, factors, products,
                  [&](std::size_t, std::size_t, std::size_t, double term) { sum += term; });
    return sum;
  }

  /// Adds to the derivatives by the logarithms of factors and of weights.
  double round_loss(const Round& round, const Products& products, std::vector<Parts>& by_factor,
                    std::vector<double>& by_weight) const {
    std::vector<Parts> factors;
    factors.reserve(round.drawn.size());
    double all = 0;
    double faulty = 0;
    for (const auto& [line, times] : round.drawn) {
      const double own =
          times * odds(*line, factors.emplace_back(factors_of(*line, products)), products);
      all += own;
      faulty += line->buggy ? own : 0;
    }
    for (std::size_t i = 0; i < round.drawn.size(); ++i) {
      const auto& [line, times] = round.drawn[i];
      const double slope = round.weight * times * ((1 / all) - (line->buggy ? 1 / faulty : 0));
      Parts parts{};
      for_each_term(*line, factors[i], products,
                    [&](std::size_t index, std::size_t own, std::size_t mode, double term) {
                      parts[mode] += slope * term;
                      parts[modes_ + own] += slope * term;
                      by_weight[index] += slope * term;
                    });
      const Parts whole = parts;
      for (const std::uint16_t cell : line->cells) add(by_factor[cell], whole);
    }
    return round.weight * std::log(all / faulty);
  }

  double loss(const Point& point, Point& gradient) const {
    if (stop_.stop_requested()) throw Cancelled();
    const Products products = products_at(point);
    std::vector<Parts> by_factor(cells_.count);
    std::vector<double> by_weight(products.weights.size());
    double total = std::inner_product(point.begin(), point.end(), point.begin(), 0.0) / 2;
    for (const Round& round : rounds_) total += round_loss(round, products, by_factor, by_weight);

    gradient = point;
    Tables by_mean(products.tilted.size(), std::vector<double>(gaps_.size()));
    for_each_product([&](std::size_t index, std::size_t gap, std::size_t production,
                         std::size_t own, std::size_t mode, std::size_t tilted) {
      by_mean[tilted][gap] += by_weight[index];
      parameters_.for_each_bias(production, own, mode, [&](std::size_t parameter, double times) {
        gradient[parameter] += times * by_weight[index];
      });
    });
    for (std::size_t tilted = 0; tilted < by_mean.size(); ++tilted) {
      for (std::size_t gap = 0; gap < gaps_.size(); ++gap) {
        for (const std::size_t attribute : gaps_[gap]) {
          for (std::size_t value = 0; value < cells_.centres[attribute].size(); ++value) {
            const std::size_t cell = cells_.first[attribute] + value;
            const double slope = by_mean[tilted][gap] * products.tilted[tilted][cell];
            by_factor[cell][tilted % modes_] += slope;
            by_factor[cell][modes_ + bases_[tilted / modes_].own] += slope;
          }
        }
      }
    }
    parameters_.for_each_factor(
        [&](std::size_t cell, std::size_t part, std::size_t index, double times) {
          gradient[index] += times * by_factor[cell][part];
        });
    return total;
  }

  void install(const Point& point) {
    const std::vector<Parts> factors = parameters_.log_factors(point);
    std::vector<Network::Tilted> tilted;
    for (const Base& base : bases_) {
      for (std::size_t mode = 0; mode < modes_; ++mode) {
        Tables tables = cells_.centres;
        std::size_t cell = 0;
        for (auto& table : tables) {
          for (double& log : table) {
            log = factors[cell][mode] + factors[cell][modes_ + base.own];
            ++cell;
          }
        }
        tilted.push_back(model_.network.add_tilted(base.unit, tables));
      }
    }
    std::vector<double> log_odds;
    for (std::size_t rule = 0; rule < base_of_.size(); ++rule) {
      Unit sum;
      for (std::size_t mode = 0; mode < modes_; ++mode) {
        const auto& [unit, log_total] = tilted[(base_of_[rule] * modes_) + mode];
        sum.children.push_back(unit);
        sum.log_weights.push_back(log_total +
                                  parameters_.bias(point, rule / classes_, rule % classes_, mode));
      }
      log_odds.push_back(normalise_logs(sum.log_weights));
      model_.rules[rule / classes_][rule % classes_].buggy = model_.network.add(std::move(sum));
    }
    // A ranking fixes the odds only up to a factor. Small ones leave the classes as they were.
    constexpr double largest = 0.01;
    const double shift = std::ranges::max(log_odds);
    for (std::size_t rule = 0; rule < log_odds.size(); ++rule) {
      const double odds = largest * std::exp(log_odds[rule] - shift);
      model_.rules[rule / classes_][rule % classes_].guilt = odds / (1 + odds);
    }
    model_.drop_unused_units();
  }

  Model& model_;
  const RankingOptions& options_;
  const std::stop_token& stop_;
  std::size_t classes_;
  std::size_t modes_;
  Cells cells_;
  Parameters parameters_;
  std::vector<Base> bases_;
  std::vector<std::size_t> base_of_;  ///< By production and class.
  std::vector<std::vector<std::size_t>>
      gaps_;  ///< The sets of attributes that are unknown together.
  std::vector<Round> rounds_;
};

}  // namespace

void train_ranking(Model& model, const Tables& centres, std::span<const Contest> contests,
                   const RankingOptions& options, Random& random, const std::stop_token& stop) {
  Trainer(model, centres, contests, options, stop).train(random);
}

}  // namespace culprit::tpp
