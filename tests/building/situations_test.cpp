// Builds that break tools of this kind, from the command line to the ranking.
#include "tests/building/fixture.h"

namespace culprit::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// A project that the shell script builds into ./unit.
Files built_by(const std::string& script, Files files = with_clamp({})) {
  files["culprit.toml"] = "build = '''set -e\n" + script + "'''\n" + toml_tests;
  return files;
}

void expect_trouble(const Scratch& scratch, const testing::Matcher<std::string>& message) {
  const Output output = scratch.sh("culprit run");
  EXPECT_EQ(output.status, 2) << output.out;
  EXPECT_THAT(output.err, message);
}

TEST(Situation, CodeInASharedLibrary) {
  const Scratch scratch(built_by(R"(
    cc -shared -fPIC -Wl,--no-undefined -o libclamp.so clamp.c
    cc -o unit test_clamp.c -L. -lclamp -Wl,-rpath,"$PWD")"));
  expect_fault_found(scratch, "clamp.c");
}

TEST(Situation, CodeInALibraryThatIsOpenedAndClosed) {
  const Scratch scratch(
      built_by("cc -shared -fPIC -o clamp.so clamp.c; cc -o unit test_clamp.c -ldl"));
  scratch.write("test_clamp.c", R"c(
    #include <dlfcn.h>
    static int clamp(int x, int lo, int hi) {
      void* library = dlopen("./clamp.so", RTLD_NOW | RTLD_LOCAL);
      int result = ((int (*)(int, int, int))dlsym(library, "clamp"))(x, lo, hi);
      dlclose(library);
      return result;
    })c" + unit_main);
  expect_fault_found(scratch, "clamp.c");
}

TEST(Situation, ATemplateAndAnInlineFunctionInLibraryAndProgram) {
  const Scratch scratch(built_by(
      R"(c++ -shared -fPIC -fvisibility-inlines-hidden -o libwide.so wide.cpp both.cpp
         c++ -o unit test_clamp.cpp both.cpp -L. -lwide -Wl,-rpath,"$PWD")",
      {{"clamp.h", R"cpp(
          template <class T>
          T bound(T x, T lo, T hi) {
            if (x < lo) return lo;
            if (x > hi) return lo;  // FAULT
            return x;
          }
          inline int same(int x) { return x; })cpp"},
       {"both.cpp", "int twice(int x) { return 2 * x; }"},
       {"wide.cpp",
        "#include \"clamp.h\"\nlong wide(long x) { return bound<long>(same(x), 0, 9); }"},
       {"test_clamp.cpp", R"cpp(
#include "clamp.h"
                                long wide(long);
                                int twice(int);
                                int clamp(int x, int lo, int hi) { return (bound(same(x), lo, hi) + twice(wide(x))) / 3; }
                              )cpp" +
                              unit_main}}));
  expect_fault_found(scratch, "clamp.h");
}

TEST(Situation, StaticFunctionsOfOneNameInFilesOfOneName) {
  const std::string wrong = "static " + clamp_source;
  const Scratch scratch(built_by(
      "cc -o unit test_clamp.c a/util.c b/util.c",
      {{"a/util.c", wrong + "int first(int x) { return clamp(x, -99, 99); }"},
       {"b/util.c", wrong + "int second(int x) { return clamp(x, 0, 9); }"},
       {"test_clamp.c",
        "int first(int), second(int);\n#define clamp(x, lo, hi) second(first(x))\n" + unit_main}}));
  expect_fault_found(scratch, "b/util.c");
}

TEST(Situation, LinkedFoldersWithSpacesAndAccents) {
  const Scratch scratch(
      Files{{"../outside/clamp.c", clamp_source},
            {"test_clamp.c", unit_source},
            {"CMakeLists.txt",
             cmake_start + "add_executable(unit \"é x/clamp.c\" test_clamp.c)" + cmake_tests}});
  expect_fault_found(scratch, "é x/clamp.c", R"(ln -s ../outside 'é x'; ln -s project '../mon été'
    CULPRIT_STATE="$CULPRIT_STATE/à b" culprit run '../mon été')");
}

