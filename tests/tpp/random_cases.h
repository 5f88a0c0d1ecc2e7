// Seeded models and trees, and samples drawn from a model.
#pragma once

#include "analysis/tpp/grounding.h"

namespace culprit::tpp::test {

inline Random seeded(std::uint64_t seed) { return Random(seed); }

/// A tree with all that is observed of it.
struct Specimen {
  Tree tree;
  std::vector<Value> values;
  std::vector<Value> buggy;

  Observed observed() const { return {&tree, values, buggy}; }
};

/// Named "a", "b" and so on, with these numbers of values. Signal i has value i.
std::vector<Attribute> attributes_with(std::initializer_list<std::size_t> value_counts);

/// Each class of each rule gets networks of its own, in which sums and products nest.
Model random_deep_model(std::size_t classes, Random& random);

/// Any shape, with lines on any nodes. The terminals are unknown.
Tree random_tree(std::size_t nodes, std::size_t lines, Random& random);

void draw_row(const Network& network, UnitId id, std::span<Value> row, Random& random);

/// Draws terminals, Buggy and attributes for the tree, whose productions must be equally likely in
/// every class. Each is then hidden with a probability.
Specimen draw(const Model& model, Tree tree, double hidden, Random& random);

}  // namespace culprit::tpp::test
