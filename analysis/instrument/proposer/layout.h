// The slots of a function: what can be changed, and where statements can be put.
#pragma once

#include "analysis/instrument/proposer/stock.h"
#include "analysis/program/proposal.h"

namespace culprit::proposer {

/// A simple statement, a condition or a value.
struct Site {
  Slot slot;
  Place place;
  const clang::Stmt* code = nullptr;
  const clang::Stmt* owner = nullptr;  ///< The `if` or `switch` that tests it.
  bool in_block = false;               ///< It, or its owner, can go without leaving a gap.

  Span span() const { return {slot.offset, slot.offset + slot.length}; }
};

struct Point {
  /// Beside a statement that is a whole body, a point needs braces, and shares that one's slot.
  enum class Kind { in_block, before_body, after_body };

  Kind kind = Kind::in_block;
  Slot slot;
  Place place;
  std::uint32_t model = 0;  ///< An offset in a line that is indented as one here should be.
  /// Of the statements after and before it; 0 for none.
  std::uint32_t next_line = 0;
  std::uint32_t previous_line = 0;
  bool ends_case = false;
};

struct Layout {
  std::vector<Site> sites;
  std::vector<Point> points;  ///< In the order of the text.
};

Layout lay_out(const clang::FunctionDecl& function, const FileText& file);

}  // namespace culprit::proposer
