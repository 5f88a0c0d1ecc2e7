// Steps of walking through source text or output.
#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>
#include <vector>

namespace culprit {

/// Takes the first line off the front, and returns it without its line feed.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// The offset at which each line begins.
inline std::vector<std::size_t> line_starts(std::string_view text) {
  std::vector<std::size_t> starts = {0};
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos;)
    starts.push_back(++at);
  return starts;
}

/// Whether a byte can be part of a name in C or C++.
inline bool is_identifier_character(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
}

}  // namespace culprit
