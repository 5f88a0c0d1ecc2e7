// What failed when the user last ran CTest or Meson themselves.
#pragma once

#include <set>
#include <string>

#include "analysis/runner/build.h"

namespace culprit {

/// Names of commands, from the logs in the user's build folders. A log that is older than one of
/// the project's files says nothing about the project as it is.
std::set<std::string> failures_of_users_runner(const Project& project, const Build& build);

}  // namespace culprit
