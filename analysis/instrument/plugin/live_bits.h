// Which bits of the frame matter where, so that the runtime's automata stay small.
#pragma once

#include "analysis/instrument/plugin/frame_layout.h"

namespace culprit::plugin {

/// Fills in the live bits and the loops, if the frame is small enough for the runtime's automaton.
void find_live_bits(llvm::Function& code, const Body& body, const std::vector<PlannedProbe>& probes,
                    FrameLayout& layout);

}  // namespace culprit::plugin
