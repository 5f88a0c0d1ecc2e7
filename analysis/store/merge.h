// Joins results that come from different runs of the same sources.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/store/snapshot.h"

namespace culprit {

/// Readies a snapshot for merging: drops the results that are hidden or may rest on one of the
/// stale files, and all that a later run might have reused. Returns how many shown results went.
std::size_t drop_outdated(Snapshot& snapshot, const std::vector<std::string>& stale_files);

/// Adds results that are no older and no newer than those present, so that neither the order of
/// merging nor doing it twice matters. Of two results for one test, a failure wins.
void merge_imported(Snapshot& snapshot, Snapshot imported, const Catalog& catalog);

/// Adds the results of a command that has just run. They replace those of the same tests, of the
/// same command when started in the same way, and of earlier builds of the same binaries.
void merge_recorded(Snapshot& snapshot, Snapshot recorded);

}  // namespace culprit
