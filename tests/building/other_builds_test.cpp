// Make, Autotools, Meson, and a build command of the user's.
#include "tests/building/fixture.h"

namespace culprit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string make_unit = "unit: clamp.o test_clamp.o\n\t$(CC) -o $@ $^\n";

TEST(Make, EachProgramThatTheTestTargetRunsIsATest) {
  const Scratch scratch(with_clamp(
      {{"Makefile", "export MODE = quick\nall:\ncheck:\n\t$(MAKE) -C sub run-all\n"},
       {"sub/Makefile",
        make_unit +
            ".PHONY: run-all\nrun-all: unit\n\t@echo testing\n\t./unit 12 9\n\t./unit 4 4\n"}},
      "sub/"));
  const Built built = build(scratch);
  ASSERT_THAT(built.names(), ElementsAre("sub/unit 12 9", "sub/unit 4 4"));
  EXPECT_EQ(built.status_of("sub/unit 12 9"), 1);
  EXPECT_EQ(built.test("sub/unit 4 4").command.environment, (Files{{"MODE", "quick"}}));
  EXPECT_EQ(build(scratch).names(), built.names());
}

TEST(Make, AnInvolvedRecipeRunsWholeAndNotDuringTheBuild) {
  const Scratch scratch(with_clamp({{"Makefile",
                                     "test: clamp.c test_clamp.c\n\t$(CC) -o test $^\n"
                                     "\tfor x in 4 12; do ./test $$x $$x || exit 1; done\n"}}));
  EXPECT_EQ(build(scratch).status_of("make test"), 2);
  scratch.write("clamp.c", "int broken = ;");
  EXPECT_THAT(build_error(scratch), HasSubstr("clamp.c:1:14: error: expected expression"));
}

TEST(Make, FindsTestsThatOtherTargetsRun) {
  const Scratch scratch(with_clamp(
      {{"Makefile", make_unit + "test: test_above\ntest_above: unit\n\t./unit 12 9\n"}}));
  EXPECT_EQ(build(scratch).status_of("unit 12 9"), 1);
  scratch.write("Makefile", "all:\n\t$(CC) -o tests *.c\n\t./tests 12 9\n");
  EXPECT_EQ(build(scratch).status_of("tests 12 9"), 1);
}

TEST(Make, ATestThatMakesAFileFailsAsATestAndNotAsTheBuild) {
  const Scratch scratch(with_clamp(
      {{"Makefile", make_unit + "check: above.ok\n%.ok: unit\n\t./unit 12 9\n\ttouch $@\n"}}));
  EXPECT_EQ(build(scratch).status_of("make check"), 2);
  scratch.replace("clamp.c", "lo;  /*", "hi;  /*");
  EXPECT_THAT(run_process(build(scratch).test("make check").command).output,
              HasSubstr("./unit 12 9"));
}

TEST(Make, TheStateMayBeInAFolderWithSpaces) {
  const Scratch scratch(
      with_clamp({{"Makefile", make_unit + "check: unit\n\t./unit 12 9\n\t./unit 4 4\n"}}));
  expect_fault_found(scratch, "clamp.c", "CULPRIT_STATE=\"$CULPRIT_STATE/my cache\" culprit run");
}

TEST(Make, WritesNothingOfTheEnvironmentIntoTheState) {
  const Scratch scratch(with_clamp({{"Makefile", make_unit + "check: unit\n\t./unit 12 9\n"}}));
  EXPECT_EQ(scratch.sh("TOKEN=hush-hush culprit run").status, 1);
  EXPECT_EQ(scratch.sh("grep -rl hush-hush \"$CULPRIT_STATE\"").out, "");
}

TEST(Make, ALineMayChangeFolderAndSetVariables) {
  const Scratch scratch(
      with_clamp({{"data/keep", ""},
                  {"Makefile", make_unit + "check: unit\n\tcd data && A=1 ../unit 12 9\n"}}));
  EXPECT_EQ(build(scratch).status_of("cd data && A=1 ../unit 12 9"), 1);
}

TEST(Make, RebuildsWhatTheMakefileDoesNotKnowToBeStale) {
  const Scratch scratch(
      Files{{"value.h", "#define VALUE 3"},
            {"value.c", "#include \"value.h\"\nint value(void) { return VALUE + EXTRA; }"},
            {"test_value.c", "int value(void);\nint main(void) { return value(); }"},
            {"Makefile",
             "CFLAGS = -DEXTRA=0\nunit: value.o test_value.o\n\t$(CC) -o $@ $^\ncheck: "
             "unit\n\t./unit\n"}});
  EXPECT_EQ(build(scratch).status_of("unit"), 3);
  const fs::path untouched = project_of(scratch).copy() / "test_value.o";
  const auto compiled_at = fs::last_write_time(untouched);
  scratch.replace("value.h", "3", "4");
  EXPECT_EQ(build(scratch).status_of("unit"), 4);
  EXPECT_EQ(fs::last_write_time(untouched), compiled_at);
  scratch.replace("Makefile", "EXTRA=0", "EXTRA=10");
  EXPECT_EQ(build(scratch).status_of("unit"), 14);
  EXPECT_EQ(build(scratch, {"CFLAGS=-DEXTRA=20"}).status_of("unit"), 24);
}

