// Chooses the units to compile, so that a round's most promising lines can be changed.
#pragma once

#include "analysis/experiment/laboratory.h"

namespace culprit::experiment {

struct Cover {
  std::set<std::string> files;
  std::vector<UnitKey> units;  ///< The slowest first.
};

/// Takes files in order of their lines' value for what they cost, as far as `allowance` goes, and
/// at least one. A file that no unit can be compiled for comes free, and with none.
Cover choose_units(Laboratory& lab, const std::map<SourceLine, double>& values, double allowance);

}  // namespace culprit::experiment
