// Applying a fix changes its bytes of the user's file, and nothing else.
#include "analysis/pipeline/apply_fix.h"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "analysis/support/words.h"
#include "tests/report/sample.h"
#include "tests/support/scratch.h"

namespace culprit::test {
namespace {

using testing::HasSubstr;

class ApplyFix : public testing::Test {
 protected:
  /// Why it was refused; empty if it was not.
  std::string apply() try {
    apply_fix({.root = scratch.root()}, sample.best_fix());
    return "";
  } catch (const Error& error) {
    return error.what();
  }

  Sample sample{"\xEF\xBB\xBF/* caf\xe9 */ ", "\r\n"};
  const std::string fixed = replace_all(sample.text, ">", ">=");
  Scratch scratch{{{"lib.c", sample.text}}};
};

TEST_F(ApplyFix, KeepsEncodingLineEndsModeAndLinks) {
  scratch.sh("mkdir real && mv lib.c real && ln -s real/lib.c . && chmod 751 real/lib.c");
  const std::string listing = "find . ! -type d -printf '%p %y %m %u %g\\n' | sort";
  const std::string before = scratch.sh(listing).out;
  EXPECT_EQ(apply(), "");
  EXPECT_EQ(scratch.read("real/lib.c"), fixed);
  EXPECT_EQ(scratch.sh(listing).out, before);
}

TEST_F(ApplyFix, RefusesAFileThatHasChangedOrGone) {
  EXPECT_EQ(apply(), "");
  EXPECT_THAT(apply(), HasSubstr("lib.c has changed since"));
  EXPECT_EQ(scratch.read("lib.c"), fixed);
  scratch.sh("rm lib.c");
  EXPECT_THAT(apply(), HasSubstr("lib.c cannot be read"));
  EXPECT_EQ(scratch.sh("ls").out, "");
}

TEST_F(ApplyFix, RefusesAReadOnlyFile) {
  scratch.sh("chmod 444 lib.c");
  EXPECT_THAT(apply(), HasSubstr("lib.c is read-only"));
  EXPECT_EQ(scratch.read("lib.c"), sample.text);
}

TEST_F(ApplyFix, AWriteThatFailsHalfWayLosesNothing) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny = {10, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const std::string refusal = apply();
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_THAT(refusal, HasSubstr("lib.c: File too large"));
  EXPECT_EQ(scratch.read("lib.c"), sample.text);
  EXPECT_EQ(scratch.sh("ls").out, "lib.c\n");
}

}  // namespace
}  // namespace culprit::test
