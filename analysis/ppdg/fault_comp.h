// FaultComp (Baah, Podgurski and Harrold, figure 6), and its converse.
#pragma once

#include <vector>

#include "analysis/ppdg/ppdg.h"

namespace culprit {

/// The configurations in which learning met the same state, most probable first.
std::vector<ConfigurationId> fault_comp(ConfigurationId faulty, const Ppdg& ppdg);

/// The configurations in which learning met the same parent states, most probable first.
std::vector<ConfigurationId> fault_comp_converse(ConfigurationId faulty, const Ppdg& ppdg);

}  // namespace culprit
