// Which bits of the frame a later probe may still read, after each probe.
#pragma once

#include "analysis/instrument/plugin/frame_layout.h"

namespace culprit::plugin {

/// Fills in ProbeEffect::live, if the frame is small enough for the runtime's automaton.
void find_live_bits(const llvm::Function& code, const Body& body,
                    const std::vector<PlannedProbe>& probes, FrameLayout& layout);

}  // namespace culprit::plugin
