// Packs a function's fields into the words of its frame, and works out what each probe does there.
#pragma once

#include "analysis/instrument/plugin/probe_plan.h"
#include "analysis/runtime/probe_format.h"

namespace culprit::plugin {

struct ProbeEffect {
  std::vector<CulpritWord> words;
  std::vector<CulpritMove> moves;
  std::vector<std::uint64_t> live;
  std::optional<std::size_t> loop;  ///< In FrameLayout::loop_bits.
};

struct FrameLayout {
  std::uint32_t word_count = 0;
  std::vector<ProbeEffect> effects;  ///< By probe.
  /// For each innermost loop, the bits that its probes read or write.
  std::vector<std::vector<std::uint64_t>> loop_bits;
};

/// Gives each field its place and each run its words.
FrameLayout lay_out_frame(Graph& graph, const std::vector<PlannedProbe>& probes);

}  // namespace culprit::plugin
