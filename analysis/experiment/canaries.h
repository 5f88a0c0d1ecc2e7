// Tells a cure from a change that only keeps a test from failing.
//
// Where the product itself gives the verdict, as an interpreter does for its test scripts, a change
// may disable the assertions. A canary is a passing test together with a change that makes it fail
// in the same words as the failing test. Beside a true cure it still fails.
#pragma once

#include "analysis/experiment/screen.h"

namespace culprit::experiment {

/// A change that is woven into the layer, and a passing test that comes to it.
struct Canary {
  SourceLine line;
  CulpritChoice choice{};
  TestId test = 0;
};

/// For one layer. Thread-safe.
class Canaries {
 public:
  Canaries(Trials& trials, std::vector<Canary> candidates)
      : trials_(trials), candidates_(std::move(candidates)) {}

  /// Whether the change on this line lets all canaries pass.
  bool are_silenced(const Worker& worker, const Rig& rig, const Version& version,
                    const SourceLine& line);

 private:
  std::vector<Canary> find(const Worker& worker, const Rig& rig, const std::string& layer);
  std::optional<Run> run(const Worker& worker, const Canary& canary, Version version);

  Trials& trials_;
  std::vector<Canary> candidates_;
  std::mutex mutex_;
  std::optional<std::vector<Canary>> chosen_;
};

}  // namespace culprit::experiment
