// One round of experiments: many changes compiled once, and then tried one by one.
#pragma once

#include "analysis/experiment/agenda.h"
#include "analysis/experiment/oracle.h"
#include "analysis/experiment/schemata.h"
#include "analysis/experiment/unit_choice.h"

namespace culprit::experiment {

class Round {
 public:
  /// Told of each edit that has passed all the tests that it was tried on.
  using OnFix = std::function<void(const Worker&, const Ledger::Entry&)>;

  /// Builds the programs. Marks the experiments that cannot be made as done.
  Round(Laboratory& lab, std::vector<Experiment> experiments, const std::vector<UnitKey>& units);
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;
  ~Round();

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

  Objects compile(const std::vector<UnitKey>& units);
  void link(const Objects& objects);
  void choose_tests();
  void plan();
  void study_oracle();
  bool excuses_a_case(const Worker& worker, const Rig& rig, const Proposal& proposal);
  Effect effect_of(const Worker& worker, const Rig& rig, const Version& version,
                   const SourceLine& line);

  void try_window(const Worker& worker, const Planned& planned);
  void try_throughout(const Worker& worker, const Planned& planned, const OnFix& on_fix);
  std::optional<Cure> examine(const Worker& worker, const Planned& planned, TestId cured);
  Tests runnable(Tests tests) const;
  void note_lead(const Idea& idea);

  Laboratory& lab_;
  std::vector<Experiment> experiments_;
  Texts sources_;
  Schemata schemata_{sources_};
  std::string layer_;
  std::set<std::string> stale_binaries_;  ///< They hold a woven unit, but were not linked again.
  std::optional<Screen> screen_;
  std::optional<Oracle> oracle_;
  std::vector<Planned> planned_;
  std::map<const Idea*, Cure> window_cures_;
  std::string obstacle_;
  std::mutex mutex_;
};

}  // namespace culprit::experiment
