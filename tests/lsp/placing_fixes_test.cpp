// An editor that makes a fix's edit gets what `culprit fix` would have written.
#include <gmock/gmock.h>

#include <random>

#include "analysis/support/byte_order_mark.h"
#include "analysis/support/hash.h"
#include "analysis/support/words.h"
#include "server/lsp/documents.h"

namespace culprit::lsp {
namespace {

using protocol::Encoding;

const fs::path folder = "/no/such/folder";

Diagnosis with_fix(const std::string& text, const std::vector<Edit>& edits) {
  return {
      .suspects = {{.fixes = {{.file = "a.c", .file_hash = content_hash(text), .edits = edits}}}}};
}

/// As an editor sends a file. The tests' only Latin-1 is an é.
std::string decoded(const std::string& saved) {
  return replace_all(without_byte_order_mark(saved), "\xe9", "é");
}

TEST(PlacingFixes, TheEditIsRightHoweverTheFileWasSaved) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 2000; ++round) {
    const std::string end = round % 2 == 0 ? "\n" : "\r\n";
    const bool is_latin1 = round % 3 == 0;
    const Encoding encoding = round % 5 < 2 ? Encoding::utf8 : Encoding::utf16;
    const std::vector<std::string> tokens = {"x", ">", "\t", end, is_latin1 ? "'\xe9'" : "'é😀'"};
    std::string text(!is_latin1 && random() % 2 == 0 ? byte_order_mark : "");
    std::vector<Edit> edits;
    for (int count = 1 + random() % 12; count > 0; --count) {
      const std::string& token = tokens[random() % tokens.size()];
      const auto offset = static_cast<std::uint32_t>(text.size());
      text += token;
      const auto size = static_cast<std::uint32_t>(token.size());
      if (random() % 4 == 0)
        edits.push_back({offset, size, tokens[random() % 4]});
      else if (random() % 8 == 0)
        edits.push_back({offset + size, 0, "y" + end});
    }

    const Snapshot snapshot(with_fix(text, edits), {{"a.c", text}}, folder);
    const TestedFile& file = *snapshot.file_named("a.c");
    Documents documents(encoding);
    documents.open({file.uri, 7, decoded(text)});
    ASSERT_TRUE(documents.is_as_tested(file)) << round;
    const protocol::WorkspaceEdit edit = documents.workspace_edit(file, file.fixes.begin()->second);
    ASSERT_EQ(edit.version, 7);
    protocol::Lines lines = protocol::split_lines(decoded(text));
    for (auto one = edit.edits.rbegin(); one != edit.edits.rend(); ++one) {
      apply_change(lines, {one->range, one->new_text}, encoding);
    }
    ASSERT_EQ(lines, protocol::split_lines(decoded(with_edits(text, edits)))) << round;
  }
}

TEST(PlacingFixes, AnyEditOfTheFileMakesItAnother) {
  const TestedText tested("a\n\"é\"\n");
  EXPECT_TRUE(tested.equals({"a", "\"é\"", ""}));
  EXPECT_FALSE(tested.equals({"a ", "\"é\"", ""}));
  EXPECT_FALSE(tested.equals({"a", "\"è\"", ""}));
  EXPECT_FALSE(tested.equals({"a", "\"é\"", "", ""}));
  EXPECT_FALSE(tested.equals({"a", ""}));
}

TEST(PlacingFixes, NoneIsOfferedForAnotherTextOrInAnUnknownEncoding) {
  const auto offered = [](const std::string& text, const Diagnosis& diagnosis) {
    return Snapshot(diagnosis, {{"a.c", text}}, folder).file_named("a.c")->fixes.size();
  };
  EXPECT_EQ(offered("'\xe9'", with_fix("'\xe9'", {{0, 0, "x"}})), 1U);
  EXPECT_EQ(offered("'\xe9'", with_fix("'\xe9'", {{0, 0, "'\xe9'"}})), 0U);
  EXPECT_EQ(offered("b", with_fix("a", {{0, 1, "x"}})), 0U);
}

}  // namespace
}  // namespace culprit::lsp
