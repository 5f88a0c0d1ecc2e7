#include "analysis/support/tokens.h"

#include <algorithm>
#include <cctype>

#include "analysis/support/scanning.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

std::size_t token_length(std::string_view rest) {
  std::size_t length = 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (length < rest.size() && rest[length] != rest[0]) length += rest[length] == '\\' ? 2 : 1;
    return std::min(length + 1, rest.size());
  }
  if (is_identifier_character(rest[0])) {
    const bool is_number = std::isdigit(static_cast<unsigned char>(rest[0])) != 0;
    const auto continues_number = [&] {
      const bool is_exponent = has_any("eEpP", {rest.substr(length - 1, 1)});
      return has_any(is_exponent ? ".'+-" : ".'", {rest.substr(length, 1)});
    };
    while (length < rest.size() &&
           (is_identifier_character(rest[length]) || (is_number && continues_number()))) {
      ++length;
    }
    return length;
  }
  if (starts_with_any(rest, {"<<=", ">>=", "<=>", "->*", "..."})) return 3;
  const bool is_pair =
      starts_with_any(rest, {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--",
                             "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "->", "::"});
  return is_pair ? 2 : 1;
}

}  // namespace

std::vector<std::string_view> tokens_of(std::string_view rest) {
  std::vector<std::string_view> tokens;
  const auto skip_past = [&](std::string_view end) {
    rest.remove_prefix(std::min(rest.find(end, 2), rest.size() - end.size()) + end.size());
  };
  while (!(rest = trim(rest)).empty()) {
    if (rest.starts_with("//")) {
      skip_past("\n");
    } else if (rest.starts_with("/*")) {
      skip_past("*/");
    } else {
      rest.remove_prefix(tokens.emplace_back(rest.substr(0, token_length(rest))).size());
    }
  }
  return tokens;
}

}  // namespace culprit
