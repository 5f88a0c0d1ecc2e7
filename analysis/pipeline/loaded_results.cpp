#include "analysis/pipeline/loaded_results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/diagnosis/trace_digest.h"

namespace culprit {
namespace {

std::vector<std::string> notes_on(const Snapshot& snapshot) {
  std::vector<std::string> notes;
  if (!snapshot.manifest.filter.empty()) {
    notes.push_back(fmt::format("Only the tests that match {} were run.",
                                fmt::join(snapshot.manifest.filter, " or ")));
  }
  for (const auto& [name, kept] : snapshot.tests) {
    if (!kept.disputed) continue;
    notes.push_back(name +
                    " failed in one run and passed in another: it may be flaky, or depend "
                    "on the machine or the build's options.");
  }
  return notes;
}

FileHashes tested_hashes(const Program& program, const Manifest& manifest) {
  FileHashes hashes;
  for (const auto& [key, unit] : program.units) {
    for (const SourceFile& file : unit.files) {
      // A binary that the build left as it was may hold an older version of the file.
      const auto current = manifest.files.find(file.path);
      const bool is_current = current != manifest.files.end() && current->second == file.hash;
      if (is_current || !hashes.contains(file.path)) hashes[file.path] = file.hash;
    }
  }
  return hashes;
}

}  // namespace

std::optional<std::string> tested_text(const Store& store, const FileHashes& hashes,
                                       const std::string& path) {
  const auto file = hashes.find(path);
  return file == hashes.end() ? std::nullopt : store.source(file->second);
}

LoadedResults::LoadedResults(const Store& store, Snapshot snapshot,
                             std::unique_ptr<Catalog> catalog,
                             const std::vector<std::string>& focus, const std::stop_token& stop)
    : store_(store),
      catalog_(std::move(catalog)),
      notes_(notes_on(snapshot)),
      program_(tested_program(snapshot)),
      history_(history_of(snapshot, program_, *catalog_)),
      hashes_(tested_hashes(program_, snapshot.manifest)),
      results_(take_shown_results(snapshot)) {
  const auto read_source = [this](const std::string& path) {
    return tested_text(store_, hashes_, path).value_or("");
  };
  Evidence evidence{program_, *catalog_, results_, read_source, stop};
  if (snapshot.manifest.uses_history) {
    evidence.last_green = &history_.last_green;
    evidence.retired = &history_.retired;
  }
  snapshot = {};
  digest_ = std::make_unique<TraceDigest>(std::move(evidence), focus);
}

LoadedResults::~LoadedResults() = default;

std::unique_ptr<LoadedResults> LoadedResults::load(const Store& store,
                                                   const std::vector<std::string>& focus,
                                                   const std::stop_token& stop) {
  auto catalog = std::make_unique<Catalog>();
  Snapshot snapshot = store.load(*catalog, stop);
  return std::make_unique<LoadedResults>(store, std::move(snapshot), std::move(catalog), focus,
                                         stop);
}

Evidence LoadedResults::evidence() const {
  Evidence evidence = digest_->evidence;
  evidence.digest = digest_.get();
  return evidence;
}

Diagnosis LoadedResults::diagnose(const DiagnosisOptions& options) const {
  Evidence all = evidence();
  const std::optional<Findings> findings = store_.findings();
  if (findings) all.findings = &*findings;
  Diagnosis diagnosis = culprit::diagnose(all, options);
  diagnosis.notes.insert(diagnosis.notes.end(), notes_.begin(), notes_.end());
  return diagnosis;
}

}  // namespace culprit
