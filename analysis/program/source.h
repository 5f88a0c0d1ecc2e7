// Places in source files.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "analysis/support/codec.h"

namespace culprit {

/// Lines and columns start at 1, and columns count the file's bytes (a byte order mark too).
/// Column 0 means that only the line is known.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  auto operator<=>(const Position&) const = default;
  CULPRIT_FIELDS(line, column)
};

/// The end is exclusive.
struct Range {
  Position begin;
  Position end;

  auto operator<=>(const Range&) const = default;
  CULPRIT_FIELDS(begin, end)
};

/// Paths are relative to the project's root; those outside it are absolute.
struct Location {
  std::string file;
  Range range;

  auto operator<=>(const Location&) const = default;
  CULPRIT_FIELDS(file, range)
};

struct SourceLine {
  std::string file;
  std::uint32_t line = 0;

  auto operator<=>(const SourceLine&) const = default;
  CULPRIT_FIELDS(file, line)
};

}  // namespace culprit
