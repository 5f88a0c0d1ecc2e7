// Writes new code as the file's own is written, and makes the edits that put it there.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "analysis/instrument/proposer/file_text.h"
#include "analysis/program/change.h"

namespace clang {
class IfStmt;
}

namespace culprit::proposer {

/// Lines of code, indented as if they stood at the left margin.
using Lines = std::vector<std::string>;

class Style {
 public:
  explicit Style(const FileText& file);

  /// Learns from an `if` whose body is one statement.
  void observe(const clang::IfStmt& choice, const clang::Stmt& only);

  std::string binary(std::string_view left, std::string_view sign, std::string_view right) const;
  const std::string& null() const { return null_; }
  Lines guarded(const std::string& condition, const std::string& statement) const;

  /// Puts lines before the token at `offset`. `model` is an offset in a line that is indented
  /// alike.
  Edit insertion(std::uint32_t offset, std::uint32_t model, const Lines& lines) const;
  Edit replacement(Span statement, const Lines& lines) const;
  /// Makes a block of a statement that is the whole body of another.
  Edit block(Span statement, const Lines& lines) const;
  Edit removal(Span statement) const;

 private:
  enum Layout { same_line, next_line, braces, braces_below, layouts };

  std::string joined(const Lines& lines, const std::string& indentation) const;
  std::uint32_t above_comments(std::uint32_t line_start) const;
  bool has_braces_below() const { return layout_counts_[braces_below] > layout_counts_[braces]; }

  const FileText& file_;
  std::string newline_;
  std::string null_;
  std::string step_;
  bool spaces_keywords_ = true;
  bool spaces_operators_ = true;
  bool knows_step_ = false;
  std::array<unsigned, layouts> layout_counts_{};
};

}  // namespace culprit::proposer
