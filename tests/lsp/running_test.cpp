// When the real daemon runs the user's code, and how it stops.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/lsp/daemon.h"

namespace culprit::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class Running : public Daemon {
 protected:
  int runs_started() {
    editor->settle();
    return editor->received["window/workDoneProgress/create"].size();
  }

  /// Whether the held build, which reads from the gate, has been ended.
  static bool build_is_gone(std::ofstream& gate) {
    signal(SIGPIPE, SIG_IGN);
    return !(gate << "x" << std::flush);
  }
};

TEST_F(Running, OpeningAndSavingRunNothing) {
  project.write("culprit.toml", "watch = true\n" + project.read("culprit.toml"));
  start();
  editor->open(source, buggy_source);
  editor->notify("textDocument/didSave", document(source));
  EXPECT_THAT(ask("codeLens"), IsEmpty());
  EXPECT_EQ(runs_started(), 0);
  EXPECT_FALSE(fs::exists(project.state()));
}

TEST_F(Running, WatchModeRerunsOnSave) {
  start({{"initializationOptions", {{"watch", true}}}});
  EXPECT_EQ(runs_started(), 0);
  editor->notify("textDocument/didSave", document(source));
  wait_for_state("failing");
  project.replace("wrap.c", "next > size", "next >= size");
  editor->notify("textDocument/didSave", document(source));
  wait_for_state("passing");
  EXPECT_THAT(editor->diagnostics, IsEmpty());
}

TEST_F(Running, ShowsProgressAndThenVerdictsBeforeSuspects) {
  start();
  const int run = editor->send("workspace/executeCommand",
                               {{"command", "culprit.run"}, {"workDoneToken", "mine"}});
  editor->wait_until([&] { return !editor->diagnostics.empty(); });
  EXPECT_EQ(editor->diagnostics.begin()->second[0]["code"], "failure");
  EXPECT_EQ(best(), nullptr);
  EXPECT_EQ(editor->await(run)["result"]["message"], "1 of 4 tests fails");
  EXPECT_EQ(best_line(), fault);

  const std::vector<json>& progress = editor->received["$/progress"];
  ASSERT_GT(progress.size(), 2U);
  EXPECT_EQ(progress.front()["value"]["kind"], "begin");
  EXPECT_EQ(progress.back()["value"]["kind"], "end");
  EXPECT_EQ(progress.back()["token"], "mine");
}

TEST_F(Running, AnswersDuringABuildAndStopsItOnRequest) {
  start_and_run();
  const std::vector<std::function<void()>> ways_to_stop = {
      [&] { editor->notify("$/cancelRequest", {{"id", held_run}}); },
      [&] { editor->execute("culprit.cancel"); },
      [&] {
        editor->notify("window/workDoneProgress/cancel",
                       editor->received["window/workDoneProgress/create"].back());
      }};
  for (const auto& stop : ways_to_stop) {
    project.write("wrap.c", project.read("wrap.c") + "\n");
    std::ofstream gate = start_held_run();
    EXPECT_NE(ask("hover", fault), nullptr);
    wait_for_state("running");
    stop();
    EXPECT_EQ(editor->await(held_run)["error"]["code"], -32800);
    wait_for_state("failing");
    EXPECT_TRUE(build_is_gone(gate));
    EXPECT_EQ(best_line(), fault);
  }
}

TEST_F(Running, ASecondRunReplacesTheFirstAndAnswersBoth) {
  start();
  const std::ofstream gate = start_held_run();
  project.replace("wrap.c", "next > size", "next >= size");
  EXPECT_EQ(editor->execute("culprit.run")["failing"], 0);
  EXPECT_EQ(editor->await(held_run)["result"]["failing"], 0);
}

TEST_F(Running, AFailedBuildGivesItsCauseAndKeepsTheMarks) {
  start_and_run();
  project.write("wrap.c", std::string(buggy_source) + "mistake\n");
  const json error = editor->await(editor->send_command("culprit.run"))["error"];
  EXPECT_EQ(error["code"], -32803);
  EXPECT_THAT(error["message"].get<std::string>(), HasSubstr("mistake"));
  EXPECT_EQ(editor->received["culprit/status"].back()["state"], "error");
  EXPECT_EQ(best_line(), fault);

  project.write("wrap.c", std::string(buggy_source) + "int mended;\n");
  project.sh("culprit run");
  wait_for_state("failing");
}

