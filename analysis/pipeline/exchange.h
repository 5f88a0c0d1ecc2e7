// Results of runs that Culprit did not start, and their way between machines.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/runner/project.h"
#include "analysis/support/progress.h"

namespace culprit {

struct Tally {
  std::size_t tests = 0;
  std::size_t failing = 0;
};

/// "12 tests (1 failing)".
std::string to_string(const Tally& tally);

/// Runs a command in the current folder and adds its tests to the project's results. An empty name
/// is made from the command. `exit_status` is set as soon as the command ends, even if this then
/// throws Error, as it does when the command traced no product code.
Tally record_command(const Project& project, const std::string& name,
                     const std::vector<std::string>& arguments, const Monitor& monitor,
                     int& exit_status);

/// Writes the latest results as a bundle. The file is replaced whole or not at all.
Tally export_bundle(const Project& project, const fs::path& file, const Monitor& monitor);

/// Merges all of the bundles or, throwing an Error that names the one at fault, none.
/// Returns the project's results afterwards.
Tally import_bundles(const Project& project, const std::vector<fs::path>& files,
                     const Monitor& monitor);

/// Removes the project's state folder. False if it had none.
bool clean_project(const Project& project, const Monitor& monitor);

}  // namespace culprit
