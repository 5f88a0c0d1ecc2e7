#include "protocol/text.h"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <iterator>
#include <utility>

namespace culprit::protocol {
namespace {

namespace utf = boost::locale::utf;

struct Character {
  std::size_t bytes = 1;
  std::uint32_t utf16_units = 1;
  bool valid = false;
};

Character first_character(std::string_view text) {
  auto next = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
  if (code == utf::illegal || code == utf::incomplete) return {};
  return {static_cast<std::size_t>(next - text.begin()),
          static_cast<std::uint32_t>(utf::utf_traits<char16_t>::width(code)), true};
}

/// A line and a byte in it.
std::pair<std::size_t, std::size_t> resolve(const Lines& lines, Position at, Encoding encoding) {
  if (at.line >= lines.size()) return {lines.size() - 1, lines.back().size()};
  return {at.line, to_byte(lines[at.line], at.character, encoding)};
}

}  // namespace

Lines split_lines(std::string_view text) {
  Lines lines;
  for (;;) {
    const std::size_t end =
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    lines.emplace_back(text.substr(0, end));
    if (end == text.size()) return lines;
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const Character character = first_character(text);
    if (!character.valid) return false;
    text.remove_prefix(character.bytes);
  }
  return true;
}

std::uint32_t to_character(std::string_view line, std::size_t byte, Encoding encoding) {
  line = line.substr(0, byte);
  if (encoding == Encoding::utf8) return line.size();
  std::uint32_t units = 0;
  while (!line.empty()) {
    const Character character = first_character(line);
    units += character.utf16_units;
    line.remove_prefix(character.bytes);
  }
  return units;
}

Position to_position(std::string_view text, std::size_t offset, Encoding encoding) {
  const Lines before = split_lines(text.substr(0, offset));
  return {static_cast<std::uint32_t>(before.size() - 1),
          to_character(before.back(), before.back().size(), encoding)};
}

std::size_t to_byte(std::string_view line, std::uint32_t character, Encoding encoding) {
  if (encoding == Encoding::utf8) return std::min<std::size_t>(character, line.size());
  std::size_t byte = 0;
  for (std::uint32_t units = 0; units < character && byte < line.size();) {
    const Character next = first_character(line.substr(byte));
    units += next.utf16_units;
    byte += next.bytes;
  }
  return byte;
}

Splice apply_change(Lines& lines, const ContentChange& change, Encoding encoding) {
  Lines added = split_lines(change.text);
  if (!change.range) {
    const Splice everything{.removed = lines.size(), .added = added.size()};
    lines = std::move(added);
    return everything;
  }

  const auto [from, to] = std::minmax(
      {resolve(lines, change.range->start, encoding), resolve(lines, change.range->end, encoding)});
  const std::string head = lines[from.first].substr(0, from.second);
  const std::string tail = lines[to.first].substr(to.second);
  added.front().insert(0, head);
  const bool keeps_last = to.second == 0 && added.back().empty();
  added.back() += tail;
  const bool keeps_first = from.second == lines[from.first].size() && added.front() == head;

  Splice splice{from.first, to.first - from.first + 1, added.size()};
  const auto first = lines.begin() + splice.first;
  if (splice.removed == splice.added) {
    std::ranges::move(added, first);
  } else {
    lines.insert(lines.erase(first, first + splice.removed), std::move_iterator(added.begin()),
                 std::move_iterator(added.end()));
  }

  // Whole lines that come or go leave the line at the edge of the range as it was.
  if (!keeps_last && !keeps_first) return splice;
  return {splice.first + (keeps_last ? 0 : 1), splice.removed - 1, splice.added - 1};
}

}  // namespace culprit::protocol
