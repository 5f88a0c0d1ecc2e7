// The manual page as groff sets it, and the completions as each shell offers them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "analysis/support/words.h"
#include "tests/support/scratch.h"

namespace culprit::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::UnorderedElementsAre;
using Words = std::vector<std::string>;

/// What the parser's own help lists: the subcommands, or the long options of one.
Words listed_by_help(const Scratch& folder, const std::string& command) {
  const char* pick = command.empty() ? R"(sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\) .*/\1/p')"
                                     : R"(grep -oE '^  (-.,)?--[a-z-]+' | grep -o -e '--.*')";
  const Words words = split(folder.sh("culprit " + command + " --help | " + pick).out, "\n");
  EXPECT_THAT(words, Contains(command.empty() ? "run" : "--help"));
  return words;
}

TEST(ManualPage, HasEveryCommandAndOptionAndNoMistake) {
  const Scratch folder;
  const Output page = folder.sh("culprit generate man | groff -man -ww -Tutf8 -P-cbou");
  EXPECT_EQ(page.err, "");
  for (const std::string& command : listed_by_help(folder, "")) {
    const std::size_t section = page.out.find("\n   " + command + "\n");
    ASSERT_NE(section, std::string::npos) << command;
    const std::string text =
        page.out.substr(section, page.out.find("Examples:", section) - section);
    for (const std::string& option : listed_by_help(folder, command)) {
      if (option != "--help") EXPECT_THAT(text, HasSubstr(option));
    }
  }
}

/// Each prints, one to a line, what its shell offers after the text in $TYPED.
constexpr const char* bash_driver = R"sh(
source <(culprit generate bash)
read -ra COMP_WORDS <<<"${TYPED/=/ = }."
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
COMP_WORDS[COMP_CWORD]=${COMP_WORDS[COMP_CWORD]%.}
$(complete -p culprit | cut -d ' ' -f 5)
printf '%s\n' "${COMPREPLY[@]}"
)sh";

constexpr const char* fish_driver = R"sh(
culprit generate fish | source
complete --do-complete $TYPED | cut -f 1 | sed 's/.*=//; s|/$||'
)sh";

/// Zsh completes only in its line editor, so this types into one.
constexpr const char* zsh_driver = R"sh(
culprit generate zsh --output ../functions/_culprit
cat >../.zshrc <<'END'
fpath=(../functions $fpath)
autoload -U compinit && compinit -u
compadd() {
  local -a found
  [[ " $* " == *' -'[ADO]' '* ]] || builtin compadd -O found "$@"
  print -l -- $found >>../offered
  builtin compadd "$@"
}
offer() { zle complete-word; exit }
zle -N offer
bindkey '^I' offer
print ready
END
: >../offered
zmodload zsh/zpty
zpty shell ZDOTDIR=.. zsh -d -i
zpty -r shell line '*ready*'
zpty -wn shell "$TYPED"$'\t'
zpty -r shell >/dev/null
cat ../offered
)sh";

struct Shell {
  const char* name;
  const char* driver;
};

void PrintTo(const Shell& shell, std::ostream* out) { *out << shell.name; }

class Completions : public testing::TestWithParam<Shell> {
 protected:
  std::set<std::string> after(const std::string& typed) const {
    folder_.write("../driver", GetParam().driver);
    const Output output = folder_.sh(fmt::format(
        "env -u XDG_CONFIG_HOME -u XDG_DATA_HOME HOME=\"$PWD/..\" TYPED='{}' {} ../driver", typed,
        GetParam().name));
    EXPECT_EQ(output.err, "");
    const Words words = split(output.out, "\n");
    return {words.begin(), words.end()};
  }

  Scratch folder_{{{"source/ring.cpp", ""}, {"shard.culprit", ""}}};
};

TEST_P(Completions, OfferEveryCommandAndOption) {
  const Words commands = listed_by_help(folder_, "");
  EXPECT_THAT(after("culprit "), testing::UnorderedElementsAreArray(commands));
  for (const std::string& command : commands) {
    EXPECT_THAT(after("culprit " + command + " --"),
                IsSupersetOf(listed_by_help(folder_, command)));
  }
  EXPECT_THAT(after("culprit report --"), Not(Contains("--budget")));
}

TEST_P(Completions, OfferValuesOfTheRightKind) {
  EXPECT_THAT(after("culprit run --method o"), UnorderedElementsAre("ochiai", "op2"));
  EXPECT_THAT(after("culprit run --method=o"), UnorderedElementsAre("ochiai", "op2"));
  EXPECT_THAT(after("culprit generate f"), UnorderedElementsAre("fish"));
  EXPECT_THAT(after("culprit run s"), UnorderedElementsAre("source"));
  EXPECT_THAT(after("culprit import s"), UnorderedElementsAre("source", "shard.culprit"));
  EXPECT_THAT(after("culprit run --top "), Not(Contains("shard.culprit")));
}

INSTANTIATE_TEST_SUITE_P(In, Completions,
                         testing::Values(Shell{"bash", bash_driver}, Shell{"zsh", zsh_driver},
                                         Shell{"fish", fish_driver}));

}  // namespace
}  // namespace culprit::test
