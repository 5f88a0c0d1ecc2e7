// What sort of statement each line holds, where it stands, and how often it ran.
#include <fmt/format.h>

#include <algorithm>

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
  flag(Signal::is_jump, is_any(top.kind, {"BreakStmt", "ContinueStmt", "GotoStmt"}));
  flag(Signal::is_return, top.kind == "ReturnStmt");
  flag(Signal::is_declaration, top.kind == "VarDecl");
  flag(Signal::is_step, top.kind == "UnaryOperator" && is_any(top.terminal, {"++", "--"}));
  if (vertex.node().predicate) {
    flag(Signal::is_condition, true);
    flag(Signal::is_equality, is_any(top.terminal, {"==", "!="}));
    flag(Signal::is_ordering, is_any(top.terminal, {"<", "<=", ">", ">="}));
    flag(Signal::is_compound, is_any(vertex.function->syntax[top.parent].terminal, {"&&", "||"}));
  } else if (vertex.node().kind == Node::Kind::statement && top.kind.ends_with("CallExpr")) {
    flag(Signal::is_call, true);
    flag(Signal::fills_in, !vertex.node().defines.empty());
  }
}

void add_sizes(const Inquiry& inquiry, SignalTable& table) {
  for (const std::vector<LineId>& lines : inquiry.functions) {
    for (const LineId line : lines) {
      table.set(line, Signal::function_lines, std::log(lines.size()));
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
