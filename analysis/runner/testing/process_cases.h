// Makes a case of each process that a script starts.
#pragma once

#include <vector>

#include "analysis/runner/testing/process_log.h"
#include "analysis/runner/testing/test_output.h"

namespace culprit {

/// One for each process, named by its arguments or else by its parent's and its number.
std::vector<std::string> name_processes(const std::vector<const LoggedProcess*>& processes,
                                        const SourcePaths& paths);

struct ProcessClues {
  bool crashed = false;
  bool exited_with_error = false;
  bool output_says_failure = false;
};

/// Which processes failed, in a script that did. Empty if the clues do not say, or if they
/// contradict the counts that the script printed.
std::vector<bool> blame_processes(const std::vector<ProcessClues>& clues,
                                  const std::vector<std::size_t>& printed_counts);

}  // namespace culprit
