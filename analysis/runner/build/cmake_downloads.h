// Gets a CMake project past FetchContent's downloads without the network.
#pragma once

#include "analysis/runner/build/workspace.h"

namespace culprit {

/// Copies the sources that FetchContent has put in the user's own build folder.
void borrow_downloads(const Workspace& workspace);

/// Runs CMake with those sources. If a test framework's download fails, runs it again with the
/// installed copy. Returns the download's failure if that does not help.
ProcessResult configure_offline_if_need_be(const Workspace& workspace, const Command& cmake);

/// Tells the user of the installed copies in use.
void note_stand_ins(const Workspace& workspace);

}  // namespace culprit
