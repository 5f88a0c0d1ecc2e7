// The dependences that one trace exercised, within functions and across them.
#pragma once

#include <string>
#include <vector>

#include "analysis/ppdg/decoder.h"

namespace culprit {

struct Dependence {
  enum class Kind {
    control,
    data,
    call,    ///< From a call to what uses its arguments, or runs whenever the callee does.
    result,  ///< From a return statement to the call.
    /// From a condition to a use that its other branch would have given another definition.
    omitted
  };

  VertexId from = 0;
  VertexId to = 0;
  Kind kind = Kind::control;
  const std::string* variable = nullptr;  ///< For `data` and `omitted`.
  std::size_t visit = 0;                  ///< Where in the trace it was first exercised.
};

/// Each once, in order of first occurrence. A counted trace does not say which call a callee's
/// node ran for, so each call that ran is joined to all that its callee did.
std::vector<Dependence> exercised_dependences(const Trace& trace, TraceDecoder& decoder);

}  // namespace culprit
