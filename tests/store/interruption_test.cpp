// Kills, Ctrl-C, a full disk, a damaged store, and several users of one project at once.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include "analysis/pipeline/pipeline.h"
#include "tests/store/fixture.h"

namespace culprit::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using testing::HasSubstr;

/// The deadline only keeps a broken build from hanging.
bool eventually(const auto& condition) {
  const auto deadline = steady_clock::now() + 120s;
  while (!condition() && steady_clock::now() < deadline) std::this_thread::sleep_for(10ms);
  return condition();
}

/// How many processes have inherited the project's $RAN.
int processes_of(const Calc& calc) {
  const std::string variable = "RAN=" + (calc.root().parent_path() / "ran").string();
  int count = 0;
  for (const fs::path& process : fs::directory_iterator("/proc")) {
    try {
      if (read_file(process / "environ").find(variable) != std::string::npos) ++count;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): not a process, or not ours.
    }
  }
  return count;
}

/// `culprit run` in a process group of its own, as a shell starts a job.
class Job {
 public:
  Job(const Calc& calc, const std::string& name) : output_(calc.root().parent_path() / name) {
    write_file(output_, "");
    const std::string script = fmt::format(
        "cd '{0}/project'; export RAN='{0}/ran' HOLD='{0}/hold' CULPRIT_STATE='{0}/state'\n"
        "exec '{1}/bin/culprit' run --budget 0 >'{2}' 2>&1 </dev/null",
        output_.parent_path().string(), installation_root().string(), output_.string());
    pid_ = fork();
    if (pid_ == 0) {
      setpgid(0, 0);
      std::signal(SIGINT, SIG_DFL);
      execl("/bin/sh", "sh", "-c", script.c_str(), nullptr);
      _exit(127);
    }
    setpgid(pid_, pid_);
  }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() {
    if (pid_ != 0 && kill(pid_, SIGKILL) == 0) wait();
  }

  void press_ctrl_c() const { kill(-pid_, SIGINT); }
  bool has_said(std::string_view text) const { return read_file(output_).find(text) != text.npos; }
  /// The status as a shell reports it.
  int wait() {
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

 private:
  fs::path output_;
  pid_t pid_ = 0;
};

std::size_t failing_count(const Diagnosis& diagnosis) {
  return std::ranges::count_if(diagnosis.tests, is_failure, &TestCase::verdict);
}

void hold_next_run(const Calc& calc) {
  calc.write("../hold", "");
  calc.replace("src/calc.c", "i = 1", "i = 0");
}

bool is_held(const Calc& calc) { return fs::exists(calc.root() / "../hold.reached"); }

TEST(Interruption, KilledAtAnyMomentItLosesNothingAndLeavesNothing) {
  const Calc calc;
  const std::string good = calc.read("src/calc.c");
  const auto start = steady_clock::now();
  ASSERT_EQ(Job(calc, "out").wait(), 0);
  const auto whole_run = steady_clock::now() - start;

  const char* wanted = std::getenv("CULPRIT_KILLS");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  bool broken = false;
  for (int round = wanted == nullptr ? 12 : std::stoi(wanted); round > 0; --round) {
    SCOPED_TRACE(round);
    const bool is_first_run = round % 4 == 0;
    if (is_first_run) calc.expect(0, "culprit clean");
    broken = !broken;
    broken ? calc.break_clamp() : calc.write("src/calc.c", good);
    {
      const Job killed(calc, "out");
      std::this_thread::sleep_for(whole_run * (random() % 100) / (is_first_run ? 100 : 140));
    }
    EXPECT_TRUE(eventually([&] { return processes_of(calc) == 0; }));

    // Either the earlier run is there, known to be stale, or the whole of the new one is.
    const std::optional<Diagnosis> kept = latest_diagnosis(calc.project());
    ASSERT_TRUE(kept || is_first_run);
    if (kept) {
      EXPECT_EQ(kept->tests.size(), 5);
      EXPECT_EQ(failing_count(*kept), kept->stale_files.empty() == broken ? 1 : 0);
    }
    ASSERT_EQ(Job(calc, "out").wait(), broken ? 1 : 0) << calc.read("../out");
    EXPECT_EQ(failing_count(*latest_diagnosis(calc.project())), broken ? 1 : 0);
  }
}

TEST(Interruption, CtrlCStopsARunAndItsTests) {
  const Calc calc;
  calc.break_clamp();
  calc.run(1);
  hold_next_run(calc);
  Job job(calc, "out");
  ASSERT_TRUE(eventually([&] { return is_held(calc); }));
  EXPECT_GT(processes_of(calc), 1);
  job.press_ctrl_c();
  EXPECT_EQ(job.wait(), 130);
  EXPECT_TRUE(eventually([&] { return processes_of(calc) == 0; }));
  EXPECT_EQ(failing_count(*latest_diagnosis(calc.project())), 1);
  fs::remove(calc.root() / "../hold");
  EXPECT_TRUE(calc.run(1).contains("sum"));
}

TEST(Sharing, ReadersNeverWaitAndASecondRunDoes) {
  const Calc calc;
  calc.break_clamp();
  calc.run(1);
  hold_next_run(calc);
  Job first(calc, "first");
  ASSERT_TRUE(eventually([&] { return is_held(calc); }));
  EXPECT_EQ(verdicts(calc.report()).at("clamp high"), "failed");
  dismiss_line(calc.project(), {"src/calc.c", calc.line_of("src/calc.c", "FAULT")});

  Job second(calc, "second");
  Job impatient(calc, "impatient");
  ASSERT_TRUE(
      eventually([&] { return second.has_said("Waiting") && impatient.has_said("Waiting"); }));
  impatient.press_ctrl_c();
  EXPECT_EQ(impatient.wait(), 130);

  const std::uint64_t revision = state_revision(calc.project());
  {
    const std::jthread reader([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(2ms)) {
        EXPECT_EQ(latest_diagnosis(calc.project())->tests.size(), 5);
        EXPECT_EQ(latest_knowledge(calc.project())->results.size(), 5);
      }
    });
    fs::remove(calc.root() / "../hold");
    EXPECT_EQ(first.wait(), 1);
    EXPECT_EQ(second.wait(), 1);
  }
  EXPECT_NE(state_revision(calc.project()), revision);
  EXPECT_FALSE(first.has_said("FAULT"));
}

