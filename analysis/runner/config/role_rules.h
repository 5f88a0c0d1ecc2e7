// The role rules of a whole project.
#pragma once

#include <string>
#include <vector>

#include "analysis/runner/config/config.h"

namespace culprit {

/// The paths that .gitmodules lists.
std::vector<std::string> submodules(const fs::path& root);

/// Submodules are vendored, unless the configuration says otherwise.
std::vector<RoleRule> role_rules(const fs::path& root, const Config& config);

}  // namespace culprit
