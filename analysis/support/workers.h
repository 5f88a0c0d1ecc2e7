// Runs one job on several threads, which share a monitor and stop together.
#pragma once

#include <functional>

#include "analysis/support/progress.h"

namespace culprit {

/// Calls `work` on `jobs` threads, 0 for one per core, but on no more than `most`. The monitor that
/// they get is thread-safe. The first exception stops the others, and is thrown again.
void run_workers(unsigned jobs, std::size_t most, const Monitor& monitor,
                 const std::function<void(const Monitor&)>& work);

/// Calls `work` with each index below `count`, and reports progress under the name `stage`.
void for_each_index(unsigned jobs, std::size_t count, const std::string& stage,
                    const Monitor& monitor, const std::function<void(std::size_t)>& work);

}  // namespace culprit
