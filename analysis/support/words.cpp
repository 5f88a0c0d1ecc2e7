#include "analysis/support/words.h"

#include <algorithm>
#include <cctype>

namespace culprit {

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::vector<std::string> words_of(std::string_view name) {
  std::string spaced;
  unsigned char previous = 0;
  for (const unsigned char c : name) {
    if (std::isupper(c) && std::islower(previous)) spaced += ' ';
    spaced += static_cast<char>(c);
    previous = c;
  }
  return split(lower(spaced), " _-./0123456789");
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return result;
}

std::string_view trim(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != text.npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

bool is_any(std::string_view word, WordList words) { return std::ranges::count(words, word) > 0; }

bool has_any(std::string_view text, WordList parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

bool starts_with_any(std::string_view text, WordList starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

bool ends_with_any(std::string_view text, WordList ends) {
  return std::ranges::any_of(ends, [&](auto end) { return text.ends_with(end); });
}

}  // namespace culprit
