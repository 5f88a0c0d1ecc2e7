#include "analysis/pipeline/dismissals.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "analysis/support/hash.h"
#include "analysis/support/text.h"

namespace culprit {
namespace {

struct Line {
  std::uint32_t number = 0;
  std::string_view text;
};

/// The lines that are not blank, without their indentation.
std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  std::uint32_t number = 0;
  for (const auto part : std::views::split(text, '\n')) {
    const Line line{++number, trimmed({part.begin(), part.end()})};
    if (!line.text.empty()) lines.push_back(line);
  }
  return lines;
}

std::vector<std::size_t> copies_of(std::string_view text, const std::vector<Line>& lines) {
  std::vector<std::size_t> copies;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].text == text) copies.push_back(i);
  }
  return copies;
}

std::uint64_t neighbours_of(std::size_t index, const std::vector<Line>& lines) {
  const auto text = [&](std::size_t i) { return i < lines.size() ? lines[i].text : ""; };
  return content_hash(text(index - 1), content_hash(text(index + 1)));
}

}  // namespace

std::optional<Dismissal> describe_line(const SourceLine& line, std::string_view text) {
  const std::vector<Line> lines = lines_of(text);
  const auto found = std::ranges::find(lines, line.line, &Line::number);
  if (found == lines.end()) return std::nullopt;
  const std::size_t index = found - lines.begin();
  const std::vector<std::size_t> copies = copies_of(found->text, lines);
  return Dismissal{line.file, std::string(found->text),
                   static_cast<std::uint32_t>(std::ranges::find(copies, index) - copies.begin()),
                   static_cast<std::uint32_t>(copies.size()), neighbours_of(index, lines)};
}

std::optional<std::uint32_t> locate_line(const Dismissal& dismissal, std::string_view text) {
  const std::vector<Line> lines = lines_of(text);
  std::vector<std::size_t> copies = copies_of(dismissal.text, lines);
  if (copies.size() == dismissal.copies && dismissal.ordinal < copies.size()) {
    return lines[copies[dismissal.ordinal]].number;
  }
  std::erase_if(copies,
                [&](std::size_t i) { return neighbours_of(i, lines) != dismissal.neighbours; });
  if (copies.size() == 1) return lines[copies.front()].number;
  return std::nullopt;
}

}  // namespace culprit
