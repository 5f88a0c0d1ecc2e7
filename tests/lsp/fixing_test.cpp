// The real daemon's staged rankings and quick fixes, from real experiments.
#include "analysis/store/store.h"
#include "analysis/support/words.h"
#include "tests/lsp/daemon.h"

namespace culprit::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class Fixing : public Daemon {
 protected:
  /// The experiments end by themselves, long before this budget.
  void start_with_experiments(const std::string& capabilities) {
    start({{"initializationOptions", {{"budget", 200}}},
           {"capabilities", json::parse(capabilities)}});
  }

  /// What the one edit of a list does to the faulty line.
  static std::string edited_line(const json& edits) {
    std::string line = split(buggy_source, "\n").at(edits.at(0)["range"]["start"]["line"]);
    const std::size_t start = edits[0]["range"]["start"]["character"];
    const std::size_t end = edits[0]["range"]["end"]["character"];
    return line.replace(start, end - start, edits[0]["newText"].get<std::string>());
  }

  /// Leaves the store as a run does whose budget ended before it could check its fixes, which each
  /// replace the faulty operator.
  void leave_unverified(const std::vector<std::string>& operators) const {
    Findings findings = {.experiments = 9, .finished = true};
    const auto offset = static_cast<std::uint32_t>(std::string_view(buggy_source).find('>'));
    for (const std::string& text : operators) {
      findings.cures.push_back(
          {.change = {.line = {"wrap.c", fault + 1U}, .edits = {{offset, 1, text}}},
           .cured = {"last"},
           .failing_tried = 1,
           .standing = Cure::Standing::unverified});
    }
    Store::open(fs::directory_iterator(project.state())->path())->save_findings(findings);
  }

  void allow_experiments() {
    editor->notify("workspace/didChangeConfiguration",
                   {{"settings", {{"culprit", {{"budget", 200}}}}}});
  }

  std::vector<std::string> standings() {
    std::vector<std::string> found;
    for (const json& fix : editor->received["culprit/suspects"].back()["suspects"][0]["fixes"])
      found.push_back(fix["standing"]);
    return found;
  }

  /// Waits for progress that says this, and forgets all progress so far.
  void wait_for_progress(const std::string& words) {
    std::vector<json>& progress = editor->received["$/progress"];
    editor->wait_until([&] { return has_any(json(progress).dump(), {words}); });
    progress.clear();
  }

  const std::string mended = "  if (next >= size)  // FAULT";
};

TEST_F(Fixing, ARankingComesFirstAndThenAFixForTheTestedTextAlone) {
  start_with_experiments(
      R"({"workspace": {"applyEdit": true, "workspaceEdit": {"documentChanges": true}}})");
  editor->open(source, buggy_source);
  const int run = editor->send_command("culprit.run");
  wait_for_state("experimenting");
  EXPECT_EQ(best_line(), fault);
  EXPECT_EQ(editor->await(run)["result"]["failing"], 1);
  EXPECT_EQ(editor->received["culprit/status"].back()["state"], "failing");
  EXPECT_THAT(json(editor->received["$/progress"]).dump(), HasSubstr("Experimenting: "));

  const json action = ask("codeAction", fault)[0];
  EXPECT_THAT(action["title"].get<std::string>(), StartsWith("Fix, passes all 4 tests: "));
  EXPECT_EQ(action["isPreferred"], true);
  EXPECT_EQ(edited_line(action["edit"]["documentChanges"][0]["edits"]), mended);
  EXPECT_THAT(ask("hover", fault)["contents"]["value"].get<std::string>(),
              AllOf(HasSubstr("**Fix, passes all 4 tests:**"), HasSubstr("not proof")));
  const json lens = ask("codeLens")[1]["command"];
  EXPECT_EQ(lens["title"], action["title"]);

  edit(span(0, 0, 0, 0), " ");
  EXPECT_THAT(ask("codeAction", fault),
              ElementsAre(testing::ResultOf(
                  [](const json& only) { return only["command"]["command"]; }, "culprit.dismiss")));
  EXPECT_THAT(editor->await(editor->send("workspace/executeCommand", lens))["error"].dump(),
              HasSubstr("has changed since"));

  edit(span(0, 0, 0, 1), "");
  editor->request("workspace/executeCommand", lens);
  const json change = editor->received["workspace/applyEdit"].at(0)["edit"]["documentChanges"][0];
  EXPECT_EQ(change["textDocument"],
            json({{"uri", protocol::to_uri(source)}, {"version", version}}));
  EXPECT_EQ(edited_line(change["edits"]), mended);
  EXPECT_EQ(project.read("wrap.c"), buggy_source);

  // A simpler client gets a command and a plain edit, from the stored results.
  start_with_experiments(
      R"({"workspace": {"applyEdit": true}, "textDocument": {"codeAction": null}})");
  wait_for_state("failing");
  editor->request("workspace/executeCommand", ask("codeAction", fault)[0]);
  EXPECT_EQ(edited_line(editor->received["workspace/applyEdit"].at(
                0)["edit"]["changes"][protocol::to_uri(source)]),
            mended);
}

TEST_F(Fixing, UnverifiedFixesAreCheckedAfterARunAndByTheFixCommand) {
  start_and_run();
  leave_unverified({">=", "<="});
  editor->wait_until([&] { return standings().size() == 2; });
  EXPECT_THAT(standings(), testing::Each("not yet verified"));
  EXPECT_EQ(ask("codeAction", fault)[0]["isPreferred"], false);
  allow_experiments();
  editor->execute("culprit.run");
  wait_for_progress("Checked the fixes");
  editor->wait_until([&] { return standings() == std::vector<std::string>{"passes all 4 tests"}; });

  leave_unverified({">=", "<="});
  EXPECT_THAT(project.sh("culprit fix --no-verify").out,
              HasSubstr("Fix 2 at wrap.c:3, not yet verified"));
  EXPECT_THAT(
      project.sh("culprit fix").out,
      AllOf(StartsWith("Fix 1 at wrap.c:3, passes all 4 tests"), testing::Not(HasSubstr("Fix 2"))));
}

TEST_F(Fixing, CheckingMakesWayForARunFromTheEditorOrATerminal) {
  project.replace("culprit.toml", "./check 1 1",
                  "grep -q 'next > size' wrap.c || sleep 1000; ./check 1 1");
  start_and_run();
  leave_unverified({">="});
  allow_experiments();
  editor->execute("culprit.run");
  wait_for_progress("verifying fix 1 of 1");
  EXPECT_EQ(editor->received["culprit/status"].back()["state"], "failing");

  editor->execute("culprit.run");
  wait_for_progress("Stopped checking fixes");
  wait_for_progress("verifying fix 1 of 1");
  EXPECT_EQ(project.sh("culprit run").status, 1);
  wait_for_progress("Stopped checking fixes");
}

}  // namespace
}  // namespace culprit::test
