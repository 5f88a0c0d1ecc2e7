// The steps that recording and importing share.
#pragma once

#include <functional>

#include "analysis/pipeline/exchange.h"
#include "analysis/store/snapshot.h"

namespace culprit {

Tally tally(const Snapshot& snapshot);

/// Waits for other writers, lets `merge` add to those stored results that are still current, and
/// saves. If it throws, nothing changes.
void merge_into_store(const Project& project, const Monitor& monitor,
                      const std::function<void(Snapshot&, Catalog&)>& merge);

}  // namespace culprit
