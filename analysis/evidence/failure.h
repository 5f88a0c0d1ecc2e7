// A failing test, as the evidence sees it.
#pragma once

#include <optional>
#include <string>

#include "analysis/program/source.h"
#include "analysis/trace/trace.h"

namespace culprit {

struct Failure {
  enum class End { returned, crashed, hung };

  std::string name;
  Trace trace;
  End end = End::returned;
  std::optional<SourceLine> check;
  std::string message;
  std::optional<Trace> last_green;
};

}  // namespace culprit
