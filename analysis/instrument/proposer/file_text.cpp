#include "analysis/instrument/proposer/file_text.h"

#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>

namespace culprit::proposer {
namespace {

using namespace clang;

constexpr std::string_view blanks = " \t";

/// Calls `take` with each token from `from` on and its offset, until it returns false. The text
/// must have a null after it.
void lex(std::string_view text, std::size_t from, const LangOptions& language, auto take) {
  Lexer lexer({}, language, text.data(), text.data() + from, text.data() + text.size());
  for (Token token;;) {
    lexer.LexFromRawLexer(token);
    const std::uint32_t end = lexer.getBufferLocation() - text.data();
    if (token.is(tok::eof) || !take(token, end - token.getLength())) return;
  }
}

}  // namespace

FileText::FileText(ASTContext& context, FileID file)
    : context_(context),
      sources_(context.getSourceManager()),
      file_(file),
      text_(sources_.getBufferData(file)) {
  lex(text_, 0, context.getLangOpts(), [&](const Token& token, std::uint32_t offset) {
    if (token.isNot(tok::raw_identifier)) return true;
    const IdentifierInfo& name = context.Idents.get(token.getRawIdentifier());
    if (!name.isKeyword(context.getLangOpts())) words_.push_back({offset, line_at(offset), &name});
    return true;
  });
}

std::optional<std::uint32_t> FileText::offset_of(SourceLocation location) const {
  if (location.isInvalid()) return std::nullopt;
  const auto [file, offset] = sources_.getDecomposedExpansionLoc(location);
  if (sources_.getFileEntryForID(file) != sources_.getFileEntryForID(file_)) return std::nullopt;
  return offset;
}

std::optional<Span> FileText::span_of(SourceRange range) const {
  if (range.isInvalid()) return std::nullopt;
  const CharSourceRange characters = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range),
                                                              sources_, context_.getLangOpts());
  const auto begin = offset_of(characters.getBegin());
  const auto end = offset_of(characters.getEnd());
  return begin && end && *begin < *end ? std::optional(Span{*begin, *end}) : std::nullopt;
}

std::optional<Span> FileText::span_of(const Stmt& code) const {
  return span_of(code.getSourceRange());
}

std::optional<Span> FileText::statement_span(const Stmt& statement) const {
  std::optional<Span> span = span_of(statement);
  if (!span || isa<DeclStmt, CompoundStmt>(statement)) return span;
  bool is_ended = !isa<Expr, ReturnStmt, BreakStmt, ContinueStmt, GotoStmt, DoStmt>(statement);
  lex(text_, span->end, context_.getLangOpts(), [&](const Token& token, std::uint32_t offset) {
    if (token.is(tok::semi)) span->end = offset + 1;
    is_ended |= token.is(tok::semi);
    return false;
  });
  return is_ended ? span : std::nullopt;
}

std::optional<Span> FileText::token_span(SourceLocation location, std::string_view spelling) const {
  const std::optional<Span> span = span_of(SourceRange(location));
  return span && text_.substr(span->begin, span->size()) == spelling ? span : std::nullopt;
}

std::uint32_t FileText::line_at(std::uint32_t offset) const {
  return sources_.getLineNumber(file_, offset);
}

std::uint32_t FileText::line_start(std::uint32_t offset) const {
  return offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1;
}

std::uint32_t FileText::line_end(std::uint32_t offset) const {
  return std::min(text_.find('\n', offset), text_.size() - 1) + 1;
}

bool FileText::starts_line(std::uint32_t offset) const {
  return text_.find_first_not_of(blanks, line_start(offset)) >= offset;
}

bool FileText::ends_line(std::uint32_t offset) const {
  return text_.find_first_not_of(" \t\r", offset) >= text_.find('\n', offset);
}

std::string FileText::indentation(std::uint32_t offset) const {
  const std::string_view line = text_.substr(line_start(offset));
  return std::string(line.substr(0, line.find_first_not_of(blanks)));
}

std::optional<std::string> FileText::on_one_line(const std::string& code) const {
  if (code.find_first_of("\r\n/") == std::string::npos) return code;
  std::string line;
  bool is_plain = true;
  std::uint32_t last_end = 0;
  lex(code, 0, context_.getLangOpts(), [&](const Token& token, std::uint32_t offset) {
    if (offset > last_end && !line.empty()) line += ' ';
    line += code.substr(offset, token.getLength());
    last_end = offset + token.getLength();
    return is_plain = token.isNot(tok::hash);
  });
  if (!is_plain || line.find_first_of("\r\n") != std::string::npos) return std::nullopt;
  return line;
}

std::span<const Word> FileText::words(Span span) const {
  return {std::ranges::lower_bound(words_, span.begin, {}, &Word::offset),
          std::ranges::lower_bound(words_, span.end, {}, &Word::offset)};
}

std::span<const Word> FileText::words_around(std::uint32_t line, std::uint32_t reach) const {
  return {std::ranges::lower_bound(words_, line - std::min(line, reach), {}, &Word::line),
          std::ranges::upper_bound(words_, line + reach, {}, &Word::line)};
}

}  // namespace culprit::proposer
