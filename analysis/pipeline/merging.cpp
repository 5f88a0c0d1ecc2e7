#include "analysis/pipeline/merging.h"

#include <fmt/format.h>

#include "analysis/pipeline/checkout.h"
#include "analysis/pipeline/latest.h"
#include "analysis/pipeline/run_lock.h"
#include "analysis/store/merge.h"
#include "analysis/support/text.h"

namespace culprit {

std::string to_string(const Tally& tally) {
  return fmt::format("{} ({} failing)", counted(tally.tests, "test"), tally.failing);
}

Tally tally(const Snapshot& snapshot) {
  Tally sum;
  for (const auto& [name, kept] : snapshot.tests) {
    if (kept.hidden) continue;
    ++sum.tests;
    if (is_failure(kept.result.test.verdict)) ++sum.failing;
  }
  return sum;
}

void merge_into_store(const Project& project, const Monitor& monitor,
                      const std::function<void(Snapshot&, Catalog&)>& merge) {
  const RunLock lock(project, monitor);
  replacing_damaged_store(project, monitor, [&] {
    const std::unique_ptr<Store> store = Store::create(project.state);
    Catalog catalog;
    Snapshot snapshot = store->load(catalog, monitor.stop);
    std::map<std::string, GreenTrace> green = green_traces(snapshot);
    const std::vector<std::string> stale = stale_files(project.root, snapshot.manifest);
    const std::size_t dropped = drop_outdated(snapshot, stale);
    merge(snapshot, catalog);
    keep_green_traces(snapshot, std::move(green), false);

    const std::uint64_t now = file_time_now();
    snapshot.manifest.files_read_at = 0;
    if (stale_files(project.root, snapshot.manifest).empty()) snapshot.manifest.files_read_at = now;
    save_snapshot(project, *store, snapshot, catalog, monitor.stop);
    if (dropped == 0) return;
    monitor.note(fmt::format("Dropped {}, from before {} changed.",
                             counted(dropped, "earlier result"), stale.front()));
  });
}

}  // namespace culprit
