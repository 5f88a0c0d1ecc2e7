// The first and quickest look at a change: what it does to one failing test.
#pragma once

#include <deque>

#include "analysis/experiment/trials.h"

namespace culprit::experiment {

enum class Effect { inert, changed, fatal, improved, cured, switched_off };

/// A failing test, a way of running it, and how that goes with nothing changed.
struct Rig {
  TestId test = 0;
  Manner manner;
  Run unchanged;
  bool repeats_output = false;
  std::string expected_output;
  /// By slot, the executions that come before the place at which the process forks.
  std::vector<std::uint32_t> executions_before;

  double cost() const { return Budget::cost_of_run(unchanged.steps) * (manner.fork_at ? 1 : 3); }
  /// Whether the product itself may be what says that the test failed.
  bool has_hidden_oracle = false;
};

/// For one layer with changes woven in.
class Screen {
 public:
  Screen(Trials& trials, const Suite& suite, std::string layer, std::uint32_t slot_count)
      : trials_(trials), suite_(suite), layer_(std::move(layer)), slot_count_(slot_count) {}

  /// Returns false if the test does not fail in the sandbox. Thread-safe, but not with the others.
  bool add_test(const Worker& worker, TestId test);

  /// For each test that comes to any of the slots, the quickest rig that does.
  std::vector<const Rig*> rigs_for(const std::vector<CulpritChoice>& choices) const;

  Effect effect_of(const Worker& worker, const Rig& rig, const Version& version) const;

 private:
  std::optional<Rig> rig_for(const Worker& worker, TestId test, Manner manner,
                             const Rig* model) const;
  bool is_switched_off(const Rig& rig, const Run& run) const;

  Trials& trials_;
  const Suite& suite_;
  std::string layer_;
  std::uint32_t slot_count_;
  std::mutex mutex_;
  std::map<TestId, std::vector<Rig>> rigs_;  ///< Quickest first.
};

}  // namespace culprit::experiment
