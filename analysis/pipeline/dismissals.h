// Finds a dismissed line again in a file that has been edited.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "analysis/store/store.h"

namespace culprit {

/// Absent if the text has no such line.
std::optional<Dismissal> describe_line(const SourceLine& line, std::string_view text);

/// Absent if the line has been changed or removed, or can no longer be told from its copies.
std::optional<std::uint32_t> locate_line(const Dismissal& dismissal, std::string_view text);

}  // namespace culprit