TEST(Interruption, AFullDiskIsReportedAndCostsNoEarlierRun) {
  const Calc calc;
  if (calc.sh("unshare -Urm mount -t tmpfs disk src").status != 0) {
    GTEST_SKIP() << "this system does not let a user mount a disk of their own";
  }
  // Each round leaves more room, so that the disk fills at a later step of the run.
  calc.write("../full.sh", R"sh(
    fail() { echo "with ${room}k free: $1"; cat ../said; exit 1; }
    verdict() { culprit report --format json 2>../said | grep -c '"failed"'; }
    mkdir ../state; mount -t tmpfs -o size=64m disk ../state
    culprit run >../said 2>&1 || fail "the first run failed"
    culprit export ../state/kept 2>../said; cp ../state/kept ../kept
    sed -i 's/return high;/return low;/' src/calc.c
    refusals=0
    for room in 0 8 32 64 128 256 512 1024 2048 4096 8192 32768; do
      cat /dev/zero >../state/filler 2>/dev/null; truncate -s -${room}k ../state/filler
      if [ $room = 0 ]; then
        culprit export ../state/kept 2>../said && fail "the export succeeded"
        cmp ../kept ../state/kept || fail "the export spoiled its target"
      fi
      culprit run --no-history >../said 2>&1; status=$?
      [ $status = 1 ] && break
      [ $status = 2 ] || fail "the run gave $status"
      grep -qiE 'disk|space' ../said || fail "the cause is not named"
      culprit report --format json 2>../said | grep -q 'clamp high' || fail "the earlier run is lost"
      refusals=$((refusals + 1))
    done
    [ $status = 1 ] && [ $refusals -gt 0 ] || fail "$refusals refusals, then $status"
    [ "$(verdict)" = 1 ] || fail "the verdicts are wrong"
    culprit report --format json >../tight
    rm ../state/filler
    culprit run --no-history --format json >/dev/null 2>../said
    culprit report --format json | cmp - ../tight || fail "the diagnosis lacked something")sh");
  calc.expect(0, "unshare -Urm sh ../full.sh");
  EXPECT_TRUE(eventually([&] { return processes_of(calc) == 0; }));
}

TEST(Interruption, ADamagedStoreIsNamedAndReplaced) {
  const Calc calc;
  calc.run(0);
  write_file(calc.project().state / "store.sqlite", std::string(10000, 'x'));
  EXPECT_THAT(calc.expect(2, "culprit report").err, HasSubstr("store.sqlite is damaged"));
  EXPECT_EQ(calc.run(0).size(), 5);
  EXPECT_EQ(verdicts(calc.report()).size(), 5);
}

}  // namespace
}  // namespace culprit::test
