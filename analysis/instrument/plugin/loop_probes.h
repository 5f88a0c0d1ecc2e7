// Saves a probe in each round of a loop.
//
// The run that ends with the jump to a loop's head, such as `++i`, is counted by the head's first
// run, which is told by which way it was reached.
#pragma once

#include "analysis/instrument/plugin/probe_plan.h"

namespace culprit::plugin {

void merge_into_loop_heads(Function& function, const Body& body, std::vector<PlannedProbe>& probes);

}  // namespace culprit::plugin
