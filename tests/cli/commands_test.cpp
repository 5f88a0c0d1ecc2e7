// run, report, explain, graph and debug, as a user types them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "tests/cli/subject.h"

namespace culprit::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Subject clamp() {
  return {R"(int clamp(int x, int low, int high) {
  if (x < low) return low;
  if (x > high)
    return low;  // FAULT
  return x;
})",
          {"clamp(-1, 0, 9) == 0", "clamp(4, 0, 9) == 4", "clamp(12, 0, 9) == 9"}};
}

TEST(Commands, TheExampleIsDiagnosedWithoutConfigurationAndLeftUntouched) {
  const Scratch project;
  project.copy_example("ring");
  const std::string listing = "find . -printf '%p %s %T@\\n' | sort";
  const std::string before = project.sh(listing).out;
  const std::string fault =
      fmt::format("src/ring.cpp:{}", project.line_of("src/ring.cpp", "head_ > slots_.size()"));

  const Output run = project.sh("culprit run");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(
      run.out,
      AllOf(HasSubstr("2 of 7 tests fail: Ring.FillThenDrain and Ring.WrapsAtCapacity"),
            HasSubstr("\n1. " + fault),
            HasSubstr("head_ == slots_.size() here (2 and 2) in both failing tests."),
            HasSubstr("head_ < slots_.size()"), HasSubstr("head_ was last written at line 17"),
            HasSubstr("Likeliest functions: Ring::pop")));
  EXPECT_THAT(run.out, Not(HasSubstr("ring_test.cpp:")));
  EXPECT_THAT(run.err, HasSubstr("Testing"));
  EXPECT_EQ(project.sh(listing).out, before);
  EXPECT_EQ(project.sh("culprit report").out, run.out);
  EXPECT_THAT(
      project.sh("cd src && culprit explain ring.cpp:18:7").out,
      AllOf(ContainsRegex("> +1 +0 +0% +head_ == slots_.size"),
            ContainsRegex("1 +6 +100% +head_ < slots_.size"), HasSubstr("slots_.size() = 2"),
            HasSubstr("line 18 left as it was\n   ring.cpp:15: Ring.FillThenDrain throws")));

  project.replace("src/ring.cpp", "head_ > slots_", "head_ >= slots_");
  EXPECT_THAT(project.sh("culprit report").out, HasSubstr("Out of date: src/ring.cpp"));
  const Output fixed = project.sh("culprit run");
  EXPECT_EQ(fixed.status, 0);
  EXPECT_EQ(fixed.out, "7 tests pass\n");
}

TEST(Commands, JsonKeepsTheContractAndEveryMethodScoresByItsFormula) {
  const Subject project = clamp();
  const nlohmann::json report = project.json();
  EXPECT_EQ(report["version"], 1);
  EXPECT_EQ(report["tests"][1]["name"], "clamp(12, 0, 9) == 9");
  EXPECT_EQ(report["tests"][1]["verdict"], "failed");
  double total = 0;
  std::set<int> lines;
  for (const auto& suspect : report["suspects"]) {
    EXPECT_EQ(suspect["file"], "lib.c");
    EXPECT_TRUE(suspect["fixes"].is_array());
    EXPECT_FALSE(suspect["explanation"].get<std::string>().empty());
    total += suspect["probability"].get<double>();
    lines.insert(suspect["line"].get<int>());
  }
  EXPECT_NEAR(total, 1, 1e-9);
  EXPECT_THAT(lines, ElementsAre(2, 3, 4));
  EXPECT_EQ(report["suspects"].size(), 3U);

  // The second test runs in the one failing test, and in one of the two passing ones.
  for (const auto& [method, score] : std::map<std::string, double>{{"ochiai", 1 / std::sqrt(2.0)},
                                                                   {"tarantula", 2.0 / 3},
                                                                   {"dstar", 1},
                                                                   {"op2", 2.0 / 3}}) {
    const nlohmann::json ranked = project.json("report --method " + method);
    EXPECT_NEAR(project.suspect(ranked, "x > high").first["score"].get<double>(), score, 1e-9)
        << method;
    EXPECT_EQ(project.suspect(ranked).second, 1U) << method;
  }
  EXPECT_EQ(project.suspect(project.json("report --method rankcp"), "x > high").second, 1U);
  EXPECT_EQ(project.json("report --top 1")["suspects"].size(), 1U);
  EXPECT_EQ(project.sh("culprit report --format json --output ../report.json").out, "");
  EXPECT_EQ(nlohmann::json::parse(project.read("../report.json")), report);
}

