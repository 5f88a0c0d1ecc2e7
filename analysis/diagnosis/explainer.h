// Says in plain words why a line is suspicious.
#pragma once

#include <map>

#include "analysis/diagnosis/ranking.h"

namespace culprit {

class Explainer {
 public:
  /// The fusion, which may be null, adds what its evidence has to say.
  Explainer(const Inquiry& inquiry, const Fusion* fusion) : inquiry_(inquiry), fusion_(fusion) {}

  Explanation explain(const RankedLine& line);

 private:
  const Course& course_of(const Failure& failure);

  const Inquiry& inquiry_;
  const Fusion* fusion_;
  std::map<const Failure*, Course> other_courses_;
};

}  // namespace culprit
