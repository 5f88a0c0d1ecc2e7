// culprit eval as a user runs it, on tiny C projects.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/evaluation/bug.h"
#include "analysis/evaluation/collection.h"
#include "analysis/evaluation/kept_evidence.h"
#include "analysis/support/text.h"
#include "analysis/support/words.h"
#include "tests/support/scratch.h"

namespace culprit::evaluation {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

constexpr const char* clamp = R"c(#include <stdio.h>
#include <stdlib.h>
static int limit = 9;  // LIMIT
int clamp(int x) {
  if (x < 0) return 0;
  if (x > limit) {
    int excess = x - limit;
    return x -
           excess;  // RETURN
  }
  return x;
}
int main(int count, char** words) {
  int result = clamp(atoi(words[1]));
  return result != atoi(words[2]);
}
)c";

/// Each test is an argument and the result that it should give. Builds are counted in a file.
std::string config(const test::Scratch& scratch, WordList tests) {
  std::string text =
      fmt::format("build = 'echo >> {}/builds; $CC code.c -o code'\n", scratch.root().string());
  for (const std::string_view words : tests) {
    text += fmt::format("[[test]]\ncommand = './code {}'\n", words);
  }
  return text;
}

class Cases : public testing::Test, public test::Scratch {
 protected:
  Cases() {
    write("clamp/code.c", clamp);
    // The last test is wrong: it fails on the fixed program too.
    write("clamp/culprit.toml", config(*this, {"-3 0", "4 4", "12 9", "5 6"}));
  }

  void add(const std::string& name, std::string_view from, std::string_view to,
           std::string_view marker, std::string_view keys = "fixed = ''") {
    write("cases/" + name + "/buggy/code.c", replace_all(clamp, from, to));
    write("cases/" + name + "/case.toml",
          fmt::format("project = '../../clamp'\nbuggy = 'buggy'\nfaults = ['code.c:{}']\n{}\n",
                      line_of("clamp/code.c", marker), keys));
  }
  void add_wrong_return(const std::string& name, std::string_view keys = "fixed = ''") {
    add(name, "excess;  //", "excess - 1;  //", "RETURN", keys);
  }

  json eval(const std::string& arguments = "") const {
    const test::Output output = sh("culprit eval cases -j1 --format json " + arguments);
    EXPECT_EQ(output.status, 0) << output.err;
    return json::parse(output.out);
  }
  std::size_t builds() const { return read("builds").size(); }
};

TEST_F(Cases, FollowTheScoringRules) {
  add_wrong_return("a", "fixed = ''\ngroup = 'first'");
  add("b", "limit = 9", "limit = 8", "LIMIT", "fixed = ''\ngroup = 'second'");
  add("c", "x < 0", "x <= 0", "x < 0");
  add("d", "x < 0", "x <", "x < 0");
  const json report =
      eval("--paper --method ochiai --method op2 --method rankcp --signals rows.tsv");

  ASSERT_EQ(report["bugs"].size(), 2);
  const json& ranked = report["bugs"][0];
  EXPECT_EQ(ranked["failing_tests"], 1);
  EXPECT_EQ(ranked["passing_tests"], 2);
  EXPECT_EQ(ranked["executable_lines"], 7);
  // The statement that spans the faulty line ties with the line before it.
  EXPECT_EQ(ranked["methods"]["ochiai"]["rank"], 1.5);
  EXPECT_EQ(ranked["methods"]["op2"]["rank"], 1.5);
  EXPECT_EQ(ranked["methods"]["ochiai"]["function_rank"], 1);
  EXPECT_DOUBLE_EQ(ranked["methods"]["ochiai"]["exam"].get<double>(), 100 * 1.5 / 7);
  // RankCP takes the unseen nodes in order: the branch, the declaration, the return.
  EXPECT_EQ(ranked["methods"]["rankcp"]["rank"], 3);
  EXPECT_EQ(ranked["paper"]["rankcp_best"], 3);
  EXPECT_EQ(ranked["paper"]["tarantula_worst_tie"], 2);

  const json& unranked = report["bugs"][1];
  EXPECT_TRUE(unranked["methods"]["ochiai"]["rank"].is_null());
  EXPECT_EQ(unranked["paper"]["rankcp_worst"], unranked["paper"]["nodes"]);
  EXPECT_EQ(report["summary"]["methods"]["ochiai"]["top3"]["value"], 50);
  EXPECT_EQ(report["groups"]["first"]["methods"]["ochiai"]["top3"]["value"], 100);

  ASSERT_EQ(report["left_out"].size(), 2);
  EXPECT_EQ(report["left_out"][0]["reason"], "no test fails that passes on the fixed program");
  EXPECT_THAT(report["left_out"][1]["reason"].get<std::string>(),
              HasSubstr("the buggy program cannot be run"));
  EXPECT_EQ(builds(), 5) << "The fixed program is shared.";

  const std::vector<std::string> rows = split(read("rows.tsv"), "\n");
  const auto place = ranked["methods"]["fused"]["rank"].get<std::size_t>();
  EXPECT_THAT(rows.at(place),
              testing::StartsWith(fmt::format("a\tfirst\tcode.c\t{}\tclamp\t1\t0",
                                              line_of("clamp/code.c", "return x -"))));
  for (const std::string& row : rows) EXPECT_EQ(split(row, "\t").size(), 7 + signal_names().size());

  const std::string text = sh("culprit eval cases").out;
  EXPECT_THAT(text, testing::ContainsRegex("\n  ochiai +0.0 +50.0 +50.0 +50.0 +miss "));
  EXPECT_THAT(text, HasSubstr("2 bugs scored, 2 left out."));
  EXPECT_EQ(eval("--method fused --ablate")["summary"]["methods"].size(),
            1 + evidence_kinds().size());
}

