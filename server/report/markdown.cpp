#include "server/report/markdown.h"

#include <algorithm>
#include <cctype>

#include "protocol/text.h"
#include "server/report/wording.h"

namespace culprit::report {
namespace {

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// Whether the character could act as markup. Escaping all punctuation would be as safe, but an
/// editor that shows Markdown raw would bury C++ in backslashes.
bool needs_escape(std::string_view text, std::size_t at) {
  const char before = at == 0 ? ' ' : text[at - 1];
  const char after = at + 1 == text.size() ? ' ' : text[at + 1];
  const bool starts_line = text.find_first_not_of("0123456789") == at;
  switch (text[at]) {
    case '\\':
    case '`':
    case '~':
    case '@':
      return true;
    case '_':
      return !is_word(before);
    case '*':
      return at == 0 || before != ' ' || after != ' ';
    case '<':
      return after != ' ' && after != '=' && after != '.' && after != ',';
    case '&':
      return is_word(after) || after == '#';
    case '(':
      return before == ']' || before == '$';
    case ':':
      return before == ']' || after == '/';
    case '.':
      return starts_line || text.substr(0, at).ends_with("www");
    case ')':
      return starts_line;
    case '#':
    case '>':
    case '-':
    case '+':
      return at == 0;
    default:
      return false;
  }
}

std::string fence_around(const std::string& text, std::string fence) {
  while (text.find(fence) != std::string::npos) fence += '`';
  return fence;
}

std::size_t width(std::string_view text) {
  return to_character(text, text.size(), protocol::Encoding::utf16);
}

}  // namespace

std::string Markdown::text(std::string_view words) const {
  std::string shown = printable_utf8(words);
  if (plain_) return shown;
  shown.erase(0, shown.find_first_not_of(" \t"));
  std::string escaped;
  for (std::size_t at = 0; at < shown.size(); ++at) {
    if (needs_escape(shown, at)) escaped += '\\';
    escaped += shown[at];
  }
  return escaped;
}

std::string Markdown::strong(std::string_view words) const {
  return plain_ ? text(words) : "**" + text(words) + "**";
}

std::string Markdown::code(std::string_view source) const {
  std::string shown = printable_utf8(source);
  if (plain_ || shown.empty()) return shown;
  const std::string fence = fence_around(shown, "`");
  const char* padding = fence.size() > 1 ? " " : "";
  return fence + padding + shown + padding + fence;
}

std::string Markdown::block(std::string_view language,
                            const std::vector<std::string>& lines) const {
  std::string body;
  for (const std::string& line : lines) body += printable_utf8(line) + '\n';
  if (plain_) return body;
  const std::string fence = fence_around(body, "```");
  return fence + std::string(language) + '\n' + body + fence;
}

std::string Markdown::table(std::vector<std::vector<std::string>> rows) const {
  std::vector<std::size_t> widths(rows.front().size(), 3);
  for (std::vector<std::string>& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      std::string& cell = row[column];
      for (std::size_t at = 0; !plain_ && at < cell.size(); ++at) {
        if (cell[at] != '|') continue;
        // Renderers disagree on whether a backslash of the user's would undo ours.
        const std::string_view escape = at > 0 && cell[at - 1] == '\\' ? " \\" : "\\";
        cell.insert(at, escape);
        at += escape.size();
      }
      widths[column] = std::max(widths[column], width(cell));
    }
  }
  std::vector<std::string>& rule = *rows.emplace(rows.begin() + 1);
  for (const std::size_t dashes : widths) {
    rule.push_back((plain_ ? "-" : ":") + std::string(dashes - 1, '-'));
  }

  std::string table;
  for (const std::vector<std::string>& row : rows) {
    table += table.empty() ? "|" : "\n|";
    for (std::size_t column = 0; column < row.size(); ++column) {
      table += " " + row[column] + std::string(widths[column] - width(row[column]), ' ') + " |";
    }
  }
  return table;
}

}  // namespace culprit::report
