// A Tractable Probabilistic Program (Nath and Domingos, StarAI 2014): a distribution over the
// terminals and attributes of parse trees.
//
// The rule SPN of a production is a sum over latent classes. Each class is a product of a leaf over
// the terminal, a sub-network for each non-terminal, and for each line that the construct holds a
// sum over Buggy, with a network over the other attributes on either side.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/tpp/network.h"
#include "analysis/tpp/numbers.h"

namespace culprit::tpp {

/// A signal, cut into a few ranges.
struct Attribute {
  std::string name;
  std::vector<float> edges;  ///< Ascending. A value at an edge belongs to the range above it.

  std::size_t value_count() const { return edges.size() + 1; }
  /// NaN is unknown.
  Value value_of(float signal) const;
};

/// One class of one production's rule.
struct RuleClass {
  double choice = 1;  ///< The probability of this production among those of its non-terminal.
  std::vector<double> terminals;
  /// For each slot, the weights of the sum over the child's classes.
  std::vector<std::vector<double>> children;
  double guilt = 0;  ///< The probability of Buggy.
  UnitId clean = 0;
  UnitId buggy = 0;
};

struct Model {
  std::vector<Attribute> attributes;
  Network network;
  std::vector<double> roots;                  ///< The weights of the root's classes.
  std::vector<std::vector<RuleClass>> rules;  ///< By production.
  /// Weighted counts of corrections and of the chances for them, as correction.cpp names them.
  std::map<std::string, double, std::less<>> corrections;

  std::size_t classes() const { return roots.size(); }
  const std::vector<RuleClass>& rule(Production production) const {
    return rules[static_cast<std::size_t>(production)];
  }
  std::vector<RuleClass>& rule(Production production) {
    return rules[static_cast<std::size_t>(production)];
  }

  /// Makes the choices of each non-terminal add up to 1 in each class.
  void normalise_choices();
  void drop_unused_units();
};

/// Turns rows of signals that have these names into rows of a model's attributes. Attributes that
/// are not among them are unknown, and signals that the model never learned are passed over.
class Observer {
 public:
  Observer(const Model& model, std::span<const std::string_view> names);

  /// The rows are end to end.
  std::vector<Value> observe(std::span<const float> signals) const;

 private:
  const std::vector<Attribute>& attributes_;
  std::size_t width_;
  std::vector<std::size_t> columns_;
};

/// The paper's fixed structure, with random weights. Clean lines have a product of leaves for each
/// class, and buggy ones a sum over `modes` such products, which all rules share.
Model random_model(std::vector<Attribute> attributes, std::size_t classes, std::size_t modes,
                   Random& random);

}  // namespace culprit::tpp
