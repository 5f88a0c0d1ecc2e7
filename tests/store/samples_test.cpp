// What each release wrote must open in every later one. samples/make writes the samples.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "analysis/pipeline/pipeline.h"
#include "tests/store/fixture.h"

namespace culprit::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

fs::path samples_folder() { return repository_root() / "tests/store/samples"; }

std::vector<std::string> releases() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(samples_folder())) {
    if (entry.is_directory()) names.push_back(entry.path().filename());
  }
  return names;
}

/// A project with the sample store, and the sources that the store holds.
class Sample : public testing::TestWithParam<std::string>, public Scratch {
 protected:
  Sample() {
    fs::create_directories(project_.state);
    fs::copy_file(samples_ / "store.sqlite", project_.state / "store.sqlite");
    for (const auto& [path, text] : tested_sources(project_)) write(path, text);
  }

  /// Expects the example's verdicts, and its fault in first place.
  nlohmann::json expect_diagnosis(const std::string& options = "") const {
    const Output output = sh("culprit report --format json " + options);
    EXPECT_EQ(output.status, 1) << output.err;
    EXPECT_EQ(verdicts(output.out).size(), 7);
    EXPECT_THAT(verdicts(output.out), Contains(Pair("Ring.WrapsAtCapacity", "failed")));
    EXPECT_THAT(verdicts(output.out), Contains(Pair("Ring.KeepsOrder", "passed")));
    nlohmann::json report = nlohmann::json::parse(output.out);
    EXPECT_EQ(report["suspects"][0]["line"], line_of("src/ring.cpp", "head_ > slots_"));
    EXPECT_THAT(report["suspects"][0]["explanation"].get<std::string>(), HasSubstr("(2 and 2)"));
    return report;
  }

  const fs::path samples_ = samples_folder() / GetParam();
  const Project project_{root(), state() / open_project(root()).state.filename()};
};

TEST_P(Sample, OfTheStoreKeepsItsResultsHistoryDismissalAndFix) {
  const nlohmann::json report = expect_diagnosis();
  EXPECT_EQ(latest_knowledge(project_)->last_green.size(), 2);
  for (const nlohmann::json& suspect : report["suspects"]) {
    EXPECT_NE(suspect["line"], line_of("src/ring.cpp", "++head_"));
  }
  EXPECT_EQ(report["suspects"][0]["fixes"][0]["verified"], true);
  sh("culprit fix --apply 1");
  EXPECT_THAT(read("src/ring.cpp"), Not(HasSubstr("head_ > slots_")));
}

TEST_P(Sample, OfABundleIsImported) {
  fs::copy_file(samples_ / "ring.culprit", root() / "ring.culprit");
  const Output output = sh("culprit clean && culprit import ring.culprit");
  ASSERT_EQ(output.status, 0) << output.err;
  expect_diagnosis();
}

TEST_P(Sample, OfAModelRanks) {
  fs::copy_file(samples_ / "ring.model", root() / "ring.model");
  EXPECT_NE(expect_diagnosis("--model ring.model")["suspects"][0]["probability"],
            expect_diagnosis()["suspects"][0]["probability"]);
}

INSTANTIATE_TEST_SUITE_P(Release, Sample, testing::ValuesIn(releases()));

}  // namespace
}  // namespace culprit::test
