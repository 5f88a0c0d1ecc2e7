// HTML in which the user's text can only be text.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace culprit::report {

struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

/// Safe between tags and in a quoted attribute.
std::string escaped(std::string_view text);

inline const std::string& escaped(const Html& html) { return html.markup; }

template <class Number>
  requires std::is_arithmetic_v<Number>
Number escaped(Number number) {
  return number;
}

/// As fmt::format, but it escapes every argument that is not Html already.
template <class... Arguments>
Html html(fmt::format_string<decltype(escaped(std::declval<const Arguments&>()))...> pattern,
          const Arguments&... arguments) {
  return {fmt::format(pattern, escaped(arguments)...)};
}

}  // namespace culprit::report
