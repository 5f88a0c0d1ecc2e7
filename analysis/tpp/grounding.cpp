#include "analysis/tpp/grounding.h"

namespace culprit::tpp {
namespace {

double log_clean(const Model& model, const RuleClass& own, Row row) {
  return std::log1p(-own.guilt) + model.network.log_probability(own.clean, row);
}

double log_buggy(const Model& model, const RuleClass& own, Row row) {
  return std::log(own.guilt) + model.network.log_probability(own.buggy, row);
}

double log_line(const Model& model, const RuleClass& own, Row row, Value buggy) {
  if (buggy != unknown) return (buggy == 0 ? log_clean : log_buggy)(model, own, row);
  LogSum sum;
  sum.add(log_clean(model, own, row));
  sum.add(log_buggy(model, own, row));
  return sum.value();
}

double terminal_probability(const RuleClass& own, Value terminal) {
  return terminal == unknown ? 1 : own.terminals[terminal];
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Grounding::Grounding(const Model& model, const Observed& observed)
    : model_(model),
      observed_(observed),
      classes_(model.classes()),
      insides_(observed.tree->nodes.size() * classes_),
      messages_(insides_.size()),
      posteriors_(insides_.size()) {
  const Tree& tree = *observed.tree;
  line_logs_.reserve(tree.lines.size() * classes_);
  for (std::size_t line = 0; line < tree.lines.size(); ++line) {
    double* inside = &insides_[tree.lines[line] * classes_];
    for (const RuleClass& own : rule_at(tree.lines[line])) {
      *inside++ += line_logs_.emplace_back(
          log_line(model, own, observed.row(line), observed.is_buggy(line)));
    }
  }
  pass_up();
  pass_down();
}

/// A node's entries in insides_ gather logarithms until its turn comes. Then the largest moves into
/// the likelihood, so that the few sums over its classes can be taken directly.
void Grounding::pass_up() {
  const std::vector<Tree::Node>& nodes = observed_.tree->nodes;
  for (std::size_t id = nodes.size(); id-- > 0;) {
    const Tree::Node& node = nodes[id];
    const std::span inside = std::span(insides_).subspan(id * classes_, classes_);
    const double largest = std::ranges::max(inside);
    log_likelihood_ += largest;
    for (std::size_t own = 0; own < classes_; ++own) {
      const RuleClass& rule = rule_at(id)[own];
      inside[own] = (inside[own] == largest ? 1 : std::exp(inside[own] - largest)) * rule.choice *
                    terminal_probability(rule, node.symbol.terminal);
    }
    if (id == 0) break;
    for (std::size_t above = 0; above < classes_; ++above) {
      const double message = dot(rule_at(node.parent)[above].children[node.slot], inside);
      messages_[(id * classes_) + above] = message;
      insides_[(node.parent * classes_) + above] += std::log(message);
    }
  }
}

void Grounding::for_each_pair(std::size_t node, const auto& take) const {
  const auto& [parent, slot, symbol] = observed_.tree->nodes[node];
  for (std::size_t above = 0; above < classes_; ++above) {
    const double share = classes(parent)[above] / of(messages_, node)[above];
    const std::vector<double>& weights = rule_at(parent)[above].children[slot];
    for (std::size_t own = 0; own < classes_; ++own)
      take(above, own, share * weights[own] * of(insides_, node)[own]);
  }
}

void Grounding::pass_down() {
  for (std::size_t own = 0; own < classes_; ++own)
    posteriors_[own] = model_.roots[own] * insides_[own];
  log_likelihood_ += std::log(normalise(std::span(posteriors_).first(classes_)));
  for (std::size_t id = 1; id < observed_.tree->nodes.size(); ++id) {
    for_each_pair(id, [&](std::size_t, std::size_t own, double probability) {
      posteriors_[(id * classes_) + own] += probability;
    });
  }
}

std::vector<double> Grounding::terminals(std::size_t node) const {
  const Value known = observed_.tree->nodes[node].symbol.terminal;
  std::vector<double> probabilities(rule_at(node).front().terminals.size());
  for (std::size_t own = 0; own < classes_; ++own) {
    const RuleClass& rule = rule_at(node)[own];
    const double without = classes(node)[own] / terminal_probability(rule, known);
    for (std::size_t i = 0; i < probabilities.size(); ++i)
      probabilities[i] += without * rule.terminals[i];
  }
  normalise(probabilities);
  return probabilities;
}

double Grounding::log_odds(std::size_t line, Row row) const {
  const std::size_t node = observed_.tree->lines[line];
  LogSum clean;
  LogSum buggy;
  for (std::size_t own = 0; own < classes_; ++own) {
    const double without = std::log(classes(node)[own]) - of(line_logs_, line)[own];
    clean.add(without + log_clean(model_, rule_at(node)[own], row));
    buggy.add(without + log_buggy(model_, rule_at(node)[own], row));
  }
  return buggy.value() - clean.value();
}

void Grounding::add_expectations(double times, Model& counts, Tables& lines) const {
  const Tree& tree = *observed_.tree;
  for (std::size_t id = 0; id < tree.nodes.size(); ++id) {
    const auto& [parent, slot, symbol] = tree.nodes[id];
    for (std::size_t own = 0; own < classes_; ++own) {
      RuleClass& count = counts.rule(symbol.production)[own];
      const double share = times * classes(id)[own];
      count.choice += share;
      if (symbol.terminal != unknown) count.terminals[symbol.terminal] += share;
      if (id == 0) counts.roots[own] += share;
    }
    if (id == 0) continue;
    std::vector<RuleClass>& rule = counts.rule(tree.nodes[parent].symbol.production);
    for_each_pair(id, [&](std::size_t above, std::size_t own, double probability) {
      rule[above].children[slot][own] += times * probability;
    });
  }
  for (std::size_t line = 0; line < tree.lines.size(); ++line) {
    const std::size_t node = tree.lines[line];
    const Production production = tree.nodes[node].symbol.production;
    const Row row = observed_.row(line);
    for (std::size_t own = 0; own < classes_; ++own) {
      const RuleClass& rule = rule_at(node)[own];
      const double share = times * classes(node)[own];
      const Value known = observed_.is_buggy(line);
      const double guilt = known != unknown
                               ? known
                               : std::exp(log_buggy(model_, rule, row) - of(line_logs_, line)[own]);
      lines[static_cast<std::size_t>(production)][own] += share;
      counts.rule(production)[own].guilt += share * guilt;
      if (guilt > 0)
        model_.network.add_expectations(rule.buggy, row, share * guilt, counts.network);
      if (guilt < 1)
        model_.network.add_expectations(rule.clean, row, share * (1 - guilt), counts.network);
    }
  }
}

std::vector<Observed> observed_trees(std::span<const Tree> trees, std::span<const Value> values,
                                     std::span<const Value> buggy) {
  std::size_t lines = 0;
  for (const Tree& tree : trees) lines += tree.lines.size();
  const std::size_t width = lines == 0 ? 0 : values.size() / lines;
  std::vector<Observed> observed;
  observed.reserve(trees.size());
  std::size_t first = 0;
  for (const Tree& tree : trees) {
    const std::size_t count = tree.lines.size();
    observed.push_back({&tree, values.subspan(first * width, count * width),
                        buggy.empty() ? buggy : buggy.subspan(first, count)});
    first += count;
  }
  return observed;
}

}  // namespace culprit::tpp
