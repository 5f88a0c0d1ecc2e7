#include "server/lsp/line_map.h"

#include <algorithm>
#include <functional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "analysis/support/byte_order_mark.h"
#include "analysis/support/hash.h"

namespace culprit::lsp {
namespace {

using Key = std::uint64_t;
using Keys = std::span<const Key>;
using Match = std::pair<const Key*, const Key*>;

Key key_of(std::string_view saved, bool is_utf8) {
  std::string line(without_byte_order_mark(saved));
  if (!is_utf8) std::erase_if(line, std::not_fn(is_ascii));
  return content_hash(line);
}

std::vector<Key> keys_of(std::span<const std::string> lines, bool is_utf8) {
  std::vector<Key> keys;
  keys.reserve(lines.size());
  for (const std::string& line : lines) keys.push_back(key_of(line, is_utf8));
  return keys;
}

/// The longest chain, in order on both sides, of lines that occur once on each.
std::vector<Match> unique_matches(Keys before, Keys after) {
  struct Occurrences {
    int before = 0;
    int after = 0;
    const Key* last_after = nullptr;
  };
  std::unordered_map<Key, Occurrences> seen;
  for (const Key key : before) ++seen[key].before;
  for (const Key& key : after) {
    ++seen[key].after;
    seen[key].last_after = &key;
  }

  struct Link {
    Match match;
    std::optional<std::size_t> previous;
  };
  std::vector<Link> links;
  std::vector<std::size_t> chain_ends;  // By the chain's length.
  for (const Key& key : before) {
    const Occurrences& line = seen[key];
    if (line.before != 1 || line.after != 1) continue;
    const auto end = std::ranges::lower_bound(chain_ends, line.last_after, {},
                                              [&](std::size_t i) { return links[i].match.second; });
    links.push_back({{&key, line.last_after},
                     end == chain_ends.begin() ? std::nullopt : std::optional(end[-1])});
    (end == chain_ends.end() ? chain_ends.emplace_back() : *end) = links.size() - 1;
  }

  std::vector<Match> chain;
  if (chain_ends.empty()) return chain;
  for (std::optional link = chain_ends.back(); link; link = links[*link].previous) {
    chain.push_back(links[*link].match);
  }
  std::ranges::reverse(chain);
  return chain;
}

/// How many lines at the start and at the end are surely the same lines on both sides.
std::pair<std::size_t, std::size_t> common_ends(Keys before, Keys after) {
  const std::size_t shorter = std::min(before.size(), after.size());
  std::size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
  std::size_t tail = 0;
  while (head + tail < shorter && before.rbegin()[tail] == after.rbegin()[tail]) ++tail;

  // A line next to the change might as well be its twin inside the change.
  std::unordered_set<Key> changed(before.begin() + head, before.end() - tail);
  changed.insert(after.begin() + head, after.end() - tail);
  while (head > 0 && changed.contains(before[head - 1])) --head;
  while (tail > 0 && changed.contains(before.rbegin()[tail - 1])) --tail;
  return {head, tail};
}

/// Patience diff (Bram Cohen), which leaves unmatched whatever it would have to guess.
std::vector<Match> match_lines(Keys all_before, Keys all_after) {
  std::vector<Match> matches;
  std::vector<std::pair<Keys, Keys>> gaps = {{all_before, all_after}};
  while (!gaps.empty()) {
    auto [before, after] = gaps.back();
    gaps.pop_back();
    const auto [head, tail] = common_ends(before, after);
    for (std::size_t i = 0; i < head; ++i) matches.emplace_back(&before[i], &after[i]);
    for (std::size_t i = 0; i < tail; ++i) {
      matches.emplace_back(&before.rbegin()[i], &after.rbegin()[i]);
    }
    before = before.subspan(head, before.size() - head - tail);
    after = after.subspan(head, after.size() - head - tail);

    const std::vector<Match> anchors = unique_matches(before, after);
    for (const Match& anchor : anchors) {
      matches.push_back(anchor);
      gaps.emplace_back(Keys(before.data(), anchor.first), Keys(after.data(), anchor.second));
      before = before.subspan(anchor.first - before.data() + 1);
      after = after.subspan(anchor.second - after.data() + 1);
    }
    if (!anchors.empty()) gaps.emplace_back(before, after);
  }
  return matches;
}

}  // namespace

TestedText::TestedText(std::string_view bytes)
    : hash(content_hash(bytes)),
      lines(protocol::split_lines(bytes)),
      is_utf8(protocol::is_utf8(bytes)) {}

bool TestedText::equals(const protocol::Lines& current) const {
  // Some editors add a last line end that the file lacks.
  const auto written = [](std::span<const std::string> all) {
    return all.first(all.size() - (all.back().empty() ? 1 : 0));
  };
  return std::ranges::equal(written(lines), written(current), [&](const auto& was, const auto& is) {
    return was == is || key_of(was, is_utf8) == key_of(is, is_utf8);
  });
}

LineMap::LineMap(std::shared_ptr<const TestedText> tested, const protocol::Lines& current)
    : tested_(std::move(tested)), now_(tested_->lines.size()) {
  follow({.added = current.size()}, current);
}

void LineMap::follow(const protocol::Splice& edit, const protocol::Lines& current) {
  // The gap around the edit, between the nearest lines whose places are known.
  std::size_t tested_begin = 0;
  std::size_t tested_end = now_.size();
  for (std::size_t line = 0; line < now_.size(); ++line) {
    std::optional<std::uint32_t>& place = now_[line];
    if (!place) continue;
    if (*place < edit.first) {
      tested_begin = line + 1;
    } else if (*place < edit.first + edit.removed) {
      place.reset();
    } else {
      *place = *place - edit.removed + edit.added;
      tested_end = std::min(tested_end, line);
    }
  }
  const std::size_t begin = tested_begin == 0 ? 0 : *now_[tested_begin - 1] + 1;
  const std::size_t end = tested_end == now_.size() ? current.size() : *now_[tested_end];
  if (tested_begin == tested_end) return;

  const std::vector<Key> before = keys_of(
      std::span(tested_->lines).subspan(tested_begin, tested_end - tested_begin), tested_->is_utf8);
  const std::vector<Key> after =
      keys_of(std::span(current).subspan(begin, end - begin), tested_->is_utf8);
  for (const auto& [was, is] : match_lines(before, after)) {
    now_[tested_begin + (was - before.data())] = begin + (is - after.data());
  }
}

std::optional<std::uint32_t> LineMap::find(std::size_t tested_line) const {
  return tested_line < now_.size() ? now_[tested_line] : std::nullopt;
}

std::size_t map_column(std::string_view tested, std::size_t byte, std::string_view current) {
  if (byte >= tested.size()) return current.size();
  if (tested == current) return byte;
  std::size_t column = 0;
  for (auto left = std::ranges::count_if(tested.substr(0, byte), is_ascii);
       left > 0 && column < current.size(); ++column) {
    if (is_ascii(current[column])) --left;
  }
  if (!is_ascii(tested[byte])) return column;
  return std::find_if(current.begin() + column, current.end(), is_ascii) - current.begin();
}

}  // namespace culprit::lsp
