// A snapshot in the form that a diagnosis needs, held in memory for as long as a run ranks anew.
#pragma once

#include <memory>

#include "analysis/diagnosis/diagnose.h"
#include "analysis/store/store.h"

namespace culprit {

/// Nothing if the file is not among the hashes, or its text is lost.
std::optional<std::string> tested_text(const Store& store, const FileHashes& hashes,
                                       const std::string& path);

/// Refers to the store, whose snapshot must stay as it is meanwhile.
class LoadedResults {
 public:
  /// From what the store has just been given, which spares its loading.
  LoadedResults(const Store& store, Snapshot snapshot, std::unique_ptr<Catalog> catalog,
                const std::vector<std::string>& focus, const std::stop_token& stop);
  ~LoadedResults();

  static std::unique_ptr<LoadedResults> load(const Store& store,
                                             const std::vector<std::string>& focus,
                                             const std::stop_token& stop);

  /// Without findings. It reads sources from the store.
  Evidence evidence() const;
  /// With the store's findings. The focus must be the one that it was made with.
  Diagnosis diagnose(const DiagnosisOptions& options) const;

 private:
  const Store& store_;
  const std::unique_ptr<Catalog> catalog_;
  const std::vector<std::string> notes_;
  const Program program_;
  const History history_;
  const FileHashes hashes_;
  const std::vector<TestResult> results_;
  std::unique_ptr<TraceDigest> digest_;
};

}  // namespace culprit
