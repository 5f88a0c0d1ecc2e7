// The last stage of a run: experiments, whose findings go to the store as they come.
#pragma once

#include "analysis/experiment/experiments.h"
#include "analysis/pipeline/loaded_results.h"
#include "analysis/pipeline/pipeline.h"
#include "analysis/store/store.h"

namespace culprit {

/// Returns the diagnosis with all that the experiments add to the first one. Findings that are
/// stored already are kept if they took about as long. The caller holds the RunLock, and
/// passes the results if it has loaded them.
Diagnosis refine(const Project& project, Store& store, const Build& build, Diagnosis first,
                 std::unique_ptr<LoadedResults> loaded,

                 const RunOptions& options, const Monitor& monitor);

/// Experiments on the project's latest run, as if it had had only the tests in `knowledge`. It
/// stores nothing.
Findings experiment_on(const Project& project, const Knowledge& knowledge, const Effort& effort,
                       const DiagnosisOptions& options, const Monitor& monitor);

}  // namespace culprit
