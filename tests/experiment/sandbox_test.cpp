// What a changed program cannot do. Every file and server here is the test's own.
#include "analysis/sandbox/sandbox.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/un.h>

#include <thread>

#include "analysis/runner/build/state_file.h"
#include "tests/cli/subject.h"
#include "tests/experiment/stored.h"

namespace culprit::test {
namespace {

using End = sandbox::Report::End;
using testing::HasSubstr;

constexpr std::uint64_t megabyte = 1 << 20;

constexpr const char* stray_program = R"c(
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

static int call(void* address, int family, int size) {
  return connect(socket(family, SOCK_STREAM, 0), address, size) != 0;
}

int main(int count, char** words) {
  const char* what = words[1];
  struct sockaddr_in host = {AF_INET, htons(atoi(words[2])), {htonl(INADDR_LOOPBACK)}};
  if (!strcmp(what, "serve")) {
    const int server = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(server, (void*)&host, sizeof host) || listen(server, 1)) return 2;
  }
  if (!strcmp(what, "port") || !strcmp(what, "serve")) return call(&host, AF_INET, sizeof host);
  if (!strcmp(what, "socket")) {
    struct sockaddr_un local = {AF_UNIX};
    strcpy(local.sun_path, words[2]);
    return call(&local, AF_UNIX, sizeof local);
  }
  for (int i = 0; !strcmp(what, "memory") && i < atoi(words[2]); ++i) {
    memset(malloc(1 << 20), 1, 1 << 20);
  }
  for (int i = 0; !strcmp(what, "children") && i < atoi(words[2]) && fork() > 0; ++i) continue;
  if (!strcmp(what, "daemon") && (fork() > 0 || setsid() < 0 || fork() > 0)) return 0;
  sleep(600);
})c";

class InSandbox : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(project_.sh("clang-22 -w stray.c -o stray && mkdir ../layers").status, 0);
    sandbox_.emplace(SandboxPlan{.project = project_.root(),
                                 .layers = beside("layers"),
                                 .runtime_folder = beside("runtime"),
                                 .limits = {64 * megabyte, 8 * megabyte, 20, 100}});
  }

  fs::path beside(const std::string& name) const { return project_.root().parent_path() / name; }

  sandbox::Report sh(const std::string& script, std::uint32_t milliseconds = 60'000,
                     const std::stop_token& stop = {}) {
    return sandbox_->run(
        {.call = {{"sh", "-c", script}, project_.root()}, .milliseconds = milliseconds}, stop);
  }

  /// The processes of this machine that have the project's path as an argument.
  int strays() const {
    int count = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
      try {
        count += read_if_present(entry.path() / "cmdline").starts_with(stray().native());
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has just ended.
      }
    }
    return count;
  }

  fs::path stray() const { return project_.root() / "stray"; }

  Scratch project_{{{"stray.c", stray_program}, {"data.txt", "kept\n"}}};
  std::optional<Sandbox> sandbox_;
};

Descriptor listening(int family, void* address, socklen_t size) {
  Descriptor server(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  auto* any = static_cast<sockaddr*>(address);
  EXPECT_EQ(bind(server.get(), any, size), 0);
  EXPECT_EQ(listen(server.get(), 4), 0);
  getsockname(server.get(), any, &size);
  return server;
}

TEST_F(InSandbox, NothingThatIsWrittenGetsOut) {
  write_file(beside("outside.txt"), "kept\n");
  const sandbox::Report report = sh(fmt::format(
      "echo lost >data.txt; rm stray.c; echo new >new.txt; echo lost >'{0}'; cat data.txt; "
      "echo lost >/.culprit/project/data.txt || echo refused",
      beside("outside.txt").native()));
  EXPECT_THAT(report.output, testing::AllOf(HasSubstr("lost\n"), HasSubstr("refused\n")));
  EXPECT_EQ(project_.read("data.txt"), "kept\n");
  EXPECT_EQ(read_file(beside("outside.txt")), "kept\n");
  EXPECT_TRUE(fs::exists(project_.root() / "stray.c"));
  EXPECT_FALSE(fs::exists(project_.root() / "new.txt"));
  EXPECT_EQ(sh("cat data.txt; ls").output, "kept\ndata.txt\nstray\nstray.c\n");
}

TEST_F(InSandbox, TheRestIsReadOnlyAndThereIsNoPrivilege) {
  EXPECT_EQ(sh("for folder in / /usr /etc /dev; do test -w $folder && echo $folder; done").output,
            "");
  EXPECT_EQ(sh("grep -c '^Cap\\(Prm\\|Eff\\|Amb\\):.0*$' /proc/self/status").output, "3\n");
}

TEST_F(InSandbox, TemporaryFilesWorkAndAreGoneForTheNextRun) {
  EXPECT_EQ(sh(R"(set -e; for folder in /tmp /var/tmp /dev/shm "$HOME" .; do
                    test ! -e "$folder/note"; echo a >"$folder/note"; cat "$folder/note"; done
                  echo b >$(mktemp) )")
                .output,
            "a\na\na\na\na\n");
  EXPECT_EQ(sh(R"(ls /tmp/note /var/tmp/note /dev/shm/note "$HOME/note" note 2>/dev/null)").output,
            "");
}

TEST_F(InSandbox, ALayerTakesThePlaceOfTheProjectsFiles) {
  write_file(beside("layers/1/data.txt"), "changed\n");
  EXPECT_EQ(sandbox_->run({.layer = "1", .call = {{"cat", "data.txt"}, project_.root()}}).output,
            "changed\n");
  EXPECT_EQ(sh("cat data.txt").output, "kept\n");
}

TEST_F(InSandbox, TheHostsServersAreOutOfReachButItsOwnAreNot) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const Descriptor server = listening(AF_INET, &address, sizeof address);
  const int port = ntohs(address.sin_port);
  ASSERT_EQ(project_.sh(fmt::format("./stray port {}", port)).status, 0);
  EXPECT_EQ(sh(fmt::format("./stray port {}", port)).code, 1);
  EXPECT_EQ(sh(fmt::format("./stray serve {}", port)).code, 0);

  for (const fs::path& path : {beside("socket"), project_.root() / "socket"}) {
    sockaddr_un local{.sun_family = AF_UNIX};
    path.native().copy(local.sun_path, sizeof local.sun_path - 1);
    const Descriptor neighbour = listening(AF_UNIX, &local, sizeof local);
    const std::string call = fmt::format("./stray socket '{}'", path.native());
    ASSERT_EQ(project_.sh(call).status, 0);
    EXPECT_EQ(sh(call).code, 1) << path;
  }
}