TEST(Make, ATargetNamedTestMayBeTheTestProgram) {
  const Scratch scratch(
      with_clamp({{"Makefile", "test: clamp.o test_clamp.o\n\t$(CC) -o $@ $^\n"}}));
  EXPECT_EQ(build(scratch).status_of("test"), 0);
}

TEST(BuildCommand, RunsOnlyAfterAChangeAndNeedNotBeRepeatable) {
  const Scratch scratch(
      with_clamp({{"culprit.toml",
                   "build = 'mkdir made && echo >> ../builds && cc -o unit *.c'\n" + toml_tests}}));
  build(scratch);
  EXPECT_EQ(build(scratch).status_of("above"), 1);
  EXPECT_EQ(read_file(project_of(scratch).state / "builds"), "\n");
  scratch.replace("clamp.c", "lo;  /*", "hi;  /*");
  EXPECT_EQ(build(scratch).status_of("above"), 0);
}

TEST(Autotools, EachOfTestsIsACommand) {
  const Scratch scratch(with_clamp({{"configure.ac", R"(AC_INIT([clamp], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_CONFIG_FILES([Makefile sub/Makefile])
AC_OUTPUT
)"},
                                    {"Makefile.am", "SUBDIRS = sub\n"},
                                    {"sub/Makefile.am", R"(check_PROGRAMS = unit
unit_SOURCES = clamp.c test_clamp.c
TESTS = unit above.sh
XFAIL_TESTS = above.sh
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = sh
AM_TESTS_ENVIRONMENT = X=12; export X;
)"},
                                    {"sub/above.sh", "./unit $X 9 || exit $X"}},
                                   "sub/"));
  const Built built = build(scratch);
  ASSERT_THAT(built.names(), ElementsAre("sub/unit", "sub/above.sh"));
  EXPECT_EQ(built.status_of("sub/unit"), 0);
  EXPECT_EQ(built.status_of("sub/above.sh"), 12);
  EXPECT_FALSE(built.test("sub/unit").will_fail);
  EXPECT_TRUE(built.test("sub/above.sh").will_fail);
  EXPECT_EQ(built.test("sub/unit").skip_status, 77);

  scratch.replace("sub/clamp.c", "lo;  /*", "hi;  /*");
  EXPECT_EQ(build(scratch).status_of("sub/above.sh"), 0);
}

TEST(Autotools, ConfiguresAsTheUserDid) {
  const Scratch scratch(with_clamp(
      {{"configure", "#!/bin/sh\nprintf '[%s]' \"$@\" > arguments; cp Makefile.in Makefile"},
       {"Makefile.in", make_unit + "check: unit\n\t./unit 4 4\n"},
       {"config.status", R"(ac_cs_config='--with-x '\''CFLAGS=-O2 -DNDEBUG'\'' CC=gcc')"}}));
  EXPECT_EQ(build(scratch, {"--typed"}).status_of("unit 4 4"), 0);
  EXPECT_EQ(read_file(project_of(scratch).copy() / "arguments"),
            "[--with-x][CFLAGS=-O2 -DNDEBUG][--typed]");
}

TEST(Meson, TakesTheOptionsOfTheUsersBuild) {
  const Scratch scratch(
      Files{{"meson_options.txt", "option('word', type: 'string')"},
            {"meson.build", "project('a')\ntest(get_option('word'), find_program('true'))"}});
  ASSERT_EQ(scratch.sh("meson setup mine '-Dword=a b'").status, 0);
  EXPECT_THAT(build(scratch).names(), ElementsAre("a b"));
}

TEST(Meson, SwitchesTestsOnAndReadsTheirSettings) {
  const Scratch scratch(with_clamp(
      {{"meson_options.txt", "option('tests', type: 'boolean', value: false)"}, {"meson.build", R"(
project('clamp', 'c', default_options: ['werror=true', 'b_lto=true'])
if get_option('tests')
  unit = executable('unit', 'clamp.c', 'test_clamp.c', build_by_default: false)
  test('within', unit, args: ['4', '4'], env: ['A=1'], timeout: 9, is_parallel: false)
  test('above', unit, args: ['12', '9'], should_fail: true, workdir: meson.current_source_dir())
endif
)"}}));
  const Built built = build(scratch);
  EXPECT_THAT(built.notes, HasSubstr("-Dtests=true"));
  const TestCommand& within = built.test("within");
  EXPECT_EQ(within.command.environment.at("A"), "1");
  EXPECT_EQ(within.timeout_seconds, 9);
  EXPECT_TRUE(within.serial && !within.will_fail);
  EXPECT_TRUE(built.test("above").will_fail);
  EXPECT_EQ(built.test("above").command.directory, project_of(scratch).copy());
  EXPECT_EQ(built.status_of("above"), 1);

  scratch.write("clamp.c", "int broken = ;");
  const std::string error = build_error(scratch);
  EXPECT_THAT(error, HasSubstr("\n" + (scratch.root() / "clamp.c:1:14: error").string()));
  EXPECT_THAT(error, Not(HasSubstr("-MD")));
}

}  // namespace
}  // namespace culprit::test
