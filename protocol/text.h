// A document as lines, with LSP's way of counting columns and applying edits.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/types.h"

namespace culprit::protocol {

/// Without their ends: LF, CRLF or CR. There is always at least one.
using Lines = std::vector<std::string>;

Lines split_lines(std::string_view text);

bool is_utf8(std::string_view text);

/// A byte that is not UTF-8 counts as one character.
std::uint32_t to_character(std::string_view line, std::size_t byte, Encoding encoding);
/// Of the byte at that offset in a whole text.
Position to_position(std::string_view text, std::size_t offset, Encoding encoding);
/// A column past the end means the end.
std::size_t to_byte(std::string_view line, std::uint32_t character, Encoding encoding);

/// `removed` lines, from `first` on, gave way to `added` lines. The others kept their text.
struct Splice {
  std::size_t first = 0;
  std::size_t removed = 0;
  std::size_t added = 0;

  bool operator==(const Splice&) const = default;
};

Splice apply_change(Lines& lines, const ContentChange& change, Encoding encoding);

}  // namespace culprit::protocol
