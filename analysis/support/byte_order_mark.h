// The mark with which some editors start a UTF-8 file. It is no part of the first line's text.
#pragma once

#include <string_view>

namespace culprit {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

}  // namespace culprit
