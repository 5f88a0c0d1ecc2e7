// Makes cases by putting faults into a project whose tests pass.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/support/files.h"
#include "analysis/support/progress.h"

namespace culprit::evaluation {

struct SeedOptions {
  fs::path project;
  fs::path into;
  fs::path work;
  unsigned count = 0;
  unsigned random_seed = 1;
  bool regression = false;
  std::vector<std::string> arguments;
  std::optional<double> timeout_seconds;
  unsigned jobs = 0;
};

struct SeededSet {
  fs::path folder;        ///< A new one within `into`.
  std::size_t cases = 0;  ///< Fewer than were asked for if the faults to try ran out.
  std::size_t tried = 0;
};

/// The cases depend on the project and the random seed, and not on the number of jobs.
/// Throws Error if the project cannot be tested, or no fault makes a case.
SeededSet seed_faults(const SeedOptions& options, const Monitor& monitor);

}  // namespace culprit::evaluation
