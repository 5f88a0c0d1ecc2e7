// Where the lines of a file as it was tested are now.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/text.h"

namespace culprit::lsp {

inline bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

struct TestedText {
  explicit TestedText(std::string_view bytes);

  /// Apart from what editors hide: line ends, a byte order mark and the encoding.
  bool equals(const protocol::Lines& current) const;

  std::uint64_t hash;
  protocol::Lines lines;
  /// If not, each editor decodes it in its own way, and only its ASCII can be compared.
  bool is_utf8;
};

/// A line that was edited, or that cannot be told from another like it, is nowhere.
/// Lines count from 0.
class LineMap {
 public:
  LineMap(std::shared_ptr<const TestedText> tested, const protocol::Lines& current);

  /// `current` is the text after the edit. A line whose text comes back, as in an undo, is found.
  void follow(const protocol::Splice& edit, const protocol::Lines& current);

  std::optional<std::uint32_t> find(std::size_t tested_line) const;
  const TestedText& tested() const { return *tested_; }

 private:
  std::shared_ptr<const TestedText> tested_;
  std::vector<std::optional<std::uint32_t>> now_;
};

/// The place in `current` of a byte of `tested`: the same line, perhaps decoded or less its BOM.
std::size_t map_column(std::string_view tested, std::size_t byte, std::string_view current);

}  // namespace culprit::lsp
