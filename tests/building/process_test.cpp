// Child processes: their output, their deadlines, and that none is left behind.
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "analysis/runner/process.h"
#include "analysis/support/error.h"
#include "tests/support/scratch.h"

namespace culprit::test {
namespace {

using namespace std::chrono_literals;
using End = ProcessResult::End;
using testing::HasSubstr;

Command sh(const std::string& script) { return {{"sh", "-c", script}}; }

/// Starts a grandchild in a session of its own, and prints its id once it is there.
const std::string start_daemon = "(setsid sh -c 'echo $$; exec sleep 1000 >&-' 2>&- &) | head -n 1";

bool is_alive(const std::string& id) { return kill(std::stoi(id), 0) == 0; }

TEST(Process, ReportsHowItEnded) {
  EXPECT_EQ(run_process(sh("exit 3")).code, 3);
  const ProcessResult killed = run_process(sh("kill -SEGV $$"));
  EXPECT_EQ(killed.end, End::signalled);
  EXPECT_EQ(killed.code, SIGSEGV);
  EXPECT_THAT([] { run_process({{"no-such-program"}}); },
              testing::ThrowsMessage<Error>(HasSubstr("no-such-program")));
}

TEST(Process, ItsShellLineDoesTheSame) {
  const Scratch scratch(std::map<std::string, std::string>{{"a b/in", "input"}});
  const Command command = {
      .arguments = {"sh", "-c", R"(cat; echo " $A $1 ${HOME-none}")", "", "it's *"},
      .directory = scratch.root() / "a b",
      .environment = {{"A", "$x y"}},
      .input = "in",
      .unset = {"HOME"}};
  EXPECT_EQ(run_process(command).output, "input $x y it's * none\n");
  EXPECT_EQ(scratch.sh(to_shell(command)).out, "input $x y it's * none\n");
}

TEST(Process, KeepsErrorsApartAndRaisesTheStack) {
  const ProcessResult result = run_process(sh("ulimit -s; echo oops >&2"),
                                           {.separate_errors = true, .stack_bytes = 16 << 20});
  EXPECT_TRUE(result.output == "unlimited\n" || std::stoi(result.output) >= 16 << 10);
  EXPECT_EQ(result.errors, "oops\n");
}

TEST(Process, AFloodKeepsItsStartAndEndInLittleRoom) {
  const Scratch scratch;
  const fs::path file = scratch.root() / "output";
  for (const bool to_file : {false, true}) {
    const ProcessResult result =
        run_process(sh("echo first; head -c 150000000 /dev/zero; echo last"),
                    {.output_file = to_file ? std::optional(file) : std::nullopt});
    EXPECT_TRUE(result.output.starts_with("first\n") && result.output.ends_with("last\n"));
    EXPECT_LT(result.output.size(), 2U << 20);
  }
  struct stat status{};
  ASSERT_EQ(stat(file.c_str(), &status), 0);
  EXPECT_EQ(status.st_size, 150000011);
  EXPECT_LT(status.st_blocks * 512, 100 << 20);
}

TEST(Process, ADeadlineHoldsInAFloodAndCanBeExtended) {
  int asked = 0;
  const auto more_time = [&] { return ++asked < 3 ? 10ms : 0ms; };
  EXPECT_EQ(run_process({{"yes"}}, {.timeout = 10ms, .more_time = more_time}).end, End::timed_out);
  EXPECT_EQ(asked, 3);
}

TEST(Process, EndsWhatTheCommandLeavesBehind) {
  EXPECT_FALSE(is_alive(run_process(sh(start_daemon)).output));
}

TEST(Process, SurvivorsLastAsLongAsTheResult) {
  ProcessResult result = run_process(sh(start_daemon), {.keep_survivors = true});
  EXPECT_TRUE(is_alive(result.output));
  result.survivors.reset();
  EXPECT_FALSE(is_alive(result.output));
}

TEST(Process, StoppingEndsTheWholeTree) {
  std::stop_source source;
  std::string daemon;
  const auto stop = [&](std::string_view id) {
    daemon = id;
    source.request_stop();
  };
  EXPECT_THROW(run_process(sh(start_daemon + "; sleep 1000"),
                           {.stop = source.get_token(), .on_output = stop}),
               Cancelled);
  EXPECT_FALSE(is_alive(daemon));
}

TEST(Process, NothingOutlivesAKilledCaller) {
  const Scratch scratch;
  const pid_t caller = fork();
  if (caller == 0) {
    setpgid(0, 0);
    const auto die = [&](std::string_view id) {
      scratch.write("daemon", id);
      kill(-getpid(), SIGKILL);
    };
    run_process(sh(start_daemon + "; sleep 1000"), {.on_output = die});
    _exit(1);
  }
  waitpid(caller, nullptr, 0);
  const std::string daemon = scratch.read("daemon");
  for (int tries = 0; tries < 3000 && is_alive(daemon); ++tries) std::this_thread::sleep_for(10ms);
  EXPECT_FALSE(is_alive(daemon));
}

}  // namespace
}  // namespace culprit::test
