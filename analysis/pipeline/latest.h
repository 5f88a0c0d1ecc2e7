// Saves to a project's store, and diagnoses what it holds.
#pragma once

#include <stop_token>

#include "analysis/pipeline/loaded_results.h"
#include "analysis/runner/project.h"
#include "analysis/store/store.h"
#include "analysis/support/progress.h"

namespace culprit {

/// Applies the store's dismissals, and uses or fills its cache. The store must have a snapshot.
/// A caller that holds the RunLock can pass it to spare its loading.
Diagnosis stored_diagnosis(const Project& project, Store& store, const DiagnosisOptions& options,
                           const std::stop_token& stop = {}, const LoadedResults* loaded = nullptr);

/// Refers to the sources. One that they lack is empty.
std::function<std::string(const std::string&)> reader_of(
    const std::map<std::string, std::string>& sources);

/// With the store's dismissals and the project's model.
DiagnosisOptions with_stored_choices(const Project& project, const Store& store,
                                     DiagnosisOptions options);

/// Saves with the text of the sources, and forgets dismissals whose lines have changed.
void save_snapshot(const Project& project, Store& store, const Snapshot& snapshot,
                   const Catalog& catalog, const std::stop_token& stop);

/// Does the work, and if the store proves to be damaged, does it again without the store.
auto replacing_damaged_store(const Project& project, const Monitor& monitor, const auto& work) {
  try {
    return work();
  } catch (const DamagedStore&) {
    monitor.note("The stored results were damaged, and have been dropped.");
    Store::remove(project.state);
  }
  return work();
}

}  // namespace culprit
