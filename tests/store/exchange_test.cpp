// record, export, import and clean, as a CI job would use them.
#include <gmock/gmock.h>

#include "analysis/pipeline/pipeline.h"
#include "tests/store/fixture.h"

namespace culprit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

constexpr const char* build = "make -s CC=culprit-cc\n";

TEST(Shards, FourGoogleTestShardsGiveTheDiagnosisOfOneRun) {
  const Scratch ring;
  ring.copy_example("ring");
  const Output output = ring.sh(R"sh(
    set -e
    cp -r . ../elsewhere
    culprit-c++ -std=c++17 -Isrc src/ring.cpp tests/ring_test.cpp -lgtest_main -lgtest -o ring_test
    culprit record -- ./ring_test || test $? = 1
    culprit report --format json >../whole.json || true
    for shard in 0 1 2 3; do
      export CULPRIT_STATE=$PWD/../shard-$shard
      GTEST_TOTAL_SHARDS=4 GTEST_SHARD_INDEX=$shard culprit record -- ./ring_test || test $? = 1
      culprit export ../$shard.bundle
    done
    cd ../elsewhere
    export CULPRIT_STATE=$PWD/../importer
    culprit import ../0.bundle
    culprit report --format json >../one.json || true
    culprit import ../1.bundle ../2.bundle ../3.bundle
    culprit report --format json >../forward.json || true
    culprit clean
    for shard in 3 1 3 0 2 1; do culprit import ../$shard.bundle; done
    culprit report --format json >../shuffled.json || true)sh");
  ASSERT_EQ(output.status, 0) << output.err;
  const std::string whole = ring.read("../whole.json");
  EXPECT_THAT(whole, HasSubstr("\"explanation\""));
  EXPECT_LT(verdicts(ring.read("../one.json")).size(), verdicts(whole).size());
  EXPECT_EQ(without_commands(ring.read("../forward.json")), without_commands(whole));
  EXPECT_EQ(ring.read("../shuffled.json"), ring.read("../forward.json"));
}

TEST(Record, ExitsAsTheCommandDidAndKeepsOnlyCurrentResults) {
  const Calc calc;
  calc.break_clamp();
  calc.expect(0, build);
  calc.expect(0, "culprit record -- ./unit sum & culprit record -- ./unit 'clamp mid'; wait $!");
  EXPECT_EQ(
      calc.expect(7,
                  "culprit record --name high -- sh -c \"echo out; ./unit 'clamp high' || exit 7\"")
          .out,
      "out\n");
  EXPECT_THAT(verdicts(calc.report()),
              ElementsAre(Pair("high", "failed"), Pair("unit clamp mid", "passed"),
                          Pair("unit sum", "passed")));

  EXPECT_THAT(calc.expect(2, "culprit record -- true").err, HasSubstr("culprit-cc"));
  EXPECT_THAT(calc.expect(5, "culprit record -- sh -c 'exit 5'").err, HasSubstr("no trace"));
  EXPECT_THAT(calc.expect(2, "culprit record").err, HasSubstr("command"));

  calc.replace("src/calc.c", "low;  // FAULT", "high;");
  const Output output = calc.expect(0, std::string(build) + "culprit record -- ./unit weight");
  EXPECT_THAT(output.err, HasSubstr("Dropped 3 earlier results, from before src/calc.c changed"));
  EXPECT_THAT(verdicts(calc.report()), ElementsAre(Pair("unit weight", "passed")));
}

TEST(Import, AFailureOutweighsAPassInEitherOrder) {
  const Calc calc;
  calc.expect(0, std::string(build) + R"sh(
    record() { culprit clean; culprit record --name t -- sh -c "$2"; culprit export ../$1; }
    record pass './unit sum'
    record fail './unit sum; exit 1'
    record other './unit weight; exit 1')sh");
  const auto merged = [&](const std::string& order) {
    calc.expect(0, "culprit clean; for name in " + order + "; do culprit import ../$name; done");
    return calc.report();
  };
  const std::string first = merged("pass fail other");
  EXPECT_THAT(verdicts(first), ElementsAre(Pair("t", "failed")));
  EXPECT_THAT(first, HasSubstr("t failed in one run and passed in another"));
  EXPECT_EQ(merged("other fail pass"), first);
  EXPECT_EQ(merged("fail pass pass other fail"), first);
}

TEST(Import, TakesARunToAnotherCheckoutButNotToOtherSources) {
  const Calc tested;
  tested.break_clamp();
  tested.replace("culprit.toml", "'clamp high'", "'clamp high' || { echo $API_TOKEN; exit 1; }");
  tested.replace("culprit.toml", "\"sum\"", "\"sum hunter2hunter2\"");
  tested.expect(0, "export API_TOKEN=hunter2hunter2; culprit run; culprit export ../bundle");
  const std::string import = "culprit import " + (tested.root() / "../bundle").string();

  const Calc other;
  EXPECT_THAT(other.expect(2, import).err, HasSubstr("other sources: src/calc.c differs"));
  other.break_clamp();
  EXPECT_THAT(other.expect(2, import + " Makefile").err,
              HasSubstr("cannot import Makefile: it is not a Culprit bundle"));
  EXPECT_THAT(other.expect(2, "mv tests t; " + import + "; s=$?; mv t tests; exit $s").err,
              HasSubstr("tests/main.c is missing"));
  EXPECT_THAT(
      other.expect(2, "mv src ..; ln -s ../src; " + import + "; s=$?; rm src; mv ../src .; exit $s")
          .err,
      HasSubstr("leads out of the project"));
  EXPECT_FALSE(latest_diagnosis(other.project()));

  other.expect(0, import);
  const Diagnosis diagnosis = *latest_diagnosis(other.project());
  const auto fault =
      std::ranges::find(diagnosis.suspects, other.line_of("src/calc.c", "FAULT"), &Suspect::line);
  ASSERT_LT(fault - diagnosis.suspects.begin(), 2);  // It, or the condition that leads to it.
  EXPECT_THAT(fault->source, HasSubstr("FAULT"));
  for (const TestCase& test : diagnosis.tests) EXPECT_FALSE(test.reproduce);
  EXPECT_THAT(tested.report(), HasSubstr("hunter2"));
  EXPECT_THAT(other.report(), Not(HasSubstr("hunter2")));
  EXPECT_EQ(other.run(1).size(), 5);  // Imported verdicts are never taken as this machine's.
}

TEST(Clean, RemovesTheStateAndNothingElse) {
  const Calc calc;
  calc.run(0);
  const fs::path state = calc.project().state;
  fs::create_directory_symlink(calc.root(), state / "link");
  write_file(state / "locked/file", "");
  fs::permissions(state / "locked", fs::perms::none);
  write_file(calc.state() / "other-project/file", "");
  calc.expect(0, "cd src && culprit clean");
  EXPECT_EQ(calc.sh("ls ../state").out, "other-project\n");
  EXPECT_EQ(calc.run(0).size(), 5);
}

}  // namespace
}  // namespace culprit::test
