// Splits C and C++ text into tokens, without a compiler.
#pragma once

#include <string_view>
#include <vector>

namespace culprit {

/// Views into the text, without comments. Raw strings and directives get no special care, so use
/// this only where a rare mistake does no harm.
std::vector<std::string_view> tokens_of(std::string_view rest);

}  // namespace culprit
