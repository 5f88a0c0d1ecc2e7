#include "analysis/instrument/proposer/style.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/support/words.h"

namespace culprit::proposer {
namespace {

std::string on_one_line(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += (text.empty() ? "" : " ") + std::string(trim(line));
  return text;
}

}  // namespace

Style::Style(const FileText& file) : file_(file) {
  const llvm::StringRef text = file.all();
  const clang::LangOptions& language = file.context().getLangOpts();
  newline_ = 2 * text.count("\r\n") > text.count('\n') ? "\r\n" : "\n";
  null_ = text.contains("NULL") ? "NULL" : language.CPlusPlus11 ? "nullptr" : "0";
  if (language.CPlusPlus11 && text.count("nullptr") > text.count("NULL")) null_ = "nullptr";
  step_ = text.count("\n\t") > text.count("\n ") ? "\t" : "    ";
  spaces_keywords_ = text.count("if (") >= text.count("if(");
  spaces_operators_ =
      text.contains('=') ? 3 * text.count("= ") >= text.count('=') : spaces_keywords_;
}

void Style::observe(const clang::IfStmt& choice, const clang::Stmt& only) {
  const auto head = file_.offset_of(choice.getIfLoc());
  const auto body = file_.offset_of(choice.getThen()->getBeginLoc());
  const auto statement = file_.offset_of(only.getBeginLoc());
  if (!head || !body || !statement || choice.getIfLoc().isMacroID()) return;
  const bool is_below = file_.starts_line(*body);
  ++layout_counts_[choice.getThen() == &only ? (is_below ? next_line : same_line)
                                             : (is_below ? braces_below : braces)];
  const std::string outer = file_.indentation(*head);
  const std::string inner = file_.indentation(*statement);
  if (!knows_step_ && inner.size() > outer.size() && inner.starts_with(outer)) {
    step_ = inner.substr(outer.size());
    knows_step_ = true;
  }
}

std::string Style::binary(std::string_view left, std::string_view sign,
                          std::string_view right) const {
  // Without a space, `a - -1` would read as a decrement.
  const char* gap = spaces_operators_ || has_any("+-*&", {right.substr(0, 1)}) ? " " : "";
  return fmt::format("{1}{0}{2}{0}{3}", gap, left, sign, right);
}

Lines Style::guarded(const std::string& condition, const std::string& statement) const {
  const std::string head = fmt::format("if{}({})", spaces_keywords_ ? " " : "", condition);
  switch (std::ranges::max_element(layout_counts_) - layout_counts_.begin()) {
    case next_line:
      return {head, step_ + statement};
    case braces:
      return {head + " {", step_ + statement, "}"};
    case braces_below:
      return {head, "{", step_ + statement, "}"};
    default:
      return {head + " " + statement};
  }
}

std::string Style::joined(const Lines& lines, const std::string& indentation) const {
  return fmt::format("{}", fmt::join(lines, newline_ + indentation));
}

/// A comment belongs to the statement below it.
std::uint32_t Style::above_comments(std::uint32_t line_start) const {
  while (line_start > 0) {
    const std::uint32_t above = file_.line_start(line_start - 1);
    const std::string line(trim(file_.text({above, line_start})));
    const bool is_block = line.starts_with("/*") && line.find("*/") + 2 == line.size();
    if (!line.starts_with("//") && !is_block) break;
    line_start = above;
  }
  return line_start;
}

Edit Style::insertion(std::uint32_t offset, std::uint32_t model, const Lines& lines) const {
  if (!file_.starts_line(offset)) {
    const bool follows_blank = file_.all()[offset - 1] == ' ';
    return {offset, 0, (follows_blank ? "" : " ") + on_one_line(lines) + " "};
  }
  const std::string indentation = file_.indentation(model);
  return {above_comments(file_.line_start(offset)), 0,
          indentation + joined(lines, indentation) + newline_};
}

Edit Style::replacement(Span statement, const Lines& lines) const {
  return {statement.begin, statement.size(),
          file_.starts_line(statement.begin) ? joined(lines, file_.indentation(statement.begin))
                                             : on_one_line(lines)};
}

Edit Style::block(Span statement, const Lines& lines) const {
  const std::uint32_t head_end = file_.all().find_last_not_of(" \t\r\n", statement.begin - 1) + 1;
  const std::string head = file_.text({file_.line_start(head_end), head_end});
  if (!file_.starts_line(statement.begin) || has_any(head, {"//", "#"})) {
    return {statement.begin, statement.size(), "{ " + on_one_line(lines) + " }"};
  }
  const std::string outer = file_.indentation(head_end - 1);
  const std::string inner = file_.indentation(statement.begin);
  return {head_end, statement.end - head_end,
          (has_braces_below() ? newline_ + outer : " ") + "{" + newline_ + inner +
              joined(lines, inner) + newline_ + outer + "}"};
}

Edit Style::removal(Span statement) const {
  if (file_.starts_line(statement.begin) && file_.ends_line(statement.end)) {
    statement = {file_.line_start(statement.begin), file_.line_end(statement.end)};
  } else {
    statement.end = std::min(file_.all().find_first_not_of(' ', statement.end), file_.all().size());
  }
  return {statement.begin, statement.size(), ""};
}

}  // namespace culprit::proposer