TEST_F(Cases, GetTheRankThatTheUserSees) {
  add_wrong_return("a", "");
  const json methods = eval()["bugs"][0]["methods"];
  sh("cp cases/a/buggy/code.c clamp");
  const json suspects =
      json::parse(sh("culprit run clamp --no-history --format json").out)["suspects"];
  EXPECT_EQ(suspects.at(methods["fused"]["rank"].get<std::size_t>() - 1)["source"], "return x -");
}

TEST_F(Cases, TeachAModelThatRunsAndScoresCanUse) {
  // These teams' faults are always blamed on the call, which no general model would rank
  // first.
  for (const std::string group : {"one", "two/2"}) {
    add(group.substr(0, 3) + "-a", "x < 0", "x < 5", "int result", "group = '" + group + "'");
    add(group.substr(0, 3) + "-b", "excess;  //", "excess - 1;  //", "int result",
        "group = '" + group + "'");
  }
  const auto ranks = [&](const std::string& arguments) {
    std::vector<double> found;
    const json report = eval("--method tpp " + arguments);
    for (const json& bug : report["bugs"]) found.push_back(bug["methods"]["tpp"]["rank"]);
    return found;
  };
  const test::Output trained = sh("culprit train cases -j1 --held-out models");
  EXPECT_EQ(trained.out,
            "Wrote culprit.model, learned from 4 bugs.\n"
            "Wrote 2 models to models, each learned without one group.\n")
      << trained.err;
  EXPECT_THAT(ranks(""), testing::Each(testing::Gt(1)));
  EXPECT_THAT(ranks("--model culprit.model"), testing::ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(ranks("--model models --plot plot.svg"), testing::ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(read("plot.svg"), HasSubstr("4 bugs, calibration error"));
  EXPECT_EQ(sh("mv cases/two-? . && culprit train cases && cmp culprit.model models/two%2F2.model")
                .status,
            0);

  sh("cp cases/one-b/buggy/code.c clamp");
  const auto first = [&](const std::string& command) {
    return json::parse(sh("culprit " + command + " --format json").out)["suspects"][0];
  };
  const std::uint32_t blamed = line_of("clamp/code.c", "int result");
  EXPECT_NE(first("run clamp")["line"], blamed);
  EXPECT_EQ(first("report clamp --model culprit.model")["line"], blamed);
  write("clamp/culprit.toml", "model = '../culprit.model'\n" + read("clamp/culprit.toml"));
  EXPECT_EQ(first("report clamp")["line"], blamed);
  sh("truncate -s 100 culprit.model");
  EXPECT_THAT(sh("culprit report clamp").err, HasSubstr("culprit.model: the data is damaged"));
}

TEST_F(Cases, CannotTeachWithBadOptions) {
  add("a", "limit = 9", "limit = 8", "LIMIT");
  const std::pair<std::string, std::string> mistakes[] = {
      {"train cases", "there is nothing to learn from"},
      {"train cases --signal z", "there is no signal named z"},
      {"train cases --classes 0", "must each be at least 1"},
      {"train cases --weight -1", "--weight takes a number"},
      {"train cases --weight 1 --weight 2", "given 2 times for 1 folder"},
      {"train cases --held-out models", "--held-out needs groups"},
      {"eval cases --model cases", "has no model for the group"},
      {"eval cases --model clamp/code.c", "it is not a model"}};
  for (const auto& [command, message] : mistakes) {
    const test::Output output = sh("culprit " + command);
    EXPECT_EQ(output.status, 2);
    EXPECT_THAT(output.err, HasSubstr(message));
  }
}

TEST_F(Cases, RunOnlyWhenTheirContentIsNew) {
  add_wrong_return("a", "");
  add("b", "x < 0", "x < 5", "x < 0", "");
  EXPECT_EQ(eval("--only a")["bugs"].size(), 1);
  EXPECT_EQ(eval("--kept")["left_out"][0]["reason"], "not run yet");
  EXPECT_EQ(builds(), 1);
  EXPECT_EQ(eval()["bugs"].size(), 2);
  EXPECT_EQ(builds(), 2);

  sh("mv cases/b cases/renamed; touch clamp/code.c");
  add("a", "excess;  //", "excess - 1;  //", "LIMIT", "group = 'new'");
  EXPECT_TRUE(eval()["bugs"][0]["methods"]["ochiai"]["rank"].is_null());
  EXPECT_EQ(builds(), 2);

  replace("cases/a/buggy/code.c", "- 1;", "- 2;");
  eval();
  EXPECT_EQ(builds(), 3);
  eval("--fresh --only a");
  EXPECT_EQ(builds(), 4);
  sh("truncate -s 40 \"$CULPRIT_STATE\"/evaluation/evidence/*");
  EXPECT_EQ(eval("--only a")["bugs"].size(), 1);
  EXPECT_EQ(builds(), 5);
  EXPECT_EQ(sh("ls \"$CULPRIT_STATE\"/evaluation/benches").out, "");
  EXPECT_EQ(sh("ls clamp").out, "code.c\nculprit.toml\n");
}

TEST_F(Cases, ThatWereLeftOutAreRetriedOnRequest) {
  add_wrong_return("a", "");
  replace("clamp/culprit.toml", "$CC", fmt::format("test -e {}/ready && $CC", root().string()));
  EXPECT_EQ(eval()["left_out"].size(), 1);
  write("ready", "");
  EXPECT_EQ(eval()["left_out"].size(), 1);
  EXPECT_EQ(eval("--retry")["bugs"].size(), 1);
}

TEST_F(Cases, ResumeAfterAKill) {
  add_wrong_return("a", "");
  add("b", "x < 0", "x < 5", "x < 0", "");
  write("cases/b/buggy/fatal", "");
  replace(
      "clamp/culprit.toml", "$CC",
      fmt::format("cd {}; test -e \"$OLDPWD/fatal\" && test -e pid && kill -9 $(cat pid) && exit; "
                  "cd \"$OLDPWD\"; $CC",
                  root().string()));
  EXPECT_NE(sh("sh -c 'echo $$ > pid; exec culprit eval cases -j1'; s=$?; rm pid; exit $s").status,
            0);
  EXPECT_EQ(eval("--kept")["bugs"].size(), 1);
  EXPECT_EQ(eval()["bugs"].size(), 2);
  EXPECT_EQ(builds(), 3);
  EXPECT_EQ(sh("ls \"$CULPRIT_STATE\"/evaluation/benches").out, "");
}

TEST_F(Cases, SeeNothingOfTheCaseBefore) {
  add_wrong_return("a", "before = ''");
  write("cases/a/buggy/extra/extra.h", "");
  add_wrong_return("b", "");
  replace("cases/b/buggy/code.c", "#include <stdio.h>",
          "#if __has_include(\"extra/extra.h\")\n#error\n#endif");
  EXPECT_EQ(eval("--work work")["bugs"].size(), 2);

  WorkFolder work(root() / "work");
  const std::vector<Bug> bugs = find_bugs(root() / "cases", {});
  const KeptEvidence regression = read_evidence(work, bugs[0]).value();
  EXPECT_THAT(regression.knowledge->last_green, testing::ElementsAre(testing::Key("./code 12 9")));
  EXPECT_EQ(regression.evidence({}).retired->functions.size(), 1);
  const KeptEvidence plain = read_evidence(work, bugs[1]).value();
  EXPECT_EQ(plain.evidence({}).last_green, nullptr);
}

TEST_F(Cases, WithMistakesAreRefusedByLine) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"faults = [", "case.toml:2: "},
      {"fault = 'code.c:3'", "case.toml:2: unknown key 'fault'"},
      {"faults = ['code.c']", "case.toml:2: the fault 'code.c' is not FILE:LINE"},
      {"faults = ['code.c:0']", "is not FILE:LINE"},
      {"faults = ['code.c:3-4']", "is not FILE:LINE"},
      {"faults = [3]", "case.toml:2: faults takes text"},
      {"faults = ['other.c:3']", "case.toml:2: the buggy program has no file other.c"},
      {"faults = ['code.c:99']", "case.toml:2: the buggy code.c has no line 99"},
      {"faults = []", "no faulty line is given"},
      {"fixed = 'nowhere'", "case.toml:2: fixed names cases/a/nowhere, which is not a folder"},
      {"timeout = -1", "case.toml:2: timeout must be"}};
  for (const auto& [line, message] : mistakes) {
    write("cases/a/case.toml", "project = '../../clamp'\n" + line);
    const test::Output output = sh("culprit eval cases");
    EXPECT_EQ(output.status, 2);
    EXPECT_THAT(output.err, HasSubstr(message));
  }
  EXPECT_THAT(sh("culprit eval clamp").err, HasSubstr("there is no case.toml below clamp"));
  EXPECT_THAT(sh("culprit eval cases --only z").err, HasSubstr("no case in cases matches z"));
  EXPECT_THAT(sh("culprit eval cases --without z").err, HasSubstr("no kind of evidence named z"));
  EXPECT_THAT(sh("culprit eval clamp --seed 2").err, HasSubstr("--into CASES"));
  EXPECT_THAT(sh("culprit eval clamp --seed 2 --into clamp/x").err,
              HasSubstr("inside the project"));
}

