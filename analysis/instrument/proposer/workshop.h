// What the makers of changes share for one file, and what each of them makes.
#pragma once

#include <map>

#include "analysis/instrument/proposer/layout.h"

namespace culprit::proposer {

/// One thing that may take another's place.
struct Option {
  std::string text;
  std::string name{};  ///< For Change::to; the text itself if empty.
};

class Workshop {
 public:
  Workshop(const FileText& file, const WantedFile& wanted, const std::vector<Misprint>& misprints,
           std::vector<Proposal>& proposals)
      : file(file), misprints(misprints), wanted_(wanted), proposals_(proposals) {}

  /// The line that the text at an offset in a slot counts for. Null if no change is wanted there.
  const WantedLine* line_for(const Slot& slot, std::uint32_t offset) const;
  const WantedLine* line_for(const Point& point) const;
  /// Null if no failing test ran the line.
  const WantedLine* line_numbered(std::uint32_t line) const;
  bool wants_any(Span span) const;

  /// Drops a change that is known already, or whose variants cannot stand on one line.
  void propose(const WantedLine& line, Change change, std::vector<Variant> variants,
               std::optional<Variant> unconditional = {});

  /// The site's text with a part of it replaced.
  Variant variant_of(const Site& site, Span part, const std::string& text) const;
  /// Proposes each option in place of a part of a site. `shown` holds the part.
  void offer(const Site& site, Change change, Span part, Span shown,
             const std::vector<Option>& options, const std::optional<Variant>& unconditional = {});

  /// On one line, and cut short if long.
  std::string quoted(const std::string& code) const;

  const FileText& file;
  const std::vector<Misprint>& misprints;
  Style style{file};
  Stock stock{file, style};

 private:
  const WantedFile& wanted_;
  std::vector<Proposal>& proposals_;
  std::set<std::uint64_t> known_;
};

/// How many options to offer on a line.
inline std::size_t by_breadth(const WantedLine& line, std::size_t narrow, std::size_t wide) {
  return line.breadth == WantedLine::Breadth::wide ? wide : narrow;
}

/// What an expression is for.
enum class Duty {
  effect,
  condition,
  part_of_condition,
  result,
  argument,
  compared,
  operand,
  other
};

/// Operators, operands, casts and arguments; and all of the next three, for each part of the site.
void change_expressions(Workshop& shop, const Site& site);
/// Constants, strings, variables, members and callees.
void change_leaf(Workshop& shop, const Site& site, const clang::Expr& leaf, Duty duty,
                 bool is_written_to);
/// Negated, dropped, narrowed, widened and forced conditions.
void change_condition(Workshop& shop, const Site& site, const clang::Expr& condition, Duty duty);
/// Missing cases, and other cases forced.
void change_selection(Workshop& shop, const Site& site, const clang::SwitchStmt& choice);
/// Deleted, skipped, moved, borrowed and guarded statements.
void change_statements(Workshop& shop, const Layout& layout);
/// The definitions of the macros, arrays and integers that a site uses.
void change_definitions(Workshop& shop, const Site& site, const clang::Expr& use, Duty duty);

}  // namespace culprit::proposer
