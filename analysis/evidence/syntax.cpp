// What sort of statement each line holds, where it stands, and how often it ran.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/evidence/kinds.h"
#include "analysis/program/subtree.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

void add_mentions(const Vertex& vertex, SignalTable& table) {
  if (vertex.node().mentions.empty()) return;
  table.raise(vertex.line, Signal::has_constant, 1, [&vertex] {
    std::vector<std::string> names;
    for (const auto& [name, place] : vertex.node().mentions) {
      names.push_back(fmt::format("{} ({}:{})", name, place.file, place.line));
    }
    return fmt::format("The fault could also be in {}.", listed(names, SIZE_MAX, "or"));
  });
}

void add_constructs(const Vertex& vertex, SignalTable& table) {
  const auto tree = subtree_of(*vertex.function, vertex.node());
  const Syntax& top = tree.front();
  const auto flag = [&](Signal signal, bool holds) {
    table.raise(vertex.line, signal, holds ? 1 : 0);
  };
  flag(Signal::has_arithmetic, std::ranges::any_of(tree, [](const Syntax& construct) {
         return construct.kind == "BinaryOperator" &&
                is_any(construct.terminal, {"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"});
       }));
  const auto has = [&](WordList kinds) {
    return std::ranges::any_of(tree, [&](const Syntax& each) { return is_any(each.kind, kinds); });
  };
  flag(Signal::has_literal, has({"IntegerLiteral", "CharacterLiteral", "FloatingLiteral"}));
  flag(Signal::has_text, has({"StringLiteral"}));
  flag(Signal::has_subscript, has({"ArraySubscriptExpr"}));
  flag(Signal::has_member, has({"MemberExpr"}));
  flag(Signal::has_call, has({"CallExpr", "CXXMemberCallExpr"}));
  flag(Signal::is_jump, is_any(top.kind, {"BreakStmt", "ContinueStmt", "GotoStmt"}));
  flag(Signal::is_return, top.kind == "ReturnStmt");
  flag(Signal::is_declaration, top.kind == "VarDecl");
  flag(Signal::is_step, top.kind == "UnaryOperator" && is_any(top.terminal, {"++", "--"}));
  if (vertex.node().predicate) {
    flag(Signal::is_condition, true);
    flag(Signal::is_switch, vertex.node().predicate->kind == Predicate::Kind::selection);
    flag(Signal::is_equality, is_any(top.terminal, {"==", "!="}));
    flag(Signal::is_ordering, is_any(top.terminal, {"<", "<=", ">", ">="}));
    flag(Signal::is_compound, is_any(vertex.function->syntax[top.parent].terminal, {"&&", "||"}));
  } else if (vertex.node().kind == Node::Kind::statement && top.kind.ends_with("CallExpr")) {
    flag(Signal::is_call, true);
    flag(Signal::fills_in, !vertex.node().defines.empty());
  }
}

/// Where the statement stands. Code is most often left out at either end of a block.
void add_setting(const Vertex& vertex, SignalTable& table) {
  const std::vector<Syntax>& syntax = vertex.function->syntax;
  std::uint32_t own = vertex.node().syntax;
  const auto is_in = [&](WordList kinds) { return is_any(syntax[syntax[own].parent].kind, kinds); };
  const auto is_in_block = [&] {
    return is_in({"CompoundStmt", "CaseStmt", "DefaultStmt", "Function"});
  };
  while (own > 0 && !syntax[syntax[own].parent].kind.ends_with("Stmt")) own = syntax[own].parent;
  const bool is_condition = vertex.node().predicate.has_value();
  table.raise(vertex.line, Signal::is_loop_condition,
              is_condition && is_in({"ForStmt", "WhileStmt", "DoStmt"}));

  if ((is_condition && !is_in_block()) || is_in({"DeclStmt"})) own = syntax[own].parent;
  const std::uint32_t parent = syntax[own].parent;
  std::size_t next = own + 1;
  while (next < syntax.size() && syntax[next].parent >= own) ++next;
  table.raise(vertex.line, Signal::opens_block, own == parent + 1 || !is_in_block());
  table.raise(vertex.line, Signal::closes_block,
              next == syntax.size() || syntax[next].parent != parent);
  double depth = 0;
  for (; own > 0; own = syntax[own].parent)
    depth += is_in({"IfStmt", "ForStmt", "WhileStmt", "SwitchStmt"}) ? 1 : 0;
  table.raise(vertex.line, Signal::depth, std::log1p(depth));
}

/// A missing case shows as a switch that takes its default, which is outcome 0.
void add_default(const Inquiry& inquiry, const Vertex& vertex, SignalTable& table) {
  const std::optional<Predicate>& predicate = vertex.node().predicate;
  if (!predicate || predicate->kind != Predicate::Kind::selection) return;
  for (const ConfigurationId id : vertex.configurations) {
    const std::uint32_t outcome = inquiry.decoder.configurations[id].values.front() - 1;
    if (outcome == 0 && inquiry.failing.tests_with(Fact::configuration, id) > 0)
      table.set(vertex.line, Signal::takes_default, 1);
  }
}

void add_sizes(const Inquiry& inquiry, SignalTable& table) {
  for (const std::vector<LineId>& lines : inquiry.functions) {
    std::set<std::uint32_t> all;
    for (const Node& node : inquiry.decoder.vertices[inquiry.line_vertex[lines[0]]].function->nodes)
      all.insert(node.range.begin.line);
    const auto ran = static_cast<double>(lines.size());
    for (const LineId line : lines) {
      table.set(line, Signal::function_lines, std::log(ran));
      table.set(line, Signal::function_share, std::min(1.0, ran / static_cast<double>(all.size())));
      table.set(line, Signal::program_lines, std::log(inquiry.lines.size()));
    }
  }
}

}  // namespace

void add_syntax(const Inquiry& inquiry, SignalTable& table) {
  add_sizes(inquiry, table);
  // Each construct is a chance to go wrong. Nodes and instantiations may share theirs.
  std::map<LineId, std::map<Position, std::size_t>> sizes;
  for (const VertexId id : inquiry.vertices) {
    const Vertex& vertex = inquiry.decoder.vertices[id];
    add_constructs(vertex, table);
    add_setting(vertex, table);
    add_default(inquiry, vertex, table);
    add_mentions(vertex, table);
    sizes[vertex.line][vertex.node().range.begin] =
        subtree_of(*vertex.function, vertex.node()).size();
    double executions = 0;
    for (const Course& course : inquiry.courses) executions += course.executions.get(id);
    table.raise(vertex.line, Signal::executions,
                std::log(std::clamp(executions / inquiry.courses.size(), 1.0, 1e3)));
  }
  for (const auto& [line, parts] : sizes) {
    constexpr double enough = 40;
    double size = 0;
    for (const auto& [place, part] : parts) size += part;
    table.set(line, Signal::complexity, std::log(std::min(size, enough)));
  }
}

}  // namespace culprit
