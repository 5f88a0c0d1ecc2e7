#include "analysis/tpp/grammar.h"

#include <algorithm>
#include <array>
#include <deque>
#include <unordered_map>

#include "analysis/support/words.h"

namespace culprit::tpp {
namespace {

using enum Production;

struct Entry {
  Production production;
  std::size_t slots;
  std::string_view kinds;
  std::vector<std::string_view> terminals = {};
};

struct Grammar {
  Grammar() {
    const std::array<Entry, production_count> entries = {{
        {function, 1, "Function"},
        {block, 1, "CompoundStmt CXXTryStmt CXXCatchStmt"},
        {branch, 3, "IfStmt"},
        {loop, 2, "WhileStmt DoStmt"},
        {counted_loop, 4, "ForStmt CXXForRangeStmt"},
        {selection, 2, "SwitchStmt"},
        {label, 1, "CaseStmt DefaultStmt LabelStmt"},
        {result, 1, "ReturnStmt CoreturnStmt"},
        {jump, 1, "BreakStmt ContinueStmt GotoStmt", {"break", "continue"}},
        {declaration, 1, "DeclStmt"},
        {initialiser, 1, "VarDecl CXXCtorInitializer"},
        {other_statement, 1, ""},
        {comparison, 2, "CXXRewrittenBinaryOperator", {"<", "<=", ">", ">=", "==", "!="}},
        {logic, 2, "", {"&&", "||"}},
        {arithmetic, 2, "", {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"}},
        {assignment, 2, "", {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="}},
        {step, 1, "", {"++", "--"}},
        {unary, 1, "", {"!", "-", "~"}},
        {indirection, 1, "", {"*", "&"}},
        {conditional, 3, "ConditionalOperator"},
        {call, 2, "CallExpr CXXMemberCallExpr CXXOperatorCallExpr"},
        {construction, 1,
         "CXXConstructExpr CXXTemporaryObjectExpr CXXNewExpr CXXDeleteExpr InitListExpr "
         "CompoundLiteralExpr"},
        {member, 1, "MemberExpr"},
        {subscript, 2, "ArraySubscriptExpr"},
        {cast, 1,
         "CStyleCastExpr CXXStaticCastExpr CXXFunctionalCastExpr CXXReinterpretCastExpr "
         "CXXConstCastExpr CXXDynamicCastExpr"},
        {name, 1, "DeclRefExpr CXXThisExpr"},
        {constant,
         1,
         "IntegerLiteral CharacterLiteral FloatingLiteral CXXBoolLiteralExpr CXXNullPtrLiteralExpr "
         "GNUNullExpr",
         {"0", "1", "2", "true", "false"}},
        {text, 1, "StringLiteral"},
        {other_expression, 1, ""},
    }};
    for (const auto& [production, slots, kinds, terminals] : entries) {
      const NonTerminal left = production == function          ? NonTerminal::function
                               : production <= other_statement ? NonTerminal::statement
                                                               : NonTerminal::expression;
      shapes[static_cast<std::size_t>(production)] = {left, slots, terminals};
      for (std::string& kind : split(kinds, " "))
        by_kind[names.emplace_back(std::move(kind))] = production;
    }
  }

  std::array<Shape, production_count> shapes{};
  std::deque<std::string> names;
  std::unordered_map<std::string_view, Production> by_kind;
};

const Grammar& grammar() {
  static const Grammar only;
  return only;
}

Production production_of(std::string_view kind, std::string_view terminal) {
  const auto first_with_terminal = [&](std::initializer_list<Production> productions,
                                       Production otherwise) {
    const auto* found = std::ranges::find_if(productions, [&](Production each) {
      return std::ranges::count(shape_of(each).terminals, terminal) > 0;
    });
    return found == productions.end() ? otherwise : *found;
  };
  if (kind == "UnaryOperator") return first_with_terminal({step, unary, indirection}, unary);
  if (is_any(kind, {"BinaryOperator", "CompoundAssignOperator"})) {
    return first_with_terminal({comparison, logic, arithmetic, assignment}, other_expression);
  }
  if (kind == "CXXOperatorCallExpr")
    return first_with_terminal({comparison, assignment, step}, call);
  const auto known = grammar().by_kind.find(kind);
  if (known != grammar().by_kind.end()) return known->second;
  return kind.ends_with("Stmt") ? other_statement : other_expression;
}

std::uint32_t common_ancestor(const Tree& tree, std::uint32_t a, std::uint32_t b) {
  while (a != b) (a > b ? a : b) = tree.nodes[std::max(a, b)].parent;
  return a;
}

}  // namespace

Value Shape::terminal(std::string_view text) const {
  return std::ranges::find(terminals, text) - terminals.begin();
}

const Shape& shape_of(Production production) {
  return grammar().shapes[static_cast<std::size_t>(production)];
}

Symbol symbol_of(std::string_view kind, std::string_view terminal) {
  if (kind == "BreakStmt") terminal = "break";
  if (kind == "ContinueStmt") terminal = "continue";
  const Production production = production_of(kind, terminal);
  return {production, shape_of(production).terminal(terminal)};
}

Tree parse_tree(std::span<const Syntax> syntax) {
  Tree tree;
  tree.nodes.reserve(syntax.size());
  std::vector<std::size_t> children(syntax.size());
  for (const Syntax& construct : syntax) {
    Tree::Node node{.symbol = symbol_of(construct.kind, construct.terminal)};
    if (!tree.nodes.empty()) {
      node.parent = std::min<std::size_t>(construct.parent, tree.nodes.size() - 1);
      node.slot = std::min(children[node.parent]++,
                           shape_of(tree.nodes[node.parent].symbol.production).slots - 1);
    }
    tree.nodes.push_back(node);
  }
  return tree;
}

Tree parse_tree(std::span<const Syntax> syntax, std::span<const std::vector<std::uint32_t>> lines) {
  const Tree whole = parse_tree(syntax);
  const std::size_t size = whole.nodes.size();
  std::vector<bool> kept(size);
  for (const auto& constructs : lines) {
    for (const std::uint32_t construct : constructs) kept[construct] = true;
  }
  for (std::size_t i = 1; i < size; ++i) kept[i] = kept[i] || kept[whole.nodes[i].parent];
  for (std::size_t i = size; i-- > 1;) {
    if (kept[i]) kept[whole.nodes[i].parent] = true;
  }

  Tree tree;
  std::vector<std::uint32_t> places(size);
  for (std::size_t i = 0; i < size; ++i) {
    if (!kept[i]) continue;
    places[i] = tree.nodes.size();
    tree.nodes.push_back(whole.nodes[i]);
    tree.nodes.back().parent = places[whole.nodes[i].parent];
  }
  for (const auto& constructs : lines) {
    std::uint32_t holder = constructs.front();
    for (const std::uint32_t other : constructs) holder = common_ancestor(whole, holder, other);
    // Statements that merely share a line are no construct together.
    if (whole.nodes[holder].symbol.production <= block) holder = constructs.front();
    tree.lines.push_back(places[holder]);
  }
  return tree;
}

}  // namespace culprit::tpp
