// Says in plain words why a line is suspicious.
#pragma once

#include <map>

#include "analysis/diagnosis/ranking.h"
#include "analysis/evidence/dependences.h"

namespace culprit {

class Explainer {
 public:
  explicit Explainer(const Inquiry& inquiry) : inquiry_(inquiry) {}

  Explanation explain(const RankedLine& line);

 private:
  const Inquiry& inquiry_;
  std::map<const Failure*, std::vector<Dependence>> dependences_;
};

}  // namespace culprit
