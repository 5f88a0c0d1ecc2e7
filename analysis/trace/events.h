// Moments of failure, kept in a trace as observations of probes that no function has.
#pragma once

#include <optional>

#include "analysis/trace/trace.h"

namespace culprit {

/// The key lists a function and a probe for each frame, innermost first. A failure, which is a
/// failed check or the first wrong byte of output, has the probe that fired last.
enum class Event : std::uint32_t { failure, crash, exception, last = exception };

inline std::uint32_t probe_of(Event event) {
  return UINT32_MAX - static_cast<std::uint32_t>(event);
}

inline std::optional<Event> event_of(const Observation& observation) {
  if (observation.probe < probe_of(Event::last)) return std::nullopt;
  return static_cast<Event>(UINT32_MAX - observation.probe);
}

}  // namespace culprit
