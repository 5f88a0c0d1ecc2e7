// What the real daemon shows of a real run, and where.
#include "analysis/support/words.h"
#include "tests/lsp/daemon.h"

namespace culprit::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class Showing : public Daemon {};

std::vector<std::string> titles(const json& lenses) {
  std::vector<std::string> found;
  for (const json& lens : lenses) found.push_back(lens["command"]["title"]);
  return found;
}

TEST_F(Showing, TheFaultHasADiagnosticALensAHoverAndValues) {
  start_and_run();
  EXPECT_EQ(best()["range"], span(fault, 6, fault, 17));
  EXPECT_EQ(best()["severity"], 2);
  EXPECT_THAT(titles(ask("codeLens")),
              AllOf(Contains(StartsWith("Suspect 1 (")), Contains("Debug"),
                    Contains(StartsWith("Run by 1 failing and 3 passing tests"))));
  EXPECT_THAT(ask("hover", fault)["contents"]["value"].get<std::string>(),
              AllOf(HasSubstr("| `next == size`"), HasSubstr("never"), HasSubstr("`next < size`")));
  EXPECT_EQ(ask("hover", 0), nullptr);
  EXPECT_EQ(ask("inlayHint", fault)[0]["label"], "→ next = 8, size = 8");
  EXPECT_EQ(editor->received["culprit/suspects"].back()["suspects"][0]["remark"],
            "passing tests had next < size");
  EXPECT_THAT(editor->received["workspace/codeLens/refresh"], Not(IsEmpty()));

  const json& marks = editor->diagnostics[protocol::to_uri(source)];
  EXPECT_GT(marks.back()["severity"], marks.front()["severity"]);
}

TEST_F(Showing, TestCodeIsNotASuspectButItsFailingCheckIsLinked) {
  start_and_run();
  const std::string check_uri = protocol::to_uri(project.root() / "tests/check.c");
  const int check = project.line_of("tests/check.c", "CHECK") - 1;
  const json last_step = best()["relatedInformation"].back()["location"];
  EXPECT_EQ(last_step["uri"], check_uri);
  EXPECT_EQ(last_step["range"]["start"]["line"], check);

  const json& in_test = editor->diagnostics[check_uri];
  ASSERT_EQ(in_test.size(), 1U);
  EXPECT_EQ(in_test[0]["code"], "failure");
  EXPECT_EQ(in_test[0]["relatedInformation"][0]["location"]["range"], best()["range"]);
}

TEST_F(Showing, AClientWithOnlyTheStandardGetsOnlyTheStandard) {
  const json capabilities = start(json::parse(R"({"capabilities": {"experimental": null,
      "window": null, "workspace": null,
      "textDocument": {"codeAction": null, "hover": {"contentFormat": ["plaintext"]}}}})"));
  editor->request("workspace/executeCommand", {{"command", "culprit.run"}});
  EXPECT_EQ(best_line(), fault);
  EXPECT_THAT(ask("hover", fault)["contents"]["value"].get<std::string>(), Not(HasSubstr("`")));
  EXPECT_EQ(ask("codeAction", fault)[0]["command"], "culprit.dismiss");
  for (const json& lens : ask("codeLens")) {
    EXPECT_THAT(capabilities["executeCommandProvider"]["commands"],
                Contains(lens["command"]["command"]));
    editor->request("workspace/executeCommand", lens["command"]);
  }
  EXPECT_THAT(editor->received["window/showMessage"].at(0).dump(), HasSubstr("next == size"));
  for (const auto& [method, params] : editor->received) {
    EXPECT_TRUE(is_any(
        method, {"textDocument/publishDiagnostics", "window/showMessage", "window/logMessage"}))
        << method;
  }
}

