// The statements and conditions of a program as text that can be edited.
#pragma once

#include <cstdint>
#include <random>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/evaluation/bench.h"

namespace culprit::evaluation {

/// A statement, without its semicolon, or a simple condition. Its views point into its file's text.
struct Site {
  std::string file;
  std::string_view source;  ///< The whole file.
  std::string_view text;
  std::vector<std::string_view> tokens;  ///< Never empty.
  const Function* function = nullptr;
  const Node* node = nullptr;     ///< Of a condition, the predicate.
  std::vector<Capture> captures;  ///< Those of all its nodes.
  bool reached = false;

  std::uint32_t line() const { return node->range.begin.line; }
  bool is_one_line() const { return node->range.end.line == line(); }
  bool is_condition() const;
  /// Its syntax tree, in preorder.
  std::span<const Syntax> syntax() const;

  /// The neighbouring tokens, if they are on the site's own lines.
  std::string_view token_before() const;
  std::string_view token_after() const;
  /// Whether it and its semicolon could be replaced by a block.
  bool is_whole_statement() const;
};

/// The sites of product code, in the order of the text. They refer to the first two arguments.
/// A site is reached if one of the named tests ran it.
std::vector<Site> find_sites(const Knowledge& knowledge, const Texts& sources,
                             const std::set<std::string>& tests);

/// From the start of one part of a text to the end of another.
inline std::string_view joined(std::string_view first, std::string_view last) {
  return {first.begin(), last.end()};
}

struct FileEdit {
  std::string file;
  Edit edit;

  auto operator<=>(const FileEdit&) const = default;
};

/// Replaces a part of the site's file.
inline FileEdit edit_of(const Site& site, std::string_view part, std::string text) {
  return {site.file,
          {static_cast<std::uint32_t>(part.data() - site.source.data()),
           static_cast<std::uint32_t>(part.size()), std::move(text)}};
}

/// The new text of the files that are edited. The edits must not overlap.
Texts edited(const Texts& sources, std::vector<FileEdit> edits);

/// Unlike the standard distributions, this makes the same choices with every library.
class Chance {
 public:
  explicit Chance(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t count) { return random_() % count; }
  auto pick(const auto& items) { return items[below(items.size())]; }
  void shuffle(auto& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace culprit::evaluation