TEST(Situation, CcachePrecompiledHeadersUnityBuildsLtoAndResponseFiles) {
  const Scratch scratch(Files{{"clamp.h", "#pragma once\nstatic inline " + clamp_source},
                              {"test_clamp.c", "#include \"clamp.h\"\n" + unit_main},
                              {"other.c", "int other(void) { return 1; }"},
                              {"CMakeLists.txt", cmake_start + R"(
        set(CMAKE_C_COMPILER_LAUNCHER ccache)
        set(CMAKE_UNITY_BUILD ON)
        set(CMAKE_NINJA_FORCE_RESPONSE_FILE ON)
        add_compile_options(-O3 -flto -Wall -Werror -g0)
        add_link_options(-flto -s)
        add_executable(unit test_clamp.c other.c)
        target_precompile_headers(unit PRIVATE clamp.h))" +
                                                     cmake_tests}});
  const std::string run = "CCACHE_DIR=$PWD/../ccache culprit run";
  expect_fault_found(scratch, "clamp.h", run);
  scratch.replace("clamp.h", "\n", "\n\n\n\n");
  expect_fault_found(scratch, "clamp.h", run);
}

TEST(Situation, Sanitizers) {
  const Scratch scratch(built_by(R"(
    flags=-fsanitize=address,undefined,bounds-strict
    gcc $flags -shared -fPIC -Wl,-z,defs -o libclamp.so clamp.c
    gcc $flags -static-libasan -lasan -Wa,-adhln -o unit test_clamp.c -L. -lclamp -Wl,-rpath,"$PWD")"));
  expect_fault_found(scratch, "clamp.c");
}

TEST(Situation, NewRolesRebuildWhatTheOldOnesBuilt) {
  const Scratch scratch(with_clamp({{"Makefile", "unit: clamp.o test_clamp.o\n\t$(CC) -o $@ $^\n"},
                                    {"culprit.toml", "roles.vendored = ['*.c']\n" + toml_tests}}));
  expect_trouble(scratch, HasSubstr("doctor"));
  scratch.write("culprit.toml", toml_tests);
  expect_fault_found(scratch, "clamp.c");
}

TEST(Situation, ANewPluginRebuildsWhatTheOldOneBuilt) {
  const Scratch scratch(built_by("echo >> ../builds; cc -o unit *.c"));
  const Output output = scratch.sh(R"(
    mkdir ../moved; cp -r "${PATH%%:*}" "${PATH%%:*}/../lib" ../moved
    culprit run; ../moved/bin/culprit run; cat "$CULPRIT_STATE"/*/builds | wc -l > ../counts
    echo >> ../moved/lib/culprit/libculprit_plugin.so
    ../moved/bin/culprit run; cat "$CULPRIT_STATE"/*/builds | wc -l >> ../counts)");
  EXPECT_EQ(scratch.read("../counts"), "1\n2\n") << output.err;
}

TEST(Situation, NothingWasInstrumented) {
  expect_trouble(Scratch(built_by("command -p gcc -o unit *.c")), HasSubstr("culprit"));
}

TEST(Situation, NoTestsOrNoBuild) {
  expect_trouble(Scratch(Files{{"clamp.c", clamp_source}, {"Makefile", "all: clamp.o"}}),
                 AllOf(HasSubstr("no tests were found"), HasSubstr("[[test]]")));
  expect_trouble(Scratch(with_clamp({})),
                 AllOf(HasSubstr("found no CMake"), HasSubstr("build = ")));
  expect_trouble(Scratch(Files{{"a/Makefile", "check:"}, {"b/Makefile", "check:"}}),
                 AllOf(HasSubstr("a, b"), HasSubstr("build_root")));
}

TEST(Situation, TestsAreOffInANestedRootThatNamesItsCompiler) {
  const Scratch scratch(
      with_clamp({{"lib/CMakeLists.txt", "set(CMAKE_C_COMPILER /usr/bin/gcc)\n" + cmake_start + R"(
         option(CLAMP_BUILD_TESTS "" OFF)
         option(CLAMP_CUDA_TESTS "" OFF)
         if(CLAMP_CUDA_TESTS)
           message(FATAL_ERROR "no CUDA")
         endif()
         if(CLAMP_BUILD_TESTS)
         )" + cmake_unit + cmake_tests + "endif()"}},
                 "lib/"));
  EXPECT_THAT(expect_fault_found(scratch, "lib/clamp.c").notes,
              AllOf(HasSubstr("CMake in lib/"), HasSubstr("-DCLAMP_BUILD_TESTS=ON")));
}

TEST(Situation, OnlyAMakefileForGccHasTestsAndItsObjectsAreInTheTree) {
  const Scratch scratch(with_clamp(
      {{"CMakeLists.txt", cmake_start + "add_library(clamp clamp.c)"}, {"Makefile", R"make(
CC = /usr/bin/gcc -DBY_CC
ifeq ($(OS),Darwin)
CC = /opt/homebrew/bin/gcc-13 -arch arm64
endif
CFLAGS = -O2 -Werror -Wall -Wlogical-op -fno-tree-pre -fconserve-stack --param max-inline-insns-auto=9 --coverage
unit: test_clamp.o libbounds.a
	gcc -static --coverage -o $@ $^
	strip $@
libbounds.a: clamp.o
	ar rc $@ $^
check: unit
	./unit 12 9
	./unit 4 4
	./unit -1 0
)make"}}));
  scratch.write("clamp.c",
                "#ifdef BY_CC\nint old_c(char* p) { return p == (char*)0 + 1 && (p = p); }" +
                    clamp_source + "#endif");
  const std::string listing = "find . -type f -printf '%p %s %T@\\n' | sort";
  const Output before = scratch.sh("make -s unit CFLAGS= && " + listing);
  ASSERT_EQ(before.status, 0) << before.err;
  EXPECT_THAT(expect_fault_found(scratch, "clamp.c").notes, HasSubstr("the Make build is used"));
  EXPECT_EQ(scratch.sh(listing).out, before.out);
}

TEST(Situation, AnAutotoolsCheckoutNamesAllTheToolsThatItLacks) {
  const Scratch scratch(
      with_clamp({{"configure.ac", "AC_INIT\nLT_INIT\ndnl AM_GNU_GETTEXT_VERSION([0.19])\n"}}));
  const Output output = scratch.sh("program=$(command -v culprit); PATH=/none $program run");
  EXPECT_THAT(output.err, HasSubstr("needs make, autoreconf and libtoolize, which are not in"));
  EXPECT_THAT(output.err, HasSubstr("apt install autoconf automake libtool make\n"));
}

TEST(Situation, ASourceThatWasNotGeneratedIsNotBlamedOnClang) {
  expect_trouble(Scratch(built_by("cc -c lexer.c")), HasSubstr("such as flex"));
}

TEST(Situation, AFailedBuildShowsTheToolsErrorAndWhatToTry) {
  const Scratch scratch(with_clamp({{"CMakeLists.txt", cmake_start + cmake_unit + cmake_tests}}));
  scratch.write("clamp.c", "int outer(void) { int inner(void) { return 1; } return inner(); }");
  expect_trouble(scratch, AllOf(HasSubstr((scratch.root() / "clamp.c:1:35: error").string()),
                                HasSubstr("If GCC accepts"), Not(HasSubstr("-MD"))));

  const std::string no_language = "cmake_minimum_required(VERSION 3.20)\nproject(A NONE)\n";
  scratch.write("CMakeLists.txt", no_language + "find_package(NoSuchPackage REQUIRED)");
  expect_trouble(scratch, AllOf(HasSubstr("NoSuchPackage"), HasSubstr("Install it")));

  scratch.write("CMakeLists.txt", no_language + "add_subdirectory(libs/z)");
  scratch.write(".gitmodules", "[submodule \"z\"]\n\tpath = libs/z\n");
  expect_trouble(scratch, AllOf(HasSubstr("add_subdirectory"), HasSubstr("git submodule update")));
}

TEST(Situation, OnlyProductFunctionsAreRanked) {
  const std::string passing = "(int x) {\n  if (x > 9)\n    return x;\n  return x;\n}\n";
  const Scratch scratch(
      built_by("cp template.txt made.h; cc -I. -o unit tests/main.c vendor/lib.c",
               {{"clamp.c", clamp_source},
                {"clamp_test.h", "/* CHECK helpers */\nstatic int beside" + passing},
                {"template.txt", "static int made" + passing},
                {"vendor/lib.c", "int theirs" + passing},
                {"tests/main.c", R"c(
         #include "../clamp.c"
         #include "clamp_test.h"
         #include "made.h"
         int theirs(int);
         #define clamp(x, lo, hi) clamp(beside(made(theirs(x))), lo, hi))c" +
                                     unit_main}}));
  EXPECT_THAT(expect_fault_found(scratch, "clamp.c", "culprit run --top 50").files,
              ElementsAre("clamp.c"));
}

}  // namespace
}  // namespace culprit::test
