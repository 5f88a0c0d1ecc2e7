// A compact grammar of C and C++, and parse trees in it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/program/function.h"

namespace culprit::tpp {

/// One of the few values of a terminal, an attribute or a latent class.
using Value = std::uint8_t;
/// What is not observed is summed out.
inline constexpr Value unknown = 255;

/// Model files hold a rule for each of these, so a change here needs a new version of theirs.
enum class Production : std::uint8_t {
  function,
  // Statements.
  block,
  branch,
  loop,
  counted_loop,
  selection,
  label,
  result,
  jump,
  declaration,
  initialiser,
  other_statement,
  // Expressions.
  comparison,
  logic,
  arithmetic,
  assignment,
  step,
  unary,
  indirection,
  conditional,
  call,
  construction,
  member,
  subscript,
  cast,
  name,
  constant,
  text,
  other_expression,
  last = other_expression
};

inline constexpr std::size_t production_count = static_cast<std::size_t>(Production::last) + 1;

enum class NonTerminal { function, statement, expression, last = expression };

struct Shape {
  NonTerminal left;
  /// The non-terminals on the right. Any further children repeat the last.
  std::size_t slots;
  std::vector<std::string_view> terminals;

  /// One more value stands for all terminals that are not listed.
  std::size_t terminal_count() const { return terminals.size() + 1; }
  Value terminal(std::string_view text) const;
};

const Shape& shape_of(Production production);

struct Symbol {
  Production production = Production::function;
  Value terminal = 0;
};

/// From a construct as Clang names it.
Symbol symbol_of(std::string_view kind, std::string_view terminal);

/// One function, in preorder. The root is its own parent.
struct Tree {
  struct Node {
    std::uint32_t parent = 0;
    std::uint8_t slot = 0;
    Symbol symbol;
  };

  std::vector<Node> nodes;
  /// For each line that has attributes, the node whose rule holds them.
  std::vector<std::uint32_t> lines;
};

/// The whole function, with a node for each construct and no lines.
Tree parse_tree(std::span<const Syntax> syntax);

/// Only the statements and conditions that the lines list, and what encloses them: the rest is
/// summed out. Each line lists its constructs, and belongs to the smallest that holds them all.
Tree parse_tree(std::span<const Syntax> syntax, std::span<const std::vector<std::uint32_t>> lines);

}  // namespace culprit::tpp
