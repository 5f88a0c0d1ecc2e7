// Text between double quotes, as C, response files and debuggers read it.
#pragma once

#include "analysis/support/words.h"

namespace culprit {

inline std::string with_escapes(std::string_view text) {
  return replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"");
}

inline std::string double_quoted(std::string_view text) { return '"' + with_escapes(text) + '"'; }

}  // namespace culprit
