// The real daemon's staged rankings and quick fixes, from real experiments.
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
  EXPECT_THAT(json(editor->received["$/progress"]).dump(), HasSubstr("Experiment"));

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

}  // namespace
}  // namespace culprit::test
