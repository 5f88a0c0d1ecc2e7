// Culprit away from its build folder: installed and then moved, and unpacked from the .deb.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/scratch.h"

namespace culprit::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Installed : public testing::Test, public Scratch {
 protected:
  Installed()
      : Scratch({{"Makefile", "test: clamp_test\n\t./clamp_test\nclamp_test: clamp.o\n"},
                 {"clamp.c", R"(
int clamp(int x, int low, int high) {
  if (x < low) return low;
  if (x > high) return low;  // FAULT
  return x;
})"},
                 {"clamp_test.c", R"(
#include <assert.h>
int clamp(int, int, int);
void test_below(void) { assert(clamp(-1, 0, 9) == 0); }
void test_within(void) { assert(clamp(4, 0, 9) == 4); }
void test_above(void) { assert(clamp(12, 0, 9) == 9); }
int main(void) { test_below(); test_within(); test_above(); })"}}) {}

  /// Returns what the script prints. $BUILD is Culprit's build folder.
  std::string succeed(const std::string& script) const {
    const Output output =
        sh(fmt::format("set -e; BUILD='{}'; {}", installation_root().string(), script));
    EXPECT_EQ(output.status, 0) << script << "\n" << output.out << output.err;
    return output.out;
  }

  void expect_diagnosis_by(const std::string& program) const {
    const Output output = sh(program + " run --budget 60 --format json");
    ASSERT_EQ(output.status, 1) << output.err;
    const nlohmann::json best = nlohmann::json::parse(output.out)["suspects"][0];
    EXPECT_EQ(best["line"], line_of("clamp.c", "FAULT"));
    ASSERT_FALSE(best["fixes"].empty()) << output.out;
    EXPECT_EQ(best["fixes"][0]["verified"], true);
    EXPECT_THAT(sh(program + " doctor").out, Not(HasSubstr(installation_root().string())));
  }

  fs::path beside(const std::string& name) const { return root().parent_path() / name; }
};

std::set<fs::path> files_below(const fs::path& folder) {
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    files.insert(entry.path().lexically_relative(folder));
  }
  return files;
}

TEST_F(Installed, WorksThroughALinkAndAfterAMove) {
  succeed(R"(cmake --install "$BUILD" --prefix ../first; ln -s first/bin/culprit ../link)");
  EXPECT_EQ(files_below(beside("first/lib/culprit")),
            files_below(installation_root() / "lib/culprit"));
  expect_diagnosis_by("../link");

  fs::rename(beside("first"), beside("moved to here"));
  replace("clamp.c", "int clamp", "\nint clamp");
  expect_diagnosis_by("'../moved to here/bin/culprit'");
}

TEST_F(Installed, FromTheDebianPackage) {
  if (sh("command -v apt-get").status != 0) GTEST_SKIP() << "This is no Debian system.";
  succeed(R"(umask 077; cpack --config "$BUILD/CPackConfig.cmake" -B ..)");
  const std::string control = succeed("dpkg-deb --field ../culprit_*.deb");
  EXPECT_THAT(control, HasSubstr("Version: " CULPRIT_VERSION));
  for (const std::string package : {"clang-22", "bubblewrap", "libsqlite3-0", "libfmt", "libc6"}) {
    EXPECT_THAT(control, ContainsRegex("Depends: [^\n]*" + package));
  }

  const std::string contents = succeed("dpkg-deb --contents ../culprit_*.deb");
  for (const char* file : {"man/man1/culprit.1.gz", "bash-completion/completions/culprit",
                           "zsh/vendor-completions/_culprit", "vendor_completions.d/culprit.fish",
                           "doc/culprit/copyright", "doc/culprit/examples/ring/CMakeLists.txt"}) {
    EXPECT_THAT(contents, HasSubstr(file));
  }
  EXPECT_THAT(contents, Not(ContainsRegex("(^|\n)[-d]......(-|.w)")))
      << "Other users must be able to read all of it, and to change none.";

  succeed("dpkg-deb --extract ../culprit_*.deb ../unpacked");
  expect_diagnosis_by("../unpacked/usr/bin/culprit");
}

TEST(Version, IsTheSameEverywhere) {
  EXPECT_EQ(Scratch().sh("culprit --version").out, "culprit " CULPRIT_VERSION "\n");
  const std::string extension = read_file(repository_root() / "vscode-extension/package.json");
  EXPECT_EQ(nlohmann::json::parse(extension)["version"], CULPRIT_VERSION);
  EXPECT_THAT(read_file(repository_root() / "CHANGELOG.md"), HasSubstr("\n## " CULPRIT_VERSION));
}

}  // namespace
}  // namespace culprit::test
