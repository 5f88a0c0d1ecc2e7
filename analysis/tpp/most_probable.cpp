// MAP inference: the pass up takes maxima for sums, and the pass down follows them.
#include "analysis/tpp/grounding.h"

namespace culprit::tpp {
namespace {

struct Choice {
  double log_probability = log_zero;
  Value value = 0;
};

Choice best_terminal(const RuleClass& rule, Value known) {
  const Value terminal = known == unknown ? index_of_largest(rule.terminals) : known;
  return {std::log(rule.terminals[terminal]), terminal};
}

/// The value of Buggy. Fills in the row.
Choice best_line(const Model& model, const RuleClass& rule, Value known, std::vector<Value>& row) {
  std::vector<Value> if_buggy = row;
  const double clean = std::log1p(-rule.guilt) + model.network.complete(rule.clean, row);
  if (known == 0) return {clean, 0};
  const double buggy = std::log(rule.guilt) + model.network.complete(rule.buggy, if_buggy);
  if (known == unknown && clean >= buggy) return {clean, 0};
  row = if_buggy;
  return {buggy, 1};
}

Choice best_class(std::span<const double> weights, std::span<const double> inside) {
  Choice best;
  for (std::size_t own = 0; own < weights.size(); ++own) {
    const double log = std::log(weights[own]) + inside[own];
    if (log > best.log_probability) best = {log, static_cast<Value>(own)};
  }
  return best;
}

}  // namespace

Completion most_probable(const Model& model, const Observed& observed) {
  const Tree& tree = *observed.tree;
  const std::size_t classes = model.classes();
  std::vector<double> insides(tree.nodes.size() * classes);
  const auto inside = [&](std::size_t node) {
    return std::span(insides).subspan(node * classes, classes);
  };
  const auto rule = [&](std::size_t node, std::size_t own) -> const RuleClass& {
    return model.rule(tree.nodes[node].symbol.production)[own];
  };
  std::vector<Value> row;
  const auto line_in = [&](std::size_t line, std::size_t own) {
    row.assign(observed.row(line).begin(), observed.row(line).end());
    return best_line(model, rule(tree.lines[line], own), observed.is_buggy(line), row);
  };
  const auto child_in = [&](std::size_t node, std::size_t above) {
    return best_class(rule(tree.nodes[node].parent, above).children[tree.nodes[node].slot],
                      inside(node));
  };

  for (std::size_t line = 0; line < tree.lines.size(); ++line) {
    for (std::size_t own = 0; own < classes; ++own)
      inside(tree.lines[line])[own] += line_in(line, own).log_probability;
  }
  for (std::size_t id = tree.nodes.size(); id-- > 0;) {
    for (std::size_t own = 0; own < classes; ++own) {
      inside(id)[own] +=
          std::log(rule(id, own).choice) +
          best_terminal(rule(id, own), tree.nodes[id].symbol.terminal).log_probability;
    }
    for (std::size_t above = 0; id > 0 && above < classes; ++above)
      inside(tree.nodes[id].parent)[above] += child_in(id, above).log_probability;
  }

  const Choice root = best_class(model.roots, inside(0));
  Completion best{.log_probability = root.log_probability};
  for (std::size_t id = 0; id < tree.nodes.size(); ++id) {
    const Value own =
        id == 0 ? root.value : child_in(id, best.classes[tree.nodes[id].parent]).value;
    best.classes.push_back(own);
    best.terminals.push_back(best_terminal(rule(id, own), tree.nodes[id].symbol.terminal).value);
  }
  for (std::size_t line = 0; line < tree.lines.size(); ++line) {
    best.buggy.push_back(line_in(line, best.classes[tree.lines[line]]).value);
    best.values.insert(best.values.end(), row.begin(), row.end());
  }
  return best;
}

}  // namespace culprit::tpp
