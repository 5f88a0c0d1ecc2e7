// A failing test, as the evidence sees it.
#pragma once

#include <optional>
#include <string>

#include "analysis/program/source.h"
#include "analysis/trace/trace.h"

namespace culprit {

struct Failure {
  std::string name;
  Trace trace;
  /// It crashed or hung, so the trace's last probe is where that happened.
  bool stopped_short = false;
  std::optional<SourceLine> check;
};

}  // namespace culprit