TEST(Commands, MistakesExitWithStatus2AndSayWhatToDo) {
  const Subject project = clamp();
  const auto complaint = [&](const std::string& command) {
    const Output output = project.sh("culprit " + command);
    EXPECT_EQ(output.status, 2) << command;
    EXPECT_EQ(output.out, "") << command;
    return output.err;
  };
  EXPECT_THAT(complaint("report"), HasSubstr("Run `culprit run`"));
  EXPECT_THAT(complaint("run nowhere"), HasSubstr("nowhere"));
  EXPECT_THAT(complaint("run --method best"), HasSubstr("ochiai"));
  project.json();
  EXPECT_THAT(complaint("explain lib.c"), HasSubstr("FILE:LINE"));
  EXPECT_THAT(complaint("explain lib.c:5"), HasSubstr("lib.c:5 is not a suspect"));
  EXPECT_THAT(complaint("explain other.c:5"), HasSubstr("no file other.c"));
  EXPECT_THAT(complaint("graph lib.c --function clip"), HasSubstr("The file has clamp."));
  EXPECT_THAT(complaint("debug 9"), HasSubstr("3 suspects"));
  EXPECT_THAT(complaint("report --focus nothing"), HasSubstr("no test named nothing"));
  EXPECT_THAT(complaint("report > /dev/full"), HasSubstr("cannot write"));
}

TEST(Commands, GraphGivesNodesStatesParentsAndTables) {
  const Subject project = clamp();
  project.json();
  const nlohmann::json nodes =
      project.json("graph lib.c --function clamp")["functions"][0]["nodes"];
  const nlohmann::json& predicate = nodes[4];
  EXPECT_EQ(predicate["source"], "x > high");
  EXPECT_EQ(predicate["states"], nlohmann::json({"x < high", "x == high", "x > high", "not run"}));
  EXPECT_EQ(predicate["syntax"],
            nlohmann::json({"Function", "CompoundStmt", "IfStmt", "BinaryOperator"}));
  EXPECT_EQ(nodes[3]["parents"][0]["kind"], "control");
  std::map<std::string, double> table;
  for (const auto& row : predicate["table"]) table[row["state"]] = row["probability"];
  EXPECT_THAT(table, ElementsAre(testing::Pair("x < high", 1), testing::Pair("x > high", 0)));
  EXPECT_THAT(project.sh("culprit graph lib.c --format svg").out,
              AllOf(HasSubstr("<svg"), HasSubstr("x &gt; high")));
}

