// A model grounded on a parse tree, with exact inference in time linear in the tree.
#pragma once

#include <vector>

#include "analysis/tpp/model.h"

namespace culprit::tpp {

/// What is observed of one function. Terminals, attributes and Buggy may all be unknown.
struct Observed {
  const Tree* tree = nullptr;
  std::span<const Value> values;  ///< A row for each of the tree's lines.
  std::span<const Value> buggy;   ///< For each line 0 or 1. If it is empty, all are 0.

  Row row(std::size_t line) const {
    const std::size_t width = values.size() / tree->lines.size();
    return values.subspan(line * width, width);
  }
  Value is_buggy(std::size_t line) const { return buggy.empty() ? 0 : buggy[line]; }
};

/// Marginals, by one pass up the tree and one down. It refers to its arguments' data.
class Grounding {
 public:
  Grounding(const Model& model, const Observed& observed);

  /// Of the productions and all that is known, given which non-terminal stands where.
  double log_likelihood() const { return log_likelihood_; }

  /// The distribution of a node's class.
  std::span<const double> classes(std::size_t node) const { return of(posteriors_, node); }

  /// The distribution of a node's terminal given all else, whether or not it is known.
  std::vector<double> terminals(std::size_t node) const;

  /// The odds of Buggy for a line given all else. When all lines are observed to be clean, these
  /// are in proportion to the probabilities given that exactly one line is buggy.
  double log_odds(std::size_t line) const { return log_odds(line, observed_.row(line)); }
  /// The same, had the line these attributes.
  double log_odds(std::size_t line, Row row) const;

  /// EM's expectation step. `counts` has the model's shape, with a count in the place of each
  /// parameter, and in `guilt` that of buggy lines. `lines` counts all lines by rule and class.
  void add_expectations(double times, Model& counts, Tables& lines) const;

 private:
  std::span<const double> of(const std::vector<double>& table, std::size_t index) const {
    return std::span(table).subspan(index * classes_, classes_);
  }
  const std::vector<RuleClass>& rule_at(std::size_t node) const {
    return model_.rule(observed_.tree->nodes[node].symbol.production);
  }
  void pass_up();
  void pass_down();
  /// Calls `take(parent's class, own class, probability)`.
  void for_each_pair(std::size_t node, const auto& take) const;

  const Model& model_;
  Observed observed_;
  std::size_t classes_;
  double log_likelihood_ = 0;
  std::vector<double> line_logs_;   ///< By line and class: the probability of its attributes.
  std::vector<double> insides_;     ///< By node and class: that of its subtree, scaled.
  std::vector<double> messages_;    ///< By node and its parent's class: the same.
  std::vector<double> posteriors_;  ///< By node and class.
};

/// The likeliest joint state of all that is unknown, the choices at all sums included.
struct Completion {
  double log_probability = 0;
  std::vector<Value> classes;    ///< By node.
  std::vector<Value> terminals;  ///< By node.
  std::vector<Value> buggy;      ///< By line.
  std::vector<Value> values;
};

/// MAP inference.
Completion most_probable(const Model& model, const Observed& observed);

/// Divides the rows of several trees' lines among the trees. `buggy` may be empty.
std::vector<Observed> observed_trees(std::span<const Tree> trees, std::span<const Value> values,
                                     std::span<const Value> buggy = {});

}  // namespace culprit::tpp