/// It has no loop, so that no fault makes it hang.
constexpr const char* fares = R"c(#include <stdlib.h>
static int discount(int age, int zones) {
  int percent = 0;
  if (age < 18 && zones < 4) percent = 50;
  if (age >= 65) percent += 30;
  if (zones == 1) percent += 5;
  if (age > 120) return percent * 2;
  return percent + 1;
}
static int fare(int age, int zones, int late) {
  int cents = 200;
  int steps = 0;
  if (zones > 2) cents += 70 * zones;
  if (late) cents += 100;
  steps++;
  cents += steps;
  cents = cents * 3;
  if (!zones || age < 0) return 0;
  cents -= cents * discount(age, zones) / 100;
  steps += zones;
  if (cents > 2000) cents = 2000;
  --steps;
  if (steps != 3) cents++;
  return cents + steps;
}
int main(int count, char** words) {
  if (count != 5) return 2;
  return fare(atoi(words[1]), atoi(words[2]), atoi(words[3])) != atoi(words[4]);
}
)c";

class Seeding : public Cases {
 protected:
  Seeding() {
    write("fares/code.c", fares);
    write("fares/culprit.toml",
          config(*this, {"10 1 0 268", "70 3 1 1061", "30 5 0 1643", "10 4 0 1434", "30 0 0 0"}));
  }

