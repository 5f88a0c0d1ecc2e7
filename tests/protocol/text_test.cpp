// Columns, edits and URIs, and that the protocol's page keeps up with the code.
#include "protocol/text.h"

#include <gmock/gmock.h>

#include <random>

#include "protocol/uri.h"
#include "tests/support/scratch.h"

namespace culprit::protocol {
namespace {

using testing::ElementsAre;

TEST(Text, SplitsAtEveryKindOfLineEnd) {
  EXPECT_THAT(split_lines("a\r\nb\rc\n\nd"), ElementsAre("a", "b", "c", "", "d"));
  EXPECT_THAT(split_lines(""), ElementsAre(""));
}

TEST(Text, CountsColumnsInBothEncodings) {
  const std::string line = "\té😀\xE9x";
  const std::size_t x = line.find('x');
  EXPECT_EQ(to_character(line, x, Encoding::utf8), 8U);
  EXPECT_EQ(to_character(line, x, Encoding::utf16), 5U);
  EXPECT_EQ(to_byte(line, 5, Encoding::utf16), x);
  EXPECT_EQ(to_byte(line, 99, Encoding::utf16), line.size());
  EXPECT_EQ(to_byte(line, 99, Encoding::utf8), line.size());
}

TEST(Text, WholeLinesComeAndGoWithoutTouchingTheirNeighbours) {
  const auto splice = [](Range range, const std::string& text) {
    Lines lines = {"aa", "bb", "cc"};
    return apply_change(lines, {range, text}, Encoding::utf16);
  };
  EXPECT_EQ(splice({{1, 0}, {1, 0}}, "bb\n"), (Splice{1, 0, 1}));
  EXPECT_EQ(splice({{1, 2}, {1, 2}}, "\nbb"), (Splice{2, 0, 1}));
  EXPECT_EQ(splice({{1, 0}, {2, 0}}, ""), (Splice{1, 1, 0}));
  EXPECT_EQ(splice({{0, 2}, {1, 2}}, ""), (Splice{1, 1, 0}));
  EXPECT_EQ(splice({{1, 1}, {1, 1}}, "\n"), (Splice{1, 1, 2}));
  EXPECT_EQ(splice({{9, 0}, {9, 0}}, "x"), (Splice{2, 1, 1}));
}

TEST(Text, EditsAgreeWithAPlainString) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  std::string text;
  Lines lines = {""};
  const auto position = [&](std::size_t offset) {
    const Lines before = split_lines(text.substr(0, offset));
    return Position{static_cast<std::uint32_t>(before.size() - 1),
                    static_cast<std::uint32_t>(before.back().size())};
  };
  for (int round = 0; round < 3000; ++round) {
    const std::size_t from = random() % (text.size() + 1);
    const std::size_t to = std::min<std::size_t>(text.size(), from + random() % 7);
    std::string inserted(random() % 5, ' ');
    for (char& c : inserted) c = "ab\n"[random() % 3];

    Lines kept = lines;
    const Splice edit =
        apply_change(lines, {Range{position(from), position(to)}, inserted}, Encoding::utf8);
    ASSERT_EQ(lines, split_lines(text.replace(from, to - from, inserted)));
    Lines rest = lines;
    kept.erase(kept.begin() + edit.first, kept.begin() + edit.first + edit.removed);
    rest.erase(rest.begin() + edit.first, rest.begin() + edit.first + edit.added);
    ASSERT_EQ(kept, rest);
  }
}

TEST(Uri, KeepsEveryByteOfAPath) {
  EXPECT_EQ(to_uri("/a b/é#%.c"), "file:///a%20b/%C3%A9%23%25.c");
  EXPECT_EQ(to_path(to_uri("/a?\xE9\n")), "/a?\xE9\n");
  EXPECT_EQ(to_path("file://localhost/a%2bb"), "/a+b");
  EXPECT_EQ(to_path("file:/é"), "/é");
}

TEST(Uri, RefusesWhatIsNoLocalFile) {
  for (const char* uri :
       {"untitled:1", "file://host/a", "file:///%", "file:///%zz", "file:///%00"}) {
    EXPECT_EQ(to_path(uri), std::nullopt) << uri;
  }
}

TEST(Docs, NameEveryMethodAndCommandOfOurOwn) {
  const std::string page = read_file(test::repository_root() / "docs/protocol.md");
  const std::string table = read_file(test::repository_root() / "protocol/methods.h");
  int checked = 0;
  for (std::size_t at = 0; (at = table.find("\"culprit", at + 1)) != std::string::npos; ++checked) {
    const std::string name = table.substr(at + 1, table.find('"', at + 1) - at - 1);
    EXPECT_NE(page.find("`" + name + "`"), std::string::npos) << name;
  }
  EXPECT_GT(checked, 10);
}

}  // namespace
}  // namespace culprit::protocol
