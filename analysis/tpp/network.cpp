#include "analysis/tpp/network.h"

#include "analysis/tpp/numbers.h"

namespace culprit::tpp {

UnitId Network::add(Unit unit) {
  units.push_back(std::move(unit));
  return units.size() - 1;
}

double Network::log_probability(UnitId id, Row row) const {
  const Unit& unit = units[id];
  if (unit.is_sum()) {
    LogSum sum;
    for (std::size_t i = 0; i < unit.children.size(); ++i)
      sum.add(unit.log_weights[i] + log_probability(unit.children[i], row));
    return sum.value();
  }
  double product = 0;
  for (const UnitId child : unit.children) product += log_probability(child, row);
  for (const Leaf& leaf : unit.leaves) {
    if (const Value value = row[leaf.attribute]; value != unknown) product += leaf.logs[value];
  }
  return product;
}

double Network::complete(UnitId id, std::span<Value> row) const {
  const Unit& unit = units[id];
  if (unit.is_sum()) {
    const std::vector<Value> given(row.begin(), row.end());
    double best = log_zero;
    for (std::size_t i = 0; i < unit.children.size(); ++i) {
      std::vector<Value> filled = given;
      const double own = unit.log_weights[i] + complete(unit.children[i], filled);
      if (own <= best) continue;
      best = own;
      std::ranges::copy(filled, row.begin());
    }
    return best;
  }
  double product = 0;
  for (const UnitId child : unit.children) product += complete(child, row);
  for (const Leaf& leaf : unit.leaves) {
    Value& value = row[leaf.attribute];
    if (value == unknown) value = index_of_largest(leaf.logs);
    product += leaf.logs[value];
  }
  return product;
}

void Network::add_expectations(UnitId id, Row row, double times, Network& counts) const {
  const Unit& unit = units[id];
  Unit& own = counts.units[id];
  if (unit.is_sum()) {
    std::vector<double> shares = unit.log_weights;
    for (std::size_t i = 0; i < shares.size(); ++i)
      shares[i] += log_probability(unit.children[i], row);
    normalise_logs(shares);
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const double share = times * std::exp(shares[i]);
      own.log_weights[i] += share;
      add_expectations(unit.children[i], row, share, counts);
    }
    return;
  }
  for (const UnitId child : unit.children) add_expectations(child, row, times, counts);
  for (Leaf& leaf : own.leaves) {
    if (const Value value = row[leaf.attribute]; value != unknown) leaf.logs[value] += times;
  }
}

Network::Tilted Network::add_tilted(UnitId id, const Tables& log_factors) {
  Unit unit = units[id];
  double log_total = 0;
  for (std::size_t i = 0; i < unit.children.size(); ++i) {
    const Tilted child = add_tilted(unit.children[i], log_factors);
    unit.children[i] = child.unit;
    (unit.is_sum() ? unit.log_weights[i] : log_total) += child.log_total;
  }
  if (unit.is_sum()) log_total = normalise_logs(unit.log_weights);
  for (Leaf& leaf : unit.leaves) {
    std::ranges::transform(leaf.logs, log_factors[leaf.attribute], leaf.logs.begin(), std::plus());
    log_total += normalise_logs(leaf.logs);
  }
  return {add(std::move(unit)), log_total};
}

void Network::keep_only(std::span<UnitId* const> roots) {
  std::vector<bool> needed(units.size());
  for (const UnitId* root : roots) needed[*root] = true;
  for (std::size_t id = units.size(); id-- > 0;) {
    if (!needed[id]) continue;
    for (const UnitId child : units[id].children) needed[child] = true;
  }
  Network kept;
  std::vector<UnitId> numbers(units.size());
  for (std::size_t id = 0; id < units.size(); ++id) {
    if (!needed[id]) continue;
    for (UnitId& child : units[id].children) child = numbers[child];
    numbers[id] = kept.add(std::move(units[id]));
  }
  for (UnitId* root : roots) *root = numbers[*root];
  *this = std::move(kept);
}

}  // namespace culprit::tpp
