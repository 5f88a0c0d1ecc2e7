// Tells a cure from a change that only keeps a test from failing, where the product itself gives
// the verdict, as an interpreter does for its test scripts.
//
// A canary is a passing test together with a change that makes it fail in the same words as the
// failing test. Beside a true cure it still fails. A checkpoint is a condition that silences the
// canaries when it is forced: the product's assertion. A cured test comes to it at least as often
// as it did before it failed. Code that only the canaries run is the alarm, and no place for a
// cure.
#pragma once

#include "analysis/experiment/screen.h"

namespace culprit::experiment {

/// A change that is woven into the layer, and a passing test that comes to it.
struct Canary {
  SourceLine line;
  CulpritChoice choice{};
  TestId test = 0;
};

/// For one layer.
class Oracle {
 public:
  Oracle(const Worker& worker, Trials& trials, const Rig& rig, const std::string& layer,
         const std::vector<Canary>& candidates, const std::function<bool()>& has_time);

  /// Makes a checkpoint of a forced condition if it is one, and says so. Thread-safe, but not with
  /// the next.
  bool try_checkpoint(const Worker& worker, const SourceLine& line, CulpritChoice forced);

  /// Whether the change on a line lets the canaries pass. Thread-safe.
  bool silences(const Worker& worker, const Version& version, const SourceLine& line) const;

  /// For a change on a line under which the rig's test has passed. Thread-safe.
  bool is_switched_off(const Worker& worker, const Rig& rig, const Version& version,
                       const SourceLine& line) const;

  const std::vector<Canary>& canaries() const { return canaries_; }

 private:
  std::optional<Run> run(const Worker& worker, TestId test, const Version& version,
                         bool counts = false) const;

  bool is_alarm(std::uint32_t slot) const;

  Trials& trials_;
  std::string layer_;
  std::uint32_t slot_count_;
  bool prints_failures_;
  std::vector<Canary> canaries_;
  /// By canary and slot, the executions without its change and with it.
  std::vector<std::array<std::vector<std::uint32_t>, 2>> counts_;
  std::mutex mutex_;
  std::map<std::uint32_t, SourceLine> checkpoints_;  ///< By slot.
};

}  // namespace culprit::experiment
