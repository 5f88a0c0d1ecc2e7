#include "analysis/tpp/correction.h"

#include <fmt/format.h>

#include <set>

#include "analysis/program/subtree.h"
#include "analysis/support/words.h"
#include "analysis/tpp/grounding.h"
#include "analysis/tpp/model_file.h"

namespace culprit {
namespace {

using tpp::Production;

struct Belief {
  /// Each such construct on a line is a chance for the change. Without one, the line is.
  std::optional<Production> construct;
  double rate = 0;  ///< For each chance, before any training.
};

Belief belief_about(ChangeKind kind) {
  using enum ChangeKind;
  switch (kind) {
    case comparison:
      return {Production::comparison, 0.2};
    case logic:
      return {Production::logic, 0.08};
    case arithmetic:
      return {Production::arithmetic, 0.06};
    case assignment:
      return {Production::assignment, 0.03};
    case step:
      return {Production::step, 0.02};
    case constant:
      return {Production::constant, 0.12};
    case text:
      return {Production::text, 0.08};
    case variable:
      return {Production::name, 0.025};
    case member:
      return {Production::member, 0.02};
    case callee:
      return {Production::call, 0.02};
    case keyword:
      return {Production::jump, 0.08};
    case offset:
      return {Production::name, 0.01};
    case operand:
      return {Production::arithmetic, 0.04};
    case arguments:
      return {Production::call, 0.01};
    case grouping:
      return {Production::arithmetic, 0.01};
    case cast:
      return {Production::name, 0.003};
    case narrowed:
    case deleted:
    case borrowed:
      return {{}, 0.05};
    case negated:
    case widened:
    case dropped:
    case guard:
      return {{}, 0.03};
    case moved:
      return {{}, 0.015};
    default:
      return {};
  }
}

/// How many observations the beliefs are worth.
constexpr double strength_of_rates = 30;
constexpr double strength_of_shares = 6;
/// Later ranks are counted together.
constexpr std::uint32_t last_rank = 4;

std::string name_of(ChangeKind kind) {
  return std::string(change_kind_names[static_cast<std::size_t>(kind)]);
}

/// Operators are told apart by themselves. Names and numbers mean nothing in another project, so
/// they are told apart by their rank.
std::string question_of(const Change& change) {
  return fmt::format("{} {}", name_of(change.kind),
                     swaps_operator(change.kind) ? change.from : "rank");
}

std::string answer_of(const Change& change) {
  return fmt::format(
      "{} {}", question_of(change),
      swaps_operator(change.kind) ? change.to : std::to_string(std::min(change.rank, last_rank)));
}

double believed_share(const Change& change) {
  if (swaps_operator(change.kind)) {
    const std::string pair =
        fmt::format("{} {}", std::min(change.from, change.to), std::max(change.from, change.to));
    const bool is_near = is_any(pair, {"< <=", "> >=", "!= ==", "&& ||", "+ -", "* /", "& |",
                                       "<< >>", "+= =", "++ --", "+= -=", "= |="});
    return is_near ? 0.5 : 0.5 / std::max(change.alternatives, 4U);
  }
  // Zipf's law.
  return 1 / ((change.rank + 1) * (1 + std::log(std::max(change.alternatives, 1U))));
}

/// Of the functions with a node on the line, one that does not depend on the order of the map.
const Function* function_at(const Program& program, const SourceLine& line) {
  const Function* found = nullptr;
  for (const auto& [id, function] : program.functions) {
    if (line.line < function->range.begin.line || line.line > function->range.end.line ||
        (found != nullptr && found->id < id)) {
      continue;
    }
    const bool has_line = std::ranges::any_of(function->nodes, [&](const Node& node) {
      return node.range.begin.line == line.line && function->file_of(node) == line.file;
    });
    if (has_line) found = function.get();
  }
  return found;
}

std::set<std::uint32_t> syntax_on(const Function& function, const SourceLine& line) {
  std::set<std::uint32_t> constructs;
  for (const Node& node : function.nodes) {
    if (node.range.begin.line != line.line) continue;
    const std::size_t size = subtree_of(function, node).size();
    for (std::size_t i = 0; i < size; ++i) constructs.insert(node.syntax + i);
    // The operator that joins two conditions is in neither.
    constructs.insert(function.syntax[node.syntax].parent);
  }
  return constructs;
}

}  // namespace

bool swaps_operator(ChangeKind kind) { return kind <= ChangeKind::step; }

double believed_probability(const Change& change) {
  return belief_about(change.kind).rate * believed_share(change);
}

Corrector::Corrector(const Program& program, const std::string& model_path)
    : Corrector(program, tpp::load_model(model_path)) {}

Corrector::Corrector(const Program& program, tpp::Model model)
    : program_(program), model_(std::move(model)) {}

double Corrector::count(const std::string& name) const {
  const auto found = model_.corrections.find(name);
  return found == model_.corrections.end() ? 0 : found->second;
}

double Corrector::rate_of_kind(ChangeKind kind) const {
  return (count(name_of(kind)) + (strength_of_rates * belief_about(kind).rate)) /
         (count(name_of(kind) + " chances") + strength_of_rates);
}

double Corrector::share_within_kind(const Change& change) const {
  if (change.alternatives <= 1 && !swaps_operator(change.kind)) return 1;
  double seen = count(answer_of(change));
  if (!swaps_operator(change.kind) && change.rank >= last_rank)
    seen /= std::max(change.alternatives, change.rank + 1) - last_rank;
  return (seen + (strength_of_shares * believed_share(change))) /
         (count(question_of(change)) + strength_of_shares);
}

const std::vector<Corrector::Place>& Corrector::places_on(const SourceLine& line) {
  const auto [entry, added] = places_.try_emplace(line);
  const Function* function = added ? function_at(program_, line) : nullptr;
  if (function == nullptr) return entry->second;
  const tpp::Tree tree = tpp::parse_tree(function->syntax);
  const tpp::Grounding grounding(model_, {.tree = &tree});
  for (const std::uint32_t node : syntax_on(*function, line)) {
    const tpp::Symbol symbol = tree.nodes[node].symbol;
    std::vector<double> support = grounding.terminals(node);
    // The rates hold how common each terminal is, so only what this context adds may count again.
    for (std::size_t i = 0; i < support.size(); ++i) {
      double anywhere = 0;
      for (const tpp::RuleClass& own : model_.rule(symbol.production))
        anywhere += own.choice * own.terminals[i];
      support[i] /= anywhere;
    }
    entry->second.push_back({symbol, std::move(support)});
  }
  return entry->second;
}

double Corrector::fit_to_context(const Change& change) {
  if (change.kind > ChangeKind::keyword) return 1;
  const tpp::Symbol from = tpp::symbol_of(change.construct, change.from);
  const tpp::Value to = tpp::shape_of(from.production).terminal(change.to);
  for (const auto& [symbol, support] : places_on(change.line)) {
    // The tree was learned from other code than this, so it may advise but not decide.
    constexpr double most = 3;
    if (symbol.production == from.production && symbol.terminal == from.terminal)
      return std::clamp(support[to] / support[from.terminal], 1 / most, most);
  }
  return 1;
}

double Corrector::probability(const Change& change) {
  if (!is_edit(change.kind)) return 0;
  const double rate = rate_of_kind(change.kind) * share_within_kind(change);
  const double weight = rate * fit_to_context(change);
  return weight / (weight + std::max(0.0, 1 - rate));
}

namespace tpp {

std::vector<Production> constructs_on(const Program& program, const SourceLine& line) {
  std::vector<Production> productions;
  const Function* function = function_at(program, line);
  if (function == nullptr) return productions;
  for (const std::uint32_t node : syntax_on(*function, line)) {
    const Syntax& construct = function->syntax[node];
    productions.push_back(symbol_of(construct.kind, construct.terminal).production);
  }
  return productions;
}

void learn_corrections(Model& model, const Lesson& lesson, double weight) {
  const auto chances_for = [&](ChangeKind kind) {
    const std::optional<Production> construct = belief_about(kind).construct;
    return construct ? std::ranges::count(lesson.constructs, *construct) : 1;
  };
  for (auto kind = ChangeKind{}; is_edit(kind);
       kind = static_cast<ChangeKind>(static_cast<int>(kind) + 1)) {
    const bool was_made = std::ranges::count(lesson.corrections, kind, &Change::kind) > 0;
    model.corrections[name_of(kind) + " chances"] +=
        weight * std::max<double>(chances_for(kind), was_made ? 1 : 0);
  }
  for (const Change& change : lesson.corrections) {
    const double share = weight / static_cast<double>(lesson.corrections.size());
    model.corrections[name_of(change.kind)] += share;
    if (!swaps_operator(change.kind) && change.alternatives <= 1) continue;
    model.corrections[question_of(change)] += share;
    model.corrections[answer_of(change)] += share;
  }
}

}  // namespace tpp
}  // namespace culprit
