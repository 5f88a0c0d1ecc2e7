// culprit-cc and culprit-c++, as users call them in their own tree.
#include "analysis/instrument/wrapper/invocation.h"
#include "tests/building/fixture.h"

namespace culprit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Prints "probes" if clamp.o calls into the runtime.
const std::string show_probes = "nm -u clamp.o | grep -q __culprit_ && echo probes";

TEST(Wrapper, KeepsDefinesAndDropsWhatHidesLines) {
  const Invocation invocation =
      parse_invocation({"-O2", "-DNDEBUG", "-D", "-O3", "-g0", "-flto=auto", "-Werror=all",
                        "-Wl,-s,-rpath,x", "--coverage", "a.c"},
                       "/");
  EXPECT_THAT(invocation.arguments, ElementsAre("-DNDEBUG", "-D", "-O3", "-Wl,-rpath,x", "a.c"));
  EXPECT_THAT(invocation.outputs, ElementsAre("a.out"));
}

TEST(Wrapper, AFeatureCheckGetsATrueAnswer) {
  const Scratch scratch(Files{{"conftest.c", "int main(void) { return missing(); }"}});
  EXPECT_EQ(scratch.sh("culprit-cc -c conftest.c").status, 0);
  EXPECT_EQ(scratch.sh("culprit-cc -c -Werror=implicit-function-declaration conftest.c").status, 1);
  EXPECT_EQ(scratch.sh("culprit-cc -c -mno-such-machine conftest.c").status, 1);
}

TEST(Wrapper, ReadsResponseFilesAndStandardInput) {
  const Scratch scratch(Files{{"outer", "@inner -O3"}, {"inner", R"("-DSTATUS=3 + 4" -o 'a b' )"}});
  const Output output = scratch.sh(R"(
    for i in $(seq 9000); do echo "-DPADDING_$i=\\\"x\\\""; done >> inner
    echo 'int main() { return STATUS; }' | culprit-c++ @outer -fno-such-tuning -x c++ - && './a b')");
  EXPECT_EQ(output.status, 7) << output.err;
}

TEST(Wrapper, FindsTheRootFromAnotherFolderOrTheEnvironment) {
  const Scratch scratch(with_clamp({{"culprit.toml", ""}, {"../elsewhere/keep", ""}}));
  const std::string compile = "culprit-cc -c ../project/clamp.c; " + show_probes;
  EXPECT_EQ(scratch.sh("cd ../elsewhere; " + compile).out, "probes\n");
  EXPECT_EQ(scratch.sh("cd ../elsewhere; CULPRIT_ROOT=. " + compile).out, "");
}

TEST(Wrapper, BuildsATreeOfTheUsersForRecord) {
  const Scratch scratch(with_clamp({{"CMakeLists.txt", cmake_start + cmake_unit + cmake_tests}}));
  scratch.sh(R"(CC=culprit-cc cmake -B traced && cmake --build traced
                culprit record --name below -- traced/unit -1 0
                culprit record --name within -- traced/unit 4 4
                culprit record --name above -- traced/unit 12 9)");
  expect_fault_found(scratch, "clamp.c", "culprit report");
}

TEST(Wrapper, NeitherCcacheNorMakeKeepsAnObjectOfOldRoles) {
  const Scratch scratch(with_clamp({{"culprit.toml", "roles.vendored = ['clamp.c']"}}));
  const std::string compile =
      "CCACHE_DIR=$PWD/../ccache ccache culprit-cc -MMD -c clamp.c; " + show_probes;
  EXPECT_EQ(scratch.sh(compile).out, "");
  scratch.write("culprit.toml", "");
  EXPECT_EQ(scratch.sh(compile).out, "probes\n");
  EXPECT_THAT(scratch.read("clamp.d"),
              testing::AllOf(HasSubstr("culprit.toml"), HasSubstr("libculprit_plugin")));
}

}  // namespace
}  // namespace culprit::test
