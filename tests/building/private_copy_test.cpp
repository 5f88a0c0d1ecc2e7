// The private copy follows the user's tree, whatever happens to either.
#include "analysis/runner/build/private_copy.h"

#include <random>

#include "tests/building/fixture.h"

namespace culprit::test {
namespace {

using testing::ElementsAre;

class Copy : public testing::Test {
 protected:
  /// Updates the copy, and lets a script stand in for the build.
  Changes update(const std::string& build_script = ":") {
    PrivateCopy copy(project_, {}, monitor_);
    copy.update();
    Changes changes = copy.changes();
    in_copy(build_script);
    copy.accept_build();
    return changes;
  }
  std::string in_copy(const std::string& script) const {
    return run_process({{"sh", "-c", script}, project_.copy()}).output;
  }

  Scratch scratch_{Files{{"a.c", "one"}, {"sub/b.c", "two"}}};
  Project project_ = project_of(scratch_);
  Monitor monitor_;
};

TEST_F(Copy, SeesAnEditThatKeepsSizeAndTime) {
  update("touch a.o");
  EXPECT_FALSE(update().any());
  scratch_.sh("touch -r a.c ../time; printf six > a.c; touch -r ../time a.c");
  EXPECT_THAT(update().edited, ElementsAre("a.c"));
  EXPECT_EQ(in_copy("cat a.c; test a.c -nt a.o && echo ' is newer'"), "six is newer\n");
}

TEST_F(Copy, IgnoresATouch) {
  update();
  scratch_.sh("touch a.c");
  EXPECT_FALSE(update().any());
}

TEST_F(Copy, UndoesWhatTestsDidAndKeepsWhatTheBuildDid) {
  update("echo object > a.o; echo regenerated > sub/b.c");
  in_copy("echo spoilt > a.c; mkdir -p junk/locked; touch junk/locked/file; chmod 0 junk/locked");
  update();
  EXPECT_EQ(in_copy("cat a.c a.o sub/b.c; ls"), "oneobject\nregenerated\na.c\na.o\nsub\n");
}

TEST_F(Copy, RemembersChangesUntilABuildSucceeds) {
  update();
  scratch_.sh("rm sub/b.c");
  PrivateCopy(project_, {}, monitor_).update();
  EXPECT_THAT(update().removed, ElementsAre("sub/b.c"));
}

TEST_F(Copy, LeavesOutVersionControlBuildFoldersAndObjects) {
  scratch_.sh(R"(mkdir .git out; touch .git/HEAD out/CMakeCache.txt; printf '\177ELF' > a.o
                 cp a.o sub/b; chmod +x sub/b; cp a.o prebuilt.so; echo 'a.o: a.c' > a.d)");
  update();
  EXPECT_EQ(in_copy("find . -type f | sort"), "./a.c\n./prebuilt.so\n./sub/b.c\n");
}

TEST_F(Copy, LeavesOutCulpritsOwnReportsAndBundlesAtTheTop) {
  scratch_.sh("touch culprit.html shard-1.culprit sub/culprit.json");
  update();
  EXPECT_EQ(in_copy("find . -type f | sort"), "./a.c\n./sub/b.c\n./sub/culprit.json\n");
}

TEST_F(Copy, NoLinkLeadsBackToTheUsersFiles) {
  scratch_.sh(R"(mkdir ../outside; printf three > ../outside/c.c; ln -s ../outside shared
                 ln -s "$PWD/a.c" sub/absolute; ln -s .. sub/up; ln -s loop loop; ln -s none dangling)");
  update();
  EXPECT_EQ(in_copy("cat shared/c.c sub/absolute sub/up/a.c"), "threeoneone");
  in_copy("echo x > shared/c.c; echo x > sub/absolute; echo x > sub/up/a.c; echo x > dangling");
  EXPECT_EQ(scratch_.sh("cat shared/c.c a.c none").out, "threeone");
}

TEST_F(Copy, EqualsTheTreeAfterAnyChangesToEither) {
  const Names paths = {"a.c", "sub", "sub/b.c", "sub/deep", "sub/deep/c.c", "d"};
  const Names actions = {"rm -rf $p", "rm -rf $p; echo $n > $p", "rm -rf $p; mkdir -p $p",
                         "rm -rf $p; ln -s elsewhere$n $p", "test -f $p && chmod u+x $p"};
  const std::string listing =
      R"(find . -printf '%p %y %l %m\n' | sort; find . -type f | sort | xargs cat)";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto change = [&] {
    return "p=" + paths[random() % paths.size()] + " n=" + std::to_string(random() % 3) + "; " +
           actions[random() % actions.size()] + "\n";
  };
  update();
  for (int round = 0; round < 40; ++round) {
    const std::string by_user = change() + change();
    const std::string by_tests = change();
    scratch_.sh(by_user);
    in_copy(by_tests);
    update();
    ASSERT_EQ(in_copy(listing), scratch_.sh(listing).out) << by_user << by_tests;
  }
}

}  // namespace
}  // namespace culprit::test
