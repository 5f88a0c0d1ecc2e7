// The test programs with a round's changes woven in.
#pragma once

#include "analysis/experiment/laboratory.h"
#include "analysis/experiment/schemata.h"

namespace culprit::experiment {

class WovenBuild {
 public:
  WovenBuild(Laboratory& lab, const std::vector<const Proposal*>& proposals,
             const std::vector<UnitKey>& units);
  WovenBuild(const WovenBuild&) = delete;
  WovenBuild& operator=(const WovenBuild&) = delete;
  ~WovenBuild();

  /// Why there are no programs, or empty.
  const std::string& obstacle() const { return obstacle_; }
  const std::string& layer() const { return layer_; }
  const Schemata& schemata() const { return schemata_; }

  /// Without the tests that would run a changed function as it was.
  Tests runnable(Tests tests) const;

 private:
  Objects compile(const std::vector<UnitKey>& units);
  void link(const std::vector<const Proposal*>& proposals, const Objects& objects);

  Laboratory& lab_;
  Texts sources_;
  Schemata schemata_{sources_};
  std::string layer_;
  std::set<std::string> stale_binaries_;
  std::string obstacle_;
  std::mutex mutex_;
};

}  // namespace culprit::experiment
