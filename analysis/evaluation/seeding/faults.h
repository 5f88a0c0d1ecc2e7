// Small edits that may break a program.
#pragma once

#include "analysis/evaluation/seeding/sites.h"

namespace culprit::evaluation {

struct Fault {
  std::string kind;  ///< "operator", "constant", "variable", "negated", "dropped" or "deleted".
  FileEdit edit;     ///< Leaves every line where it is.
  /// The edited line, or if no code is left on it, the executable lines just before and after.
  std::vector<SourceLine> lines;
};

/// At most `most` faults in the sites that are reached. The kinds take turns, and no line has a
/// second fault before each has had one.
std::vector<Fault> propose_faults(const std::vector<Site>& sites, std::size_t most, Chance& chance);

}  // namespace culprit::evaluation
