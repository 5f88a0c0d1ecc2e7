// A small change to the source, tried to see what the tests make of it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/program/source.h"

namespace culprit {

/// Replaces bytes of a file. With a length of 0 it inserts.
struct Edit {
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  std::string text;

  auto operator<=>(const Edit&) const = default;
  CULPRIT_FIELDS(offset, length, text)
};

/// The edits must be sorted, within the text, and must not overlap.
std::string with_edits(std::string_view text, const std::vector<Edit>& edits);

/// Stores and models hold these numbers, so new kinds go at the end.
enum class ChangeKind {
  // These replace one terminal of the syntax tree.
  comparison,
  logic,
  arithmetic,
  assignment,
  step,
  constant,
  text,
  variable,
  member,
  callee,
  keyword,
  // These change the shape of an expression.
  offset,
  operand,
  arguments,
  grouping,
  cast,
  negated,
  dropped,
  narrowed,
  widened,
  // These delete, reorder or insert statements.
  deleted,
  moved,
  borrowed,
  guard,
  // These locate a fault, but are no edit that anyone could keep.
  forced_branch,
  skipped,
  replaced_value,
  last = replaced_value
};

inline constexpr auto change_kind_names = std::to_array<std::string_view>(
    {"comparison",    "logic",     "arithmetic",    "assignment", "step",     "constant",
     "text",          "variable",  "member",        "callee",     "keyword",  "offset",
     "operand",       "arguments", "grouping",      "cast",       "negated",  "dropped",
     "narrowed",      "widened",   "deleted",       "moved",      "borrowed", "guard",
     "forced_branch", "skipped",   "replaced_value"});

inline bool is_edit(ChangeKind kind) { return kind < ChangeKind::forced_branch; }

struct Change {
  ChangeKind kind = ChangeKind::comparison;
  /// The line that it speaks for. An insertion speaks for a statement beside it.
  SourceLine line;
  std::vector<Edit> edits;  ///< Sorted, and all in the line's file.
  /// What is changed, as Syntax::kind and Syntax::terminal name it.
  std::string construct;
  std::string from;
  /// The terminal that takes its place, or else a word for what is done, such as "+1" or "return".
  std::string to;
  /// Alternatives of one kind at one place are ordered by how well they suit the code around it.
  std::uint32_t rank = 0;
  std::uint32_t alternatives = 1;
  /// The subject of a sentence: "Changing a < b to a <= b", "Taking the other branch here".
  std::string action;

  CULPRIT_FIELDS(kind, line, edits, construct, from, to, rank, alternatives, action)
};

}  // namespace culprit
