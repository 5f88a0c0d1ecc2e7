// The way from a suspect's operands, past it, to the failure.
#pragma once

#include "analysis/diagnosis/occurrence.h"
#include "analysis/evidence/course.h"

namespace culprit {

/// `course` is that of the occurrence's failure.
std::vector<ChainStep> trace_chain(const Occurrence& occurrence, VertexId suspect,
                                   const Course& course, TraceDecoder& decoder);

}  // namespace culprit
