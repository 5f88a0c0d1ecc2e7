// Sum-product networks over a line's attributes (Poon and Domingos, UAI 2011), in log space.
#pragma once

#include <span>
#include <vector>

#include "analysis/tpp/grammar.h"

namespace culprit::tpp {

using UnitId = std::uint32_t;
/// A value for each attribute.
using Row = std::span<const Value>;
/// A number for each value of each attribute.
using Tables = std::vector<std::vector<double>>;

struct Leaf {
  std::uint32_t attribute = 0;
  std::vector<double> logs;  ///< Of the probability of each value.
};

/// A sum if it has weights, and otherwise the product of its children and leaves. A sum's children
/// cover the same attributes, and a product's factors different ones.
struct Unit {
  std::vector<UnitId> children;
  std::vector<double> log_weights;
  std::vector<Leaf> leaves;

  bool is_sum() const { return !log_weights.empty(); }
};

/// Many networks, which may share parts. Each unit is a distribution, and follows its children.
struct Network {
  std::vector<Unit> units;

  UnitId add(Unit unit);

  /// The marginal probability of the known values.
  double log_probability(UnitId id, Row row) const;

  /// The probability of the likeliest choice at each sum together with the likeliest unknown
  /// values, which are filled in.
  double complete(UnitId id, std::span<Value> row) const;

  /// Adds to `counts`, which has this network's shape, how often the row is expected to use each
  /// weight and each value of a leaf.
  void add_expectations(UnitId id, Row row, double times, Network& counts) const;

  struct Tilted {
    UnitId unit = 0;
    double log_total = 0;
  };
  /// A new network that is in proportion to a unit times a factor for each attribute's value, and
  /// what that product had to be divided by.
  Tilted add_tilted(UnitId id, const Tables& log_factors);

  /// Drops the units that no root needs, and renumbers the roots.
  void keep_only(std::span<UnitId* const> roots);
};

}  // namespace culprit::tpp
