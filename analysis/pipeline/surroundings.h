// What tests may depend on besides their code and the user's files.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "analysis/runner/testing.h"
#include "analysis/store/snapshot.h"

namespace culprit {

/// A hash of Culprit's environment variables, but for those that differ between terminals.
std::uint64_t environment_hash();

/// The values of the environment variables whose names suggest a secret.
std::vector<std::string> secrets_in_environment();

/// By name, a hash of each command, its settings, its environment and the system's libraries.
std::map<std::string, std::uint64_t> command_fingerprints(const Build& build,
                                                          const TestOptions& options);

/// The data files that the build has written. Product code may have made them, in a generator that
/// no test runs.
FileHashes build_products(const Project& project, const Build& build, const Manifest& earlier);

}  // namespace culprit
