// One source file as text: where constructs stand in it, and how it is laid out.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Stmt.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace culprit::proposer {

struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::uint32_t size() const { return end - begin; }
  bool holds(Span part) const { return begin <= part.begin && part.end <= end; }
  bool operator==(const Span&) const = default;
};

/// A name in the code. Comments have none.
struct Word {
  std::uint32_t offset = 0;
  std::uint32_t line = 0;
  const clang::IdentifierInfo* name = nullptr;
};

class FileText {
 public:
  FileText(clang::ASTContext& context, clang::FileID file);

  clang::ASTContext& context() const { return context_; }
  std::string_view all() const { return text_; }
  std::string text(Span span) const { return std::string(text_.substr(span.begin, span.size())); }

  /// Where the token, or the macro that brought it, stands. Absent for another file.
  std::optional<std::uint32_t> offset_of(clang::SourceLocation location) const;
  /// Absent for what is only part of a macro's body.
  std::optional<Span> span_of(clang::SourceRange range) const;
  std::optional<Span> span_of(const clang::Stmt& code) const;
  /// With its semicolon.
  std::optional<Span> statement_span(const clang::Stmt& statement) const;
  /// Absent unless the file itself spells the token so.
  std::optional<Span> token_span(clang::SourceLocation location, std::string_view spelling) const;

  std::uint32_t line_at(std::uint32_t offset) const;
  std::uint32_t line_start(std::uint32_t offset) const;
  /// Past the line break.
  std::uint32_t line_end(std::uint32_t offset) const;
  bool starts_line(std::uint32_t offset) const;
  bool ends_line(std::uint32_t offset) const;
  std::string indentation(std::uint32_t offset) const;

  /// Without comments and line breaks. Absent if it has a directive, or a literal of many lines.
  std::optional<std::string> on_one_line(const std::string& code) const;
  std::span<const Word> words(Span span) const;
  std::span<const Word> words_around(std::uint32_t line, std::uint32_t reach) const;

 private:
  clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  clang::FileID file_;
  std::string_view text_;
  std::vector<Word> words_;
};

}  // namespace culprit::proposer
