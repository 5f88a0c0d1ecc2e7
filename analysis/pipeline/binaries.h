// Fills a snapshot's program from the binaries that were built or run.
#pragma once

#include <string>
#include <vector>

#include "analysis/store/snapshot.h"
#include "analysis/support/progress.h"

namespace culprit {

/// Adds those of the files that exist. One that is as it was in `earlier` is not read again.
void add_binaries(Snapshot& snapshot, const std::vector<fs::path>& files, const Snapshot& earlier,
                  const Monitor& monitor);

/// Adds the binaries that the snapshot's tests ran and that it lacks, such as ones a test made.
void add_binaries_of_tests(Snapshot& snapshot, const Monitor& monitor);

bool has_product_code(const Program& program);

/// Whether the trace of any shown result reaches product code.
bool traces_product_code(const Snapshot& snapshot, const Catalog& catalog);

}  // namespace culprit
