// Small pieces of wording that all front ends share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace culprit {

/// Spells out control characters, so that a user's text cannot steer a terminal or break a line.
/// A tab becomes a space.
std::string printable(std::string_view text);

/// As printable, but keeps line breaks.
std::string printable_lines(std::string_view text);

/// "87%", and never "0%" or "100%" for what is only close to them.
std::string percent(double probability);

/// "1 test", "2 tests".
std::string counted(std::uint64_t count, std::string_view noun);

/// "a", "a and b", "a, b and c"; past `most` items, "a, b and 3 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = SIZE_MAX,
                   std::string_view conjunction = "and");

/// Line `number`, from 1; empty if there is no such line.
std::string_view line_of(std::string_view text, std::uint32_t number);

/// A line of source without a byte order mark and the blanks around it.
std::string_view trimmed(std::string_view line);

}  // namespace culprit
