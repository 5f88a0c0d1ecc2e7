// The way from a suspect's operands, past it, to the failure.
#pragma once

#include "analysis/diagnosis/occurrence.h"
#include "analysis/evidence/dependences.h"

namespace culprit {

/// `dependences` are those of the occurrence's failure.
std::vector<ChainStep> trace_chain(const Occurrence& occurrence, VertexId suspect,
                                   const std::vector<Dependence>& dependences,
                                   TraceDecoder& decoder);

}  // namespace culprit
