// Makes cases of the processes that a script starts.
#pragma once

#include <vector>

#include "analysis/runner/testing/scene.h"

namespace culprit {

/// One for each process, named by its arguments or else by its parent's and its number. None fails
/// if the clues do not say which, or if they contradict the counts that the script printed.
std::vector<Case> cases_of_processes(const Scene& scene,
                                     const std::vector<const LoggedProcess*>& processes,
                                     bool beside_suites);

/// If the script is CTest running one test at a time, its own names and verdicts. Otherwise none.
std::vector<Case> cases_of_ctest(const Scene& scene,
                                 const std::vector<const LoggedProcess*>& processes);

}  // namespace culprit
