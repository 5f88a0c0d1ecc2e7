// Splitting and searching plain text.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace culprit {

using WordList = std::initializer_list<std::string_view>;

/// The parts between any of the separator characters, without the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// The words of a name in lower case: "RingTest_2" gives "ring" and "test".
std::vector<std::string> words_of(std::string_view name);

/// Changes ASCII letters only.
std::string lower(std::string_view text);

std::string_view trim(std::string_view text, std::string_view characters = " \t\r\n");

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

bool is_any(std::string_view word, WordList words);
bool has_any(std::string_view text, WordList parts);
bool starts_with_any(std::string_view text, WordList starts);
bool ends_with_any(std::string_view text, WordList ends);

}  // namespace culprit
