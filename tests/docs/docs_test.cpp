// Holds the manual to the product. Each page is tried in a fresh copy of examples/ring.
//
// A block marked `sh` is run if it calls culprit. In one marked `console`, the lines after "$ " are
// run, and the others must be in the output. There "..." and percentages match anything.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <regex>

#include "analysis/support/scanning.h"
#include "analysis/support/words.h"
#include "tests/support/scratch.h"

namespace culprit::test {
namespace {

using testing::HasSubstr;
using Strings = std::vector<std::string>;

struct Block {
  std::string language;
  std::string text;
};

struct Page {
  explicit Page(const fs::path& path) {
    const std::string whole = read_file(path);
    bool in_block = false;
    for (std::string_view rest = whole; !rest.empty();) {
      const std::string line(take_line(rest));
      if (!line.starts_with("```")) {
        (in_block ? blocks.back().text : prose) += line + "\n";
      } else if (!std::exchange(in_block, !in_block)) {
        blocks.push_back({line.substr(3), ""});
      }
    }
  }

  std::string prose;
  std::vector<Block> blocks;
};

/// The first group of each match.
Strings all_in(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

/// Reports are wrapped to the terminal, and percentages change with the model.
std::string comparable(const std::string& text) {
  const std::string words = fmt::to_string(fmt::join(split(text, " \n"), " "));
  return std::regex_replace(words, std::regex("[<>]?[0-9]+%"), "%");
}

/// The name by which a link reaches each heading.
Strings anchors_of(const Page& page) {
  Strings anchors = all_in("\n" + page.prose, "\n#+ (.*)");
  for (std::string& anchor : anchors) {
    anchor = replace_all(std::regex_replace(lower(anchor), std::regex("[^-\\w ]"), ""), " ", "-");
  }
  return anchors;
}

Strings page_names() {
  Strings names = {"README.md", "CHANGELOG.md"};
  for (const auto& entry : fs::directory_iterator(repository_root() / "docs")) {
    if (entry.path().extension() == ".md") names.push_back("docs" / entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

class Manual : public testing::TestWithParam<std::string> {
 protected:
  /// Returns all that it prints. For culprit, only status 2 and signals are failures.
  std::string run(const std::string& script) const {
    const Output output = ring_.sh(R"(set -e; exec 2>&1; export HOME="$PWD/../home"
        culprit() { command culprit "$@" || { status=$?; [ $status != 2 ] && [ $status -lt 126 ]; }; }
        )" + script);
    EXPECT_EQ(output.status, 0) << script << "\n" << output.out;
    return output.out;
  }

  void follow_session(const std::string& text) const {
    for (const std::string& exchange : all_in(text, R"(\$ (.*\n(?:(?!\$ ).*\n)*))")) {
      std::string_view shown = exchange;
      const std::string printed = comparable(run(std::string(take_line(shown))));
      std::size_t at = 0;
      for (const std::string& part : split(replace_all(shown, "...", "\n"), "\n")) {
        at = printed.find(comparable(part), at);
        ASSERT_NE(at, std::string::npos) << "shown: " << part << "\nprinted: " << printed;
      }
    }
  }

  const fs::path path_ = repository_root() / GetParam();
  const Page page_{path_};
  const Scratch ring_;
};

TEST_P(Manual, ShowsCommandsThatWork) {
  ring_.copy_example("ring");
  for (const auto& [language, text] : page_.blocks) {
    if (language == "console") follow_session(text);
    if (language == "sh" && !all_in(text, R"((?:^|\s)(culprit) \w)").empty()) run(text);
  }
}

TEST_P(Manual, NamesOnlyWhatExists) {
  const std::string whole = read_file(path_);
  for (const std::string& call : all_in(whole, R"((?:`|\n|\$ )culprit ([a-z]+\b[^`\n|#]*))")) {
    const std::string command = split(call, " ").front();
    const std::string help = ring_.sh("culprit " + command + " --help").out;
    EXPECT_THAT(help, HasSubstr("Usage: culprit " + command));
    for (const std::string& option : all_in(call.substr(0, call.find(" -- ")), " (--[-a-z]+)")) {
      EXPECT_THAT(help, HasSubstr(option + " ")) << call;
    }
  }
  for (const std::string& file : all_in(
           whole, R"([\s`(]((?:scripts|analysis|server|benchmarks|examples|\.ci)/[-\w/.]*\w))")) {
    EXPECT_TRUE(fs::exists(repository_root() / file)) << file;
  }
  for (const std::string& link : all_in(page_.prose, R"(\]\(([^):]+)\))")) {
    const std::size_t hash = link.find('#');
    const fs::path target = hash == 0 ? path_ : path_.parent_path() / link.substr(0, hash);
    ASSERT_TRUE(fs::exists(target)) << link;
    if (hash == std::string::npos) continue;
    EXPECT_THAT(anchors_of(Page(target)), testing::Contains(link.substr(hash + 1)));
  }
}

INSTANTIATE_TEST_SUITE_P(Page, Manual, testing::ValuesIn(page_names()));

TEST(Readme, ListsEveryPage) {
  const std::string readme = read_file(repository_root() / "README.md");
  for (const std::string& name : page_names()) {
    if (name != "README.md") EXPECT_THAT(readme, HasSubstr("](" + name + ")"));
  }
}

}  // namespace
}  // namespace culprit::test
