// One bug by the measures of Baah, Podgurski and Harrold (ISSTA 2008, sections 5.2 and 5.3).
#pragma once

#include "analysis/diagnosis/diagnose.h"
#include "analysis/evaluation/scoring.h"

namespace culprit::evaluation {

/// Ranks are numbers of nodes examined. If no faulty node is ranked, all nodes are examined.
struct PaperMeasures {
  std::size_t nodes = 0;  ///< The size of the PPDG.
  double best = 0;        ///< RankCP's, over the failing tests.
  double worst = 0;
  double median = 0;
  double fused = 0;  ///< With all nodes of the lines before the fault.
  double tarantula = 0;
  double tarantula_worst_tie = 0;
  /// Processor time to read the passing traces and learn the PPDG from them.
  double learning_seconds = 0;
  double rank_cp_seconds = 0;    ///< The mean for one failing test.
  double tarantula_seconds = 0;  ///< From the counts to the sorted list.
};

PaperMeasures measure_as_in_paper(const Evidence& evidence, const Scorer& scorer,
                                  const Diagnosis& fused);

}  // namespace culprit::evaluation