TEST(Commands, MarkupAndEscapeCodesStayText) {
  const Subject project(
      "\xef\xbb\xbfint odd(const char* s) { return s == \"</td>\\\\N&\x1b[31m\xe9\"; }  // "
      "FAULT\r\n",
      {"odd(\"\x1b[2J<b>\")"});
  const Output run = project.sh("culprit run");
  EXPECT_THAT(run.out,
              AllOf(HasSubstr("\\x1b[2J<b>"), HasSubstr("   int odd("), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(run.err, Not(HasSubstr("\x1b")));
  const Output picture = project.sh("culprit graph lib.c --format svg");
  EXPECT_EQ(picture.status, 0) << picture.err;
  EXPECT_THAT(picture.out, HasSubstr(R"(&lt;/td&gt;\\N&amp;\x1b[31m)"));
  EXPECT_EQ(project.suspect(project.json("report")).second, 1U);
}

TEST(Commands, ColourIsForATerminalThatWantsIt) {
  const Subject project = clamp();
  project.json();
  const auto on_terminal = [&](const std::string& settings) {
    return project.sh("TERM=xterm NO_COLOR= " + settings + " script -qc 'culprit report' /dev/null")
        .out;
  };
  EXPECT_THAT(on_terminal(""), HasSubstr("\x1b[1mlib.c:4\x1b[0m"));
  for (const std::string& plain : {on_terminal("NO_COLOR=1"), on_terminal("TERM=dumb"),
                                   project.sh("TERM=xterm culprit report | cat").out}) {
    EXPECT_THAT(plain, AllOf(HasSubstr(" lib.c:4 "), Not(ContainsRegex("\x1b\\[[0-9;]*m"))));
  }
}

TEST(Commands, PlacesCanBeOpenedFromWhereTheCommandWasTyped) {
  const Subject project = clamp();
  EXPECT_THAT(project.sh("cd .. && culprit run project").out, HasSubstr(" project/lib.c:4 "));
  EXPECT_THAT(project.sh("mkdir sub && cd sub && culprit report").out, HasSubstr(" ../lib.c:4 "));
}

TEST(Commands, TheEndingOfTheOutputChoosesTheFormat) {
  const Subject project = clamp();
  project.json();
  for (const auto& [file, start] : std::map<std::string, std::string>{{"r.html", "<!DOCTYPE html>"},
                                                                      {"r.md", "## Culprit"},
                                                                      {"r.sarif", "{\n \"$schema"},
                                                                      {"r.txt", "1 of 3"}}) {
    EXPECT_EQ(project.sh("culprit report --output ../" + file).status, 1);
    EXPECT_THAT(project.read("../" + file), testing::StartsWith(start));
  }
  const Output bare =
      project.sh("culprit=$(command -v culprit); PATH=/nowhere $culprit report --format html");
  EXPECT_THAT(bare.out, AllOf(HasSubstr("return low;"), Not(HasSubstr("<svg"))));
  EXPECT_THAT(bare.err, HasSubstr("graphviz package"));
}

TEST(Commands, TiesHaveOneOrderThatIsNotTheFiles) {
  std::string library = "int cells[12];\nint fill(void) {\n";
  for (int i = 0; i < 12; ++i) library += fmt::format("  cells[{}] = 1;\n", i);
  const Subject project(library + "return 0; }", {"fill()"});
  const auto order = [&](const std::string& command) {
    std::vector<int> lines;
    const nlohmann::json report = project.json(command + " --method ochiai");
    for (const auto& suspect : report["suspects"]) lines.push_back(suspect["line"]);
    return lines;
  };
  const std::vector<int> first = order("run");
  EXPECT_FALSE(std::ranges::is_sorted(first) || std::ranges::is_sorted(first, std::greater()));
  project.sh("culprit clean");
  EXPECT_EQ(order("run"), first);
}

class Debugging : public testing::TestWithParam<std::string> {};

TEST_P(Debugging, StopsAtTheSuspiciousExecution) {
  const Subject project(R"(int total(int n) {
  int sum = 0, step = 1;
  for (int i = 0; i < n; ++i) {
    if (i > 40)  // CONDITION
      step = 2;
    int part = step;  // STATEMENT
    sum += part;
  }
  return sum;
})",
                        {"total(5) == 5", "total(41) == 41", "total(50) == 50"});
  project.json();
  const bool is_gdb = GetParam() == "gdb";
  for (const char* marker : {"CONDITION", "STATEMENT"}) {
    const std::uint32_t line = project.line_of("lib.c", marker);
    const Output session = project.sh(fmt::format(
        "culprit debug lib.c:{} --debugger {} -- --batch {}", line, GetParam(),
        is_gdb ? "-ex 'frame' -ex 'output i'" : "-o 'frame info' -o 'frame variable i'"));
    EXPECT_THAT(session.out, ContainsRegex(fmt::format("lib.c:{}[^0-9]", line))) << session.err;
    EXPECT_THAT(session.out, testing::EndsWith(is_gdb ? "\n41" : "i = 41\n")) << session.err;
  }
}

INSTANTIATE_TEST_SUITE_P(With, Debugging, testing::Values("gdb", "lldb-22"), [](const auto& info) {
  return info.param.substr(0, info.param.find('-'));
});

TEST(Commands, DebugFindsTheProcessAndItsInputBehindAScript) {
  const Scratch project({{"tool.c", R"(
    #include <stdio.h>
    #include <stdlib.h>
    int main(void) {
      int n = 0;
      scanf("%d", &n);
      return n > atoi(getenv("LIMIT"));
    })"},
                         {"culprit.toml", R"(
    build = "$CC tool.c -o tool"
    test = [{ name = "small", command = "echo 1 | LIMIT=5 ./tool" },
            { name = "large", command = "echo 7 | LIMIT=5 ./tool 'an argument'" }])"}});
  ASSERT_EQ(project.sh("culprit run").status, 1);
  const auto launch = nlohmann::json::parse(project.sh("culprit debug 1 --print").out);
  EXPECT_THAT(launch["program"].get<std::string>(), testing::EndsWith("/tool"));
  EXPECT_EQ(launch["args"], nlohmann::json({"an argument"}));
  EXPECT_EQ(launch["env"]["LIMIT"], "5");
  EXPECT_EQ(read_file(launch["stdin"].get<std::string>()), "7\n");
}

}  // namespace
}  // namespace culprit::test
