// A user's project, and the folder in which Culprit keeps its state.
#pragma once

#include "analysis/support/files.h"

namespace culprit {

struct Project {
  fs::path root;   ///< Canonical. Culprit only reads it.
  fs::path state;  ///< This project's folder under $CULPRIT_STATE or $XDG_CACHE_HOME/culprit.

  /// The private copy of the root in which builds and tests run.
  fs::path copy() const { return state / "source"; }
};

/// Creates nothing. Throws Error if there is no such folder.
Project open_project(const fs::path& folder);

/// The project to which a file or folder belongs: the nearest folder at or above it that Culprit
/// has state for, or else that looks like a project's root.
Project enclosing_project(const fs::path& path);

}  // namespace culprit