TEST_F(Running, TakesInRunsFromATerminalAndImports) {
  start();
  ASSERT_EQ(project.sh("culprit run").status, 1);
  editor->wait_until([&] { return best_line() == fault; });
  ASSERT_EQ(project.sh("culprit export ../bundle && culprit clean").status, 0);
  editor->wait_until([&] { return editor->diagnostics.empty(); });
  const Output imported = project.sh("culprit import ../bundle");
  ASSERT_LT(imported.status, 2) << imported.err;
  editor->wait_until([&] { return best_line() == fault; });
}

TEST_F(Running, FindTheCulpritOnATestExplainsThatTest) {
  project.write("sign.c", "int sign(int x) {\n  return x > 1;\n}\n");
  project.write("tests/sign_test.c", "int sign(int x);\nint main(void) { return !sign(1); }\n");
  project.replace("culprit.toml", "-o check", "-o check; $CC sign.c tests/sign_test.c -o sign");
  project.replace("culprit.toml", "test = [", R"(test = [{name = "sign", command = "./sign"}, )");
  start();
  EXPECT_EQ(editor->execute("culprit.run", {{"tests", {"sign"}}})["failing"], 2);
  EXPECT_NE(best(project.root() / "sign.c"), nullptr);
  EXPECT_FALSE(editor->diagnostics.contains(protocol::to_uri(source)));
  editor->execute("culprit.run", {{"tests", {"last"}}});
  EXPECT_EQ(best_line(), fault);
}

TEST_F(Running, KeepsSeveralFoldersApart) {
  const Scratch other(buggy_project());
  const json other_folder = {{"uri", protocol::to_uri(other.root())}};
  start(initialize_params({project.root(), other.root(), project.root() / "missing"}));
  EXPECT_EQ(editor->execute("culprit.run", other_folder)["tests"], 4);
  EXPECT_EQ(best(), nullptr);
  EXPECT_EQ(editor->execute("culprit.run")["tests"], 8);
  EXPECT_EQ(best_line(), fault);

  const auto change = [&](const char* kind) {
    json event = {{"added", json::array()}, {"removed", json::array()}};
    event[kind].push_back(other_folder);
    editor->notify("workspace/didChangeWorkspaceFolders", {{"event", event}});
    editor->settle();
  };
  change("removed");
  EXPECT_EQ(best(other.root() / "wrap.c"), nullptr);
  EXPECT_EQ(best_line(), fault);
  change("added");
  editor->wait_until([&] { return !best(other.root() / "wrap.c").is_null(); });
}

TEST_F(Running, WithoutAFolderAFileLeadsToItsProject) {
  start({{"workspaceFolders", nullptr}});
  EXPECT_EQ(editor->await(editor->send_command("culprit.run"))["error"]["code"], -32803);
  editor->open(project.root() / "tests/check.c", project.read("tests/check.c"));
  editor->execute("culprit.run");
  EXPECT_EQ(best_line(), fault);
}

TEST_F(Running, ExitStatusSaysWhetherItWasShutDown) {
  start();
  editor->request("shutdown", nullptr);
  editor->notify("exit", nullptr);
  EXPECT_EQ(editor->exit_status(), 0);
  start();
  editor->notify("exit", nullptr);
  EXPECT_EQ(editor->exit_status(), 1);
}

TEST_F(Running, ExitsWithItsClientAndTakesTheBuildAlong) {
  start();
  std::ofstream gate = start_held_run();
  editor->hang_up();
  EXPECT_EQ(editor->exit_status(), 1);
  EXPECT_TRUE(build_is_gone(gate));
}

TEST_F(Running, ExitsWhenTheClientsProcessDiesWithThePipeStillOpen) {
  const pid_t client = fork();
  if (client == 0) _exit(pause());
  start({{"processId", client}});
  kill(client, SIGKILL);
  waitpid(client, nullptr, 0);
  EXPECT_EQ(editor->exit_status(), 1);
}

TEST_F(Running, ReadsFromAFileAndAnswersGarbage) {
  project.write("input",
                "hello\r\n\r\n" + protocol::frame(R"({"jsonrpc":"2.0","id":1,"method":"x"})"));
  const Output output = project.sh("culprit lsp --stdio <input");
  EXPECT_EQ(output.status, 1);
  EXPECT_THAT(output.out, testing::ContainsRegex("-32700.*-32002"));
}

}  // namespace
}  // namespace culprit::test