TEST_F(InSandbox, NoProcessOutlivesItsRun) {
  const sandbox::Report report = sh(fmt::format("'{}' daemon 0", stray().native()));
  EXPECT_EQ(report.end, End::exited);
  EXPECT_EQ(strays(), 0);
  EXPECT_EQ(sh(fmt::format("'{}' children 3", stray().native()), 100).end, End::out_of_time);
  EXPECT_EQ(strays(), 0);
}

TEST_F(InSandbox, AStopEndsARunAtOnce) {
  std::stop_source stop;
  const std::jthread stopper([&] {
    while (strays() == 0) std::this_thread::yield();
    stop.request_stop();
  });
  EXPECT_THROW(sh(fmt::format("exec '{}' children 2", stray().native()), 600'000, stop.get_token()),
               Cancelled);
  EXPECT_EQ(strays(), 0);
  EXPECT_EQ(sh("echo again").output, "again\n");
}

TEST_F(InSandbox, MemoryAndProcessesAreLimited) {
  EXPECT_EQ(sh("./stray memory 16", 300).end, End::out_of_time);
  EXPECT_EQ(sh("./stray memory 400").end, End::over_limit);
  EXPECT_EQ(sh("./stray memory 40 & ./stray memory 40 & ./stray memory 40").end, End::over_limit);
  EXPECT_EQ(sh(fmt::format("'{}' children 40", stray().native())).end, End::over_limit);
  EXPECT_EQ(strays(), 0);
}

TEST_F(InSandbox, DiskAndOutputAreLimited) {
  const sandbox::Report files = sh(R"(for place in . /tmp "$HOME" /dev/shm; do
      head -c 5000000 /dev/zero >"$place/big"; done 2>/dev/null; cat big /tmp/big "$HOME/big" /dev/shm/big | wc -c)");
  EXPECT_THAT(std::stoull(files.output),
              testing::AllOf(testing::Gt(5'000'000U), testing::Le(8 * megabyte)));
  const sandbox::Report flood = sh("exec head -c 100000000 /dev/zero");
  EXPECT_EQ(flood.code, SIGXFSZ);
  EXPECT_EQ(sh("head -c 5000000 /dev/zero >big && echo room").output, "room\n");
}

TEST(Mutants, OneThatDeletesAFileLeavesTheRealOneAlone) {
  const Scratch home(std::map<std::string, std::string>{{"precious", "kept"}});
  const Subject subject(fmt::format(R"c(
    #include <unistd.h>
    int tidy(int really, int x) {{
      if (really) unlink("{}");
      return x > 0;  // FAULT
    }})c",
                                    (home.root() / "precious").native()),
                        {"tidy(0, 1)", "!tidy(0, -1)", "tidy(0, 0)"});
  subject.json("run --budget 120");
  const Findings findings = findings_of(subject);
  ASSERT_GT(trials_at(findings, subject.line_of("lib.c", "unlink")).forced.tried, 0U);
  EXPECT_EQ(home.read("precious"), "kept");
}

TEST(Mutants, WithoutASandboxThereAreNoneAndANoteSaysWhy) {
  const Subject subject("int positive(int x) { return x >= 0; }", {"positive(1)", "!positive(0)"});
  subject.write("../tools/bwrap", "#!/bin/sh\necho 'bwrap: no namespaces here' >&2; exit 1\n");
  const Output output = subject.sh(
      "chmod +x ../tools/bwrap; PATH=$PWD/../tools:$PATH culprit run --budget 60 --format json");
  const auto report = nlohmann::json::parse(output.out);
  EXPECT_EQ(output.status, 1);
  EXPECT_EQ(report["experiments"], 0);
  EXPECT_THAT(report["notes"].dump(),
              HasSubstr("only in a sandbox, and none could be made: bwrap: no namespaces here"));
  EXPECT_GT(subject.json("run --budget 60")["experiments"], 0);
}

}  // namespace
}  // namespace culprit::test
