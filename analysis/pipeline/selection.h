// Decides which earlier results still hold, and so which tests need not run again.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/runner/testing.h"
#include "analysis/store/snapshot.h"

namespace culprit {

/// By command name.
using Fingerprints = std::map<std::string, std::uint64_t>;

/// True if a run now would learn nothing. It needs neither graphs nor traces.
bool all_results_hold(const Manifest& before, const std::map<std::string, KeptResult>& results,
                      const Manifest& after, const Fingerprints& fingerprints);

/// Moves the results that still hold into `after`, which has the new build's manifest and program,
/// and gives it a record of every command. A command whose record is complete need not run.
void reuse_results(Snapshot& before, Snapshot& after, const std::vector<TestCommand>& commands,
                   const Fingerprints& fingerprints, const Catalog& catalog,
                   const Monitor& monitor);

/// Says in the options what need not run.
void settle(const Snapshot& snapshot, TestOptions& options);

/// Adds what a run with those options found, and returns the names of its tests. Reused results
/// that the run has overtaken are dropped, and those that its filter left out are hidden.
std::set<std::string> add_run(Snapshot& snapshot, TestRun run, const TestOptions& options);

/// Drops the results of cases that now share state across the divide between `fresh` and reused,
/// so that they can run together. False if there are none.
bool drop_entangled(Snapshot& snapshot, const std::set<std::string>& fresh, const Catalog& catalog);

/// For TestOptions::usual_work. `past` has the green traces and the graphs that they need, `now`
/// the present graphs.
std::optional<std::uint64_t> usual_work(const std::string& test, const Snapshot& past,
                                        const Program& now, const Catalog& catalog);

}  // namespace culprit
