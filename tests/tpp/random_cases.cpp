#include "tests/tpp/random_cases.h"

#include <array>

namespace culprit::tpp::test {
namespace {

std::vector<double> random_logs(std::size_t count, Random& random) {
  std::vector<double> logs(count);
  for (double& log : logs) log = 4 * uniform(random);
  normalise_logs(logs);
  return logs;
}

UnitId random_network(Model& model, std::vector<std::uint32_t> scope, int depth, Random& random) {
  Unit unit;
  if (depth > 0 && random() % 2 == 0) {
    unit.children = {random_network(model, scope, depth - 1, random),
                     random_network(model, scope, depth - 1, random)};
    unit.log_weights = random_logs(2, random);
    return model.network.add(unit);
  }
  while (scope.size() > (depth > 0 ? 2 : 0)) {
    unit.leaves.push_back(
        {scope.back(), random_logs(model.attributes[scope.back()].value_count(), random)});
    scope.pop_back();
  }
  if (!scope.empty()) unit.children = {random_network(model, scope, depth - 1, random)};
  return model.network.add(unit);
}

Value pick(const std::vector<double>& weights, Random& random) {
  Value value = 0;
  for (double rest = uniform(random); value + 1U < weights.size() && (rest -= weights[value]) > 0;)
    ++value;
  return value;
}

Value pick_by_logs(std::vector<double> logs, Random& random) {
  for (double& log : logs) log = std::exp(log);
  return pick(logs, random);
}

}  // namespace

std::vector<Attribute> attributes_with(std::initializer_list<std::size_t> value_counts) {
  std::vector<Attribute> attributes;
  for (const std::size_t count : value_counts) {
    Attribute attribute{std::string(1, static_cast<char>('a' + attributes.size())), {}};
    while (attribute.value_count() < count)
      attribute.edges.push_back(attribute.edges.size() + 0.5F);
    attributes.push_back(attribute);
  }
  return attributes;
}

Model random_deep_model(std::size_t classes, Random& random) {
  Model model = random_model(attributes_with({2, 3, 2}), classes, 1, random);
  for (auto& rule : model.rules) {
    for (RuleClass& own : rule) {
      own.clean = random_network(model, {0, 1, 2}, 2, random);
      own.buggy = random_network(model, {0, 1, 2}, 2, random);
    }
  }
  model.drop_unused_units();
  return model;
}

Tree random_tree(std::size_t nodes, std::size_t lines, Random& random) {
  using enum Production;
  const std::array productions = {block, branch, jump, logic, comparison, name};
  Tree tree{.nodes = {{.symbol = {function, unknown}}}};
  while (tree.nodes.size() < nodes) {
    const std::uint32_t parent = random() % tree.nodes.size();
    const std::uint8_t slot = random() % shape_of(tree.nodes[parent].symbol.production).slots;
    tree.nodes.push_back({parent, slot, {productions[random() % productions.size()], unknown}});
  }
  while (tree.lines.size() < lines) tree.lines.push_back(random() % nodes);
  return tree;
}

void draw_row(const Network& network, UnitId id, std::span<Value> row, Random& random) {
  const Unit& unit = network.units[id];
  if (unit.is_sum()) {
    draw_row(network, unit.children[pick_by_logs(unit.log_weights, random)], row, random);
    return;
  }
  for (const UnitId child : unit.children) draw_row(network, child, row, random);
  for (const Leaf& leaf : unit.leaves) row[leaf.attribute] = pick_by_logs(leaf.logs, random);
}

Specimen draw(const Model& model, Tree tree, double hidden, Random& random) {
  const auto shown = [&](Value value) { return uniform(random) < hidden ? unknown : value; };
  std::vector<const RuleClass*> rules;
  for (Tree::Node& node : tree.nodes) {
    const Value own =
        pick(rules.empty() ? model.roots : rules[node.parent]->children[node.slot], random);
    rules.push_back(&model.rule(node.symbol.production)[own]);
    node.symbol.terminal = shown(pick(rules.back()->terminals, random));
  }
  Specimen specimen{std::move(tree), {}, {}};
  std::vector<Value> row(model.attributes.size());
  for (const std::uint32_t node : specimen.tree.lines) {
    const bool is_buggy = uniform(random) < rules[node]->guilt;
    draw_row(model.network, is_buggy ? rules[node]->buggy : rules[node]->clean, row, random);
    specimen.buggy.push_back(shown(is_buggy ? 1 : 0));
    for (const Value value : row) specimen.values.push_back(shown(value));
  }
  return specimen;
}

}  // namespace culprit::tpp::test
