// culprit.toml: its mistakes, and the tests that it lists.
#include "analysis/runner/config/config.h"

#include "analysis/runner/build/shell_line.h"
#include "tests/building/fixture.h"

namespace culprit::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string mistake_in(const std::string& toml) {
  return build_error(Scratch(Files{{"culprit.toml", toml}}));
}

TEST(Config, WorksWithCrlfAndAByteOrderMark) {
  const Scratch scratch(with_clamp(
      {{"culprit.toml",
        "\xEF\xBB\xBF"
        "build = \"\"\"\r\n$CC -c clamp.c\r\n$CC -o unit clamp.o test_clamp.c\r\n"
        "\"\"\"\r\n[[test]]\r\nname = \"within\"\r\ncommand = '''\r\n./unit 4 4\r\n'''\r\n"}}));
  EXPECT_EQ(build(scratch).status_of("within"), 0);
}

TEST(Config, AMistakeGetsItsLineAndTheNearestKey) {
  EXPECT_THAT(mistake_in("\r\n# note\r\nbiuld = 'make'"),
              AllOf(HasSubstr("culprit.toml:3: unknown key 'biuld'"), HasSubstr("mean 'build'?")));
  EXPECT_THAT(mistake_in("[[test]]\ncomand = 'x'"),
              AllOf(HasSubstr(":2:"), HasSubstr("mean 'command'?")));
  EXPECT_THAT(mistake_in("[[tests]]\ncommand = 'x'"), HasSubstr("mean 'test'?"));
  EXPECT_THAT(mistake_in("build_sytem = 'make'"), HasSubstr("mean 'build_system'?"));
  EXPECT_THAT(mistake_in("[roles]\nvendor = ['x']"), HasSubstr("mean 'vendored'?"));
  EXPECT_THAT(mistake_in("[[test]]\ncommand = 'x'\nbuild = 'make'"), HasSubstr("Move it above"));
  EXPECT_THAT(mistake_in("[test]\ncommand = 'x'"), HasSubstr("two brackets"));
  EXPECT_THAT(mistake_in("\n[[test]]\nname = 'x'"), HasSubstr(":2: this [[test]] has no command"));
  EXPECT_THAT(mistake_in("timeout = '5'"), HasSubstr(":1: 'timeout' must be a positive number"));
  EXPECT_THAT(mistake_in("build_root = '../x'"), HasSubstr("within the project"));
  EXPECT_THAT(mistake_in("[harness]\nsplit = 'sideways'"), HasSubstr("culprit.toml:2: "));
  EXPECT_THAT(mistake_in("\nbuild = make"), HasSubstr("culprit.toml:2: "));
}

TEST(Config, SettingsReachTheTests) {
  const Scratch scratch(Files{{"data/keep", ""}, {"big/blob", ""}, {"culprit.toml", R"toml(
    timeout = 7
    set_aside = "Old.*"
    exclude = ["big"]
    environment = { A = "all", B = "all" }
    [harness]
    split = "none"
    [[test]]
    command = 'echo $A $B; ls . ..; test -x "$CC" -a -x "$CXX"'
    directory = "data"
    environment = { B = 2 }
    [[test]]
    name = "other"
    command = "true"
    timeout = 0.5
    status = 3
    split = "process"
  )toml"}});
  const Build built = build(scratch).build;
  ASSERT_EQ(built.tests.size(), 2U);
  const ProcessResult result = run_process(built.tests[0].command);
  EXPECT_TRUE(result.succeeded());
  EXPECT_EQ(result.output, "all 2\n.:\nkeep\n\n..:\nculprit.toml\ndata\n");
  EXPECT_THAT(built.set_aside, ElementsAre("Old.*"));
  EXPECT_EQ(built.tests[0].timeout_seconds, 7);
  EXPECT_EQ(built.tests[0].harness.split, Split::none);
  EXPECT_EQ(built.tests[1].harness.expected_status, 3);
  EXPECT_EQ(built.tests[1].timeout_seconds, 0.5);
  EXPECT_EQ(built.tests[1].harness.split, Split::process);
}

TEST(Config, ACommandThatOnlyQuotesNeedsNoShell) {
  EXPECT_THAT(shell_command(R"(/bin/echo '$a;[' "b*" 'it'\''s' '')", "/").arguments,
              ElementsAre("/bin/echo", "$a;[", "b*", "it's", ""));
  for (const char* line :
       {"/bin/echo \"$a\"", "/bin/echo *", "/bin/echo 'open", "/bin/echo a > b"}) {
    EXPECT_THAT(shell_command(line, "/").arguments, ElementsAre("sh", "-c", line));
  }
}

TEST(Config, EachInputFileIsATest) {
  const std::string odd = "cases/it's $a b";
  const Scratch scratch(
      Files{{odd + ".in", "one"}, {odd + ".out", "expected"}, {"culprit.toml", R"toml(
    [[test]]
    name = "argument"
    inputs = "cases/*"
    command = """cat {input} "{input}" '{dir}/{stem}.in'"""
    expected = "{dir}/{stem}.out"
    [[test]]
    inputs = "cases/*.in"
    command = "cat"
  )toml"}});
  const Built built = build(scratch);
  ASSERT_THAT(built.names(), ElementsAre("argument:" + odd + ".in", odd + ".in"));
  EXPECT_EQ(run_process(built.build.tests[0].command).output, "oneoneone");
  EXPECT_EQ(read_file(built.build.tests[0].expected_output.value()), "expected");
  EXPECT_EQ(run_process(built.build.tests[1].command).output, "one");

  fs::remove(scratch.root() / (odd + ".out"));
  EXPECT_THAT(build_error(scratch), HasSubstr("culprit.toml:2: this test needs " + odd + ".out"));
}

}  // namespace
}  // namespace culprit::test
