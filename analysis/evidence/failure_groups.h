// Divides failing tests by cause, so that two bugs give two short lists.
#pragma once

#include <vector>

#include "analysis/evidence/failure.h"
#include "analysis/evidence/spectrum.h"

namespace culprit {

using FailureGroup = std::vector<const Failure*>;

/// One group, unless each of several has lines that explain it far better than anything that all
/// the failures share. The largest group is first.
std::vector<FailureGroup> group_failures(const FailureGroup& all, const Spectrum& passing,
                                         TraceDecoder& decoder);

}  // namespace culprit
