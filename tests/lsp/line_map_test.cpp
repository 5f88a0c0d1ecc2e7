// Following lines through edits.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "server/lsp/line_map.h"

namespace culprit::lsp {
namespace {

/// Each letter is a line.
protocol::Lines lines_of(const std::string& letters) {
  protocol::Lines lines;
  for (const char letter : letters) lines.emplace_back(1, letter);
  lines.emplace_back();
  return lines;
}

LineMap map_between(const std::string& tested, const std::string& current) {
  std::string text;
  for (const char letter : tested) text += {letter, '\n'};
  return {std::make_shared<TestedText>(text), lines_of(current)};
}

/// For each tested line its place as a digit, or a dash.
std::string places(const LineMap& map) {
  std::string digits;
  for (std::size_t line = 0; line + 1 < map.tested().lines.size(); ++line) {
    digits += map.find(line) ? '0' + *map.find(line) : '-';
  }
  return digits;
}

TEST(LineMap, FindsLinesAfterUnseenEdits) {
  EXPECT_EQ(places(map_between("axxb", "axxb")), "0123");
  EXPECT_EQ(places(map_between("axxb", "naxxbm")), "1234");
  EXPECT_EQ(places(map_between("abc", "aBc")), "0-2");
  EXPECT_EQ(places(map_between("fx}gx}", "Fx}gx}h")), "-12345");
  EXPECT_EQ(places(map_between("abcd", "bcda")), "-012");
  EXPECT_EQ(places(map_between("ab", "")), "--");
}

TEST(LineMap, DropsALineRatherThanTakeItsTwin) {
  EXPECT_EQ(places(map_between("axb", "axxb")), "0-3");
  EXPECT_EQ(places(map_between("axxb", "axb")), "0--2");
  // Function g is deleted and f is edited: the x that remains is not g's.
  EXPECT_EQ(places(map_between("fax}gbx}", "fAx}")), "0-------");
}

TEST(LineMap, TellsTwinsApartWhenItSeesTheEdit) {
  LineMap map = map_between("axxb", "axxb");
  map.follow({.first = 1, .removed = 1}, lines_of("axb"));
  EXPECT_EQ(places(map), "0-12");
  map.follow({.first = 1, .added = 1}, lines_of("axxb"));
  EXPECT_EQ(places(map), "0123");
}

TEST(LineMap, UntouchedLinesKeepTheirMarksAndNoMarkLandsOnOtherText) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  const auto letters = [&](std::size_t count) {
    std::string text(count, ' ');
    for (char& letter : text) letter = 'a' + random() % 6;
    return text;
  };
  for (int round = 0; round < 300; ++round) {
    const std::string tested = letters(20);
    std::string current = tested;
    std::vector<int> origins(tested.size());
    std::ranges::generate(origins, [line = 0]() mutable { return line++; });
    LineMap map = map_between(tested, current);
    for (int edits = 0; edits < 6; ++edits) {
      const std::size_t first = random() % (current.size() + 1);
      const protocol::Splice edit = {first, std::min(random() % 3, current.size() - first),
                                     random() % 3};
      current.replace(first, edit.removed, letters(edit.added));
      origins.insert(origins.erase(origins.begin() + first, origins.begin() + first + edit.removed),
                     edit.added, -1);
      map.follow(edit, lines_of(current));
      for (std::size_t line = 0; line < origins.size(); ++line) {
        ASSERT_TRUE(origins[line] < 0 || map.find(origins[line]) == line);
      }
      for (std::size_t line = 0; line < tested.size(); ++line) {
        ASSERT_TRUE(!map.find(line) || current.at(*map.find(line)) == tested[line]);
      }
    }
  }
}

TEST(LineMap, AnEditOfAnAccentIsAnEdit) {
  EXPECT_FALSE(LineMap(std::make_shared<TestedText>("s = \"é\";"), {"s = \"è\";"}).find(0));
}

}  // namespace
}  // namespace culprit::lsp
