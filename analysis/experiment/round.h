// One round of experiments: many changes compiled once, and then tried one by one.
#pragma once

#include "analysis/experiment/agenda.h"
#include "analysis/experiment/oracle.h"
#include "analysis/experiment/woven_build.h"

namespace culprit::experiment {

class Round {
 public:
  /// Told of each edit that has passed all the tests that it was tried on.
  using OnFix = std::function<void(const Worker&, const Ledger::Entry&)>;

  /// Builds the programs. Marks the experiments that cannot be made as done.
  Round(Laboratory& lab, std::vector<Experiment> experiments, const std::vector<UnitKey>& units);

  /// Why nothing could be tried, or empty.
  const std::string& obstacle() const { return obstacle_; }

  /// `is_worthwhile` is asked before each experiment.
  void run(const std::function<bool(const Experiment&)>& is_worthwhile, const OnFix& on_fix);

 private:
  struct Planned {
    Experiment experiment;
    std::vector<CulpritChoice> choices;
    std::vector<const Rig*> rigs;
  };

  /// A change under which one failing test has passed.
  struct Hit {
    const Experiment* experiment = nullptr;
    TestId test = 0;
    std::uint32_t number = 0;
  };

  void choose_tests();
  void plan();
  void study_oracle();
  bool excuses_a_case(const Worker& worker, const Rig& rig, const Proposal& proposal);
  Effect effect_of(const Worker& worker, const Rig& rig, const Version& version,
                   const SourceLine& line);

  void try_window(const Worker& worker, const Planned& planned);
  void try_throughout(const Worker& worker, const Planned& planned, const OnFix& on_fix);
  void note_lead(const Idea& idea);

  void follow_up(const Worker& worker, const Hit& hit, const OnFix& on_fix);
  bool postpones(const Hit& hit);
  void catch_up(const OnFix& on_fix);

  Laboratory& lab_;
  std::vector<Experiment> experiments_;
  WovenBuild build_;
  Screen screen_;
  std::optional<Oracle> oracle_;
  std::vector<Planned> planned_;
  std::map<const Idea*, Cure> window_cures_;
  std::vector<Hit> postponed_;
  /// Cures that proved to be no fix, and what finding that out cost.
  std::size_t false_hopes_ = 0;
  double spent_on_false_hopes_ = 0;
  std::string obstacle_;
  std::mutex mutex_;
};

}  // namespace culprit::experiment
