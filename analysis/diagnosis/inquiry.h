// What ranking and explaining one group of failures have to go on.
#pragma once

#include "analysis/evidence/failure_groups.h"
#include "analysis/ppdg/ppdg.h"

namespace culprit {

struct Inquiry {
  TraceDecoder& decoder;
  const Ppdg& ppdg;  ///< Learned from the passing tests.
  const Spectrum& passing;
  FailureGroup failures;
  Spectrum failing;

  Counts counts(Fact kind, std::uint32_t id) const { return counts_of(kind, id, failing, passing); }
};

}  // namespace culprit