TEST_F(Showing, MarksFollowEditsAndAnEditedLineLosesItsMark) {
  start_and_run();
  edit(span(0, 0, 0, 0), "// one\n// two\n");
  EXPECT_EQ(best_line(), fault + 2);
  EXPECT_NE(ask("hover", fault + 2), nullptr);
  EXPECT_EQ(editor->request("culprit/locate", fault_target)["range"]["start"]["line"], fault + 2);

  edit(span(fault + 2, 12, fault + 2, 12), "=");
  EXPECT_EQ(best_line(), -1);
  EXPECT_EQ(ask("hover", fault + 2), nullptr);
  EXPECT_THAT(ask("inlayHint", fault + 2), IsEmpty());
  EXPECT_THAT(titles(ask("codeLens")), Not(Contains(StartsWith("Suspect 1 "))));

  edit(span(fault + 2, 12, fault + 2, 13), "");
  EXPECT_EQ(best_line(), fault + 2);
  editor->notify("textDocument/didClose", document(source));
  editor->settle();
  EXPECT_EQ(best_line(), fault);
}

TEST_F(Showing, AChangeOutOfOrderDropsTheMarksUntilTheWholeTextComes) {
  start_and_run();
  version = 5;
  edit(span(0, 0, 0, 0), "\n");
  version = 3;
  edit(span(0, 0, 0, 0), "\n");
  EXPECT_EQ(best_line(), -1);
  version = 6;
  edit(nullptr, buggy_source);
  EXPECT_EQ(best_line(), fault);
}

TEST_F(Showing, MarksFollowEditsMadeWhileNoEditorWasLooking) {
  ASSERT_EQ(project.sh("culprit run").status, 1);
  project.write("wrap.c", std::string("// new\n") + buggy_source);
  start();
  editor->wait_until([&] { return !best().is_null(); });
  EXPECT_EQ(best_line(), fault + 1);

  fs::remove(source);
  editor->wait_until([&] { return best().is_null(); });
  editor->open(source, std::string("// restored\n// unsaved\n") + buggy_source);
  editor->settle();
  EXPECT_EQ(best_line(), fault + 2);
}

TEST_F(Showing, MarksFollowEditsMadeDuringARun) {
  start();
  editor->open(source, buggy_source);
  std::ofstream gate = start_held_run();
  edit(span(0, 0, 0, 0), "// typed meanwhile\n");
  project.write("wrap.c", std::string("// typed meanwhile\n") + buggy_source);
  gate.close();
  editor->await(held_run);
  EXPECT_EQ(best_line(), fault + 1);
}

TEST_F(Showing, AllClearsWhenTheTestsPass) {
  start_and_run();
  project.replace("wrap.c", "next > size", "next >= size");
  EXPECT_EQ(editor->execute("culprit.run")["message"], "4 tests pass");
  EXPECT_THAT(editor->diagnostics, IsEmpty());
  EXPECT_THAT(ask("codeLens"), IsEmpty());
  EXPECT_THAT(editor->received["culprit/suspects"].back()["suspects"], IsEmpty());
}

struct SavedFile {
  std::string start;    ///< Of the suspect's line, as saved.
  std::string decoded;  ///< The same, as an editor sends it.
  int utf16_units;
};

TEST_F(Showing, RangesAreRightHoweverTheFileWasSaved) {
  const std::string head = "int wrap(int head, int size) { int next = head; if (";
  const std::string rest = "next > size)\r\n\tnext = 0;\r\n\treturn next;\r\n}\r\n";
  for (const SavedFile& file : std::vector<SavedFile>{{"\xEF\xBB\xBF/*é😀*/\t", "/*é😀*/\t", 8},
                                                      {"/*\xE9\xE8*/", "/*éè*/", 6},
                                                      {"/*\xE9\xE8*/", "/*\uFFFD\uFFFD*/", 6}}) {
    project.write("wrap.c", file.start + head + rest);
    ASSERT_EQ(project.sh("culprit run").status, 1);
    for (const std::string encoding : {"utf-8", "utf-16"}) {
      const json offer = {{"general", {{"positionEncodings", {encoding}}}}};
      EXPECT_EQ(start({{"capabilities", offer}})["positionEncoding"], encoding);
      editor->open(source, file.decoded + head + rest);
      wait_for_state("failing");
      editor->settle();
      const int column =
          head.size() + (encoding == "utf-8" ? file.decoded.size() : file.utf16_units);
      EXPECT_EQ(best()["range"], span(0, column, 0, column + 11)) << file.decoded << encoding;
      EXPECT_EQ(ask("inlayHint")[0]["position"]["character"], column + 12);

      edit(span(0, column, 0, column + 1), "n");
      EXPECT_EQ(best_line(), 0) << "the edit was applied to another character";
    }
  }
}

