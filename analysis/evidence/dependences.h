// The dependences that one trace exercised, within functions and through memory.
#pragma once

#include <string>
#include <vector>

#include "analysis/ppdg/decoder.h"

namespace culprit {

struct Dependence {
  VertexId from = 0;
  VertexId to = 0;
  const std::string* variable = nullptr;  ///< Null for a control dependence.
  std::size_t visit = 0;                  ///< Where in the trace it was first exercised.
};

/// Each once, in order of first occurrence.
std::vector<Dependence> exercised_dependences(const Trace& trace, TraceDecoder& decoder);

}  // namespace culprit
