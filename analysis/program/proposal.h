// What the proposer is asked, and its answer: changes, each in a form that can be switched on at
// run time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/program/change.h"

namespace culprit {

/// A stretch of a file for which other text can be chosen at run time. Slots do not nest.
struct Slot {
  enum class Kind {
    point,  ///< Between two statements; it has no text.
    statement,
    condition,
    value,
    last = value
  };

  std::uint32_t offset = 0;
  Kind kind = Kind::point;
  std::uint32_t length = 0;
  std::string type;  ///< What to cast a value to, if its variants may differ in type.
  /// A test that runs none of these lines does not come to the slot.
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;

  CULPRIT_FIELDS(offset, kind, length, type, first_line, last_line)
};

struct Variant {
  Slot slot;
  std::string text;  ///< On one line.

  CULPRIT_FIELDS(slot, text)
};

/// The Change::construct of a change that is made outside the line that it speaks for.
inline constexpr const char* definition_construct = "definition";

struct Proposal {
  Change change;
  /// Together they do what the change's edits do. With none, the edits need a build of their own.
  std::vector<Variant> variants;
  /// For a change that does something only under a new condition: the same, done always.
  std::optional<Variant> unconditional{};

  CULPRIT_FIELDS(change, variants, unconditional)
};

struct WantedLine {
  enum class Breadth { none, narrow, wide, last = wide };

  std::uint32_t line = 0;
  Breadth breadth = Breadth::none;
  std::vector<std::int64_t> results;   ///< What passing tests assigned or returned here.
  std::vector<std::int64_t> compared;  ///< What failing tests compared or switched on here.

  CULPRIT_FIELDS(line, breadth, results, compared)
};

struct WantedFile {
  std::string path;               ///< Relative to the root.
  std::vector<WantedLine> lines;  ///< All that failing tests ran, sorted.

  CULPRIT_FIELDS(path, lines)
};

/// Text that a failing test printed, and what it should have printed there.
struct Misprint {
  std::string actual;
  std::string expected;

  auto operator<=>(const Misprint&) const = default;
  CULPRIT_FIELDS(actual, expected)
};

struct ProposalRequest {
  std::string root;
  std::vector<WantedFile> files;
  std::vector<Misprint> misprints;
  std::string answer_path;  ///< Gets a vector of Proposal.

  CULPRIT_FIELDS(root, files, misprints, answer_path)
};

}  // namespace culprit
