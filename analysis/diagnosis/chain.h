// The way from a suspect's operands, past it, to the failure.
#pragma once

#include "analysis/diagnosis/occurrence.h"
#include "analysis/evidence/course.h"

namespace culprit {

/// Fills in the explanation's chain and origins. `course` is that of the occurrence's failure.
void add_chain(Explanation& explanation, const Occurrence& occurrence, VertexId suspect,
               const Course& course, TraceDecoder& decoder);

}  // namespace culprit