TEST_F(Showing, MarkupInNamesPathsAndSourceStaysText) {
  const std::string file = "[a](b) <i> é#.c";
  fs::rename(source, project.root() / file);
  project.replace("culprit.toml", "wrap.c", "\"" + file + "\"");
  project.replace("culprit.toml", "\"last\"", R"("` <img src=x> \u001b[31m")");
  project.replace(file, "next > size", R"(next > size + 0 * sizeof("<b>|`"))");
  start();
  editor->execute("culprit.run");
  json at = document(project.root() / file);
  at["position"] = best(project.root() / file)["range"]["start"];
  const std::string hover = editor->request("textDocument/hover", at)["contents"]["value"];
  EXPECT_THAT(
      hover, AllOf(HasSubstr(R"(\` \<img src=x>)"), HasSubstr(R"(\<b>|\`)"),
                   HasSubstr(R"("<b>\|`") ``)"), Not(HasSubstr("\x1b")), Not(HasSubstr("[a](b)"))));
  for (const auto& [uri, list] : editor->diagnostics) {
    EXPECT_THAT(list.dump(), Not(HasSubstr("\\u001b")));
  }
}

TEST_F(Showing, AFolderBehindASymbolicLinkKeepsTheEditorsName) {
  const fs::path link = project.root().parent_path() / "my link";
  fs::create_directory_symlink(project.root(), link);
  start(initialize_params({link}));
  editor->execute("culprit.run");
  EXPECT_NE(best(link / "wrap.c"), nullptr);
  editor->open(source, buggy_source);
  editor->settle();
  EXPECT_EQ(best_line(), fault);
  EXPECT_EQ(best(link / "wrap.c"), nullptr);
}

TEST_F(Showing, SettingsTakeEffectAtOnce) {
  start_and_run();
  editor->notify("workspace/didChangeConfiguration", json::parse(R"({"settings":
      {"culprit": {"top": 1, "codeLens": false, "inlayHints": false}}})"));
  EXPECT_THAT(ask("codeLens"), IsEmpty());
  EXPECT_THAT(ask("inlayHint", fault), IsEmpty());
  EXPECT_EQ(editor->diagnostics[protocol::to_uri(source)].size(), 1U);
}

TEST_F(Showing, NotThisLineReranksAndIsRemembered) {
  start_and_run();
  edit(span(0, 0, 0, 0), "\n");
  editor->request("workspace/executeCommand", ask("codeAction", fault + 1)[0]["command"]);
  const int next_best = best_line();
  EXPECT_THAT(next_best, AllOf(Not(-1), Not(fault + 1)));

  start();
  wait_for_state("failing");
  EXPECT_EQ(best_line(), next_best - 1);
  editor->execute("culprit.restore");
  EXPECT_EQ(best_line(), fault);
}

TEST_F(Showing, TheGraphsNodesLeadToLines) {
  start_and_run();
  EXPECT_THAT(editor->request("culprit/graph", fault_target)["svg"].get<std::string>(),
              HasSubstr("#line=" + std::to_string(fault + 1)));
  json nowhere = fault_target;
  nowhere["testedLine"] = 99;
  EXPECT_EQ(editor->await(editor->send("culprit/graph", nowhere))["error"]["code"], -32803);
  EXPECT_EQ(editor->request("culprit/locate", nowhere), nullptr);
}

}  // namespace
}  // namespace culprit::test
