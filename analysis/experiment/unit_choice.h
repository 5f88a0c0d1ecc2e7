// Chooses the units to compile, so that a round's most promising lines can be changed.
#pragma once

#include "analysis/experiment/laboratory.h"

namespace culprit::experiment {

struct Cover {
  /// Those that the units hold, and those that no unit can be compiled for.
  std::set<SourceLine> lines;
  std::vector<UnitKey> units;  ///< The slowest first.
};

/// Takes units in order of the value that they add for what they cost, as far as `allowance` goes,
/// and at least one.
Cover choose_units(Laboratory& lab, const std::map<SourceLine, double>& values, double allowance);

}  // namespace culprit::experiment
