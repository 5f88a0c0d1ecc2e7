// The second look at a change: what it does to the other tests that come to it.
#pragma once

#include "analysis/experiment/woven_build.h"

namespace culprit::experiment {

/// For a change under which the test `cured` has passed. Absent if the cure does not hold, or would
/// add nothing to what is known of its line.
std::optional<Cure> examine(Laboratory& lab, const WovenBuild& build, const Worker& worker,
                            const Proposal& proposal, TestId cured);

}  // namespace culprit::experiment
