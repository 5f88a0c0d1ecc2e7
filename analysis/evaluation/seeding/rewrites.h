// Edits that change a program's code and its syntax tree, but not what it does.
#pragma once

#include "analysis/evaluation/seeding/faults.h"

namespace culprit::evaluation {

/// The fewest lines that a regression's change has, with the faulty one.
inline constexpr std::size_t fewest_changed_lines = 15;

/// Rewrites of one line each that hide a fault in a larger change; empty if there are too few.
/// `sites` are those of the faulty program, and most of the lines are reached ones. The faulty
/// line is rewritten too if it can be, so that the form of its edit does not give it away.
std::vector<FileEdit> propose_rewrites(const std::vector<Site>& sites, const Fault& fault,
                                       Chance& chance);

}  // namespace culprit::evaluation