  std::size_t changed_lines(const Bug& bug) const {
    const std::string text = read_file(bug.buggy / "code.c");
    std::size_t changed = 0;
    for (std::uint32_t line = 1; !culprit::line_of(fares, line).empty(); ++line) {
      changed += culprit::line_of(text, line) != culprit::line_of(fares, line);
    }
    return changed;
  }
};

TEST_F(Seeding, MakesVariedCasesThatReproduceAndRepeat) {
  const test::Output output = sh("culprit eval fares --seed 8 --into cases -j2");
  ASSERT_THAT(output.out, HasSubstr("Wrote 8 cases")) << output.err;
  EXPECT_THAT(output.err, Not(HasSubstr("did not pass")));
  std::set<std::string> kinds;
  for (const Bug& bug : find_bugs(root() / "cases", {})) {
    kinds.insert(bug.name.substr(bug.name.rfind('-')));
    EXPECT_EQ(changed_lines(bug), 1);
    const std::uint32_t line = bug.faults[0].line;
    if (bug.faults.size() > 1 || bug.name.ends_with("deleted")) continue;
    EXPECT_NE(culprit::line_of(read_file(bug.buggy / "code.c"), line),
              culprit::line_of(fares, line));
  }
  EXPECT_GE(kinds.size(), 4);
  const json report = eval("--method ochiai");
  EXPECT_EQ(report["bugs"].size(), 8);
  EXPECT_EQ(report["summary"]["methods"]["ochiai"]["misses"], 0);
  for (const json& bug : report["bugs"]) EXPECT_GT(bug["passing_tests"], 0);

  EXPECT_EQ(sh("culprit eval fares --seed 8 --into again -j1 && diff -r cases again").status, 0);
  EXPECT_THAT(sh("culprit eval fares --seed 8 --into cases").err, HasSubstr("is there already"));
  EXPECT_EQ(read("fares/code.c"), fares);
}

TEST_F(Seeding, HidesARegressionInALargeChange) {
  const test::Output output = sh("culprit eval fares --seed 2 --regression --into cases -j1");
  ASSERT_THAT(output.out, HasSubstr("Wrote 2 cases")) << output.err;
  for (const Bug& bug : find_bugs(root() / "cases", {})) {
    EXPECT_EQ(bug.before, Overlay());
    EXPECT_GE(changed_lines(bug), 15);
  }
  EXPECT_EQ(eval("--method fused")["bugs"].size(), 2);
}

TEST_F(Seeding, SaysWhyItMadeNothing) {
  write("fares/culprit.toml", config(*this, {"10 1 0 268"}));
  EXPECT_THAT(sh("culprit eval fares --seed 1 --into cases").err,
              HasSubstr("the project has 1 passing test"));
  EXPECT_FALSE(fs::exists(root() / "cases"));
}

}  // namespace
}  // namespace culprit::evaluation
