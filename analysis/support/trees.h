// Walking and removing folders in which tests have done as they pleased.
#pragma once

#include <functional>
#include <string>

#include "analysis/support/files.h"

namespace culprit {

/// Calls `enter` with the relative path of all below a folder, and skips where it returns false.
/// Opens up folders that a test has locked.
void walk_tree(const fs::path& folder, const std::function<bool(const std::string&)>& enter);

/// Like fs::remove_all, but also where a test has taken permissions away.
void remove_tree(const fs::path& path);

}  // namespace culprit
