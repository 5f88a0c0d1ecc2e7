#include "analysis/store/merge.h"

#include <algorithm>
#include <array>

#include "analysis/store/records.h"
#include "analysis/support/hash.h"

namespace culprit {
namespace {

using Names = std::set<std::string>;

bool ran_any(const KeptResult& kept, const Names& binaries) {
  return std::ranges::any_of(kept.result.binaries,
                             [&](const std::string& name) { return binaries.contains(name); });
}

/// Keeps the binaries, graphs and commands that some result needs.
void drop_unused(Snapshot& snapshot) {
  Names binaries;
  Names commands;
  for (const auto& [name, kept] : snapshot.tests) {
    binaries.insert(kept.result.binaries.begin(), kept.result.binaries.end());
    commands.insert(kept.result.test.command);
  }
  Manifest& manifest = snapshot.manifest;
  std::erase_if(manifest.binaries, [&](auto& entry) { return !binaries.contains(entry.first); });
  std::erase_if(manifest.commands, [&](auto& entry) { return !commands.contains(entry.first); });
  snapshot.program = tested_program(snapshot);
  if (snapshot.tests.empty()) manifest.files.clear();
}

/// What `first` has stays as it is.
void add_graphs_and_files(Snapshot& first, Snapshot& second) {
  first.manifest.files.merge(second.manifest.files);
  first.manifest.binaries.merge(second.manifest.binaries);
  first.program.units.merge(second.program.units);
  first.program.functions.merge(second.program.functions);
}

/// A hash that does not depend on the catalog's numbering.
std::uint64_t identity(const KeptResult& kept, const Catalog& catalog) {
  Encoder encoder;
  encoder(encode_result({.result = {kept.result.test, {}, kept.result.binaries}}));
  if (kept.result.trace) {
    const Trace trace = unpack(*kept.result.trace, catalog.size());
    for (const Visit& visit : trace.visits) {
      encoder(catalog[visit.observation], visit.value_count, visit.count);
    }
    encoder(trace.values);
    if (trace.last) encoder(catalog[*trace.last]);
  }
  return content_hash(encoder.take());
}

/// A total order, which is what makes merging commutative.
bool outranks(const KeptResult& one, const KeptResult& other, const Catalog& catalog) {
  const auto rank = [](const TestResult& result) {
    constexpr std::array least_first{Verdict::skipped, Verdict::passed, Verdict::flaky,
                                     Verdict::timeout, Verdict::failed, Verdict::crashed};
    return std::tuple(std::ranges::find(least_first, result.test.verdict) - least_first.begin(),
                      result.trace.has_value(), result.test.reproduce.has_value());
  };
  if (rank(one.result) != rank(other.result)) return rank(one.result) > rank(other.result);
  return identity(one, catalog) > identity(other, catalog);
}

bool has_passed(const KeptResult& kept) {
  const Verdict verdict = kept.result.test.verdict;
  return kept.disputed || verdict == Verdict::passed || verdict == Verdict::flaky;
}

}  // namespace

std::size_t drop_outdated(Snapshot& snapshot, const std::vector<std::string>& stale_files) {
  std::erase_if(snapshot.tests, [](const auto& entry) { return entry.second.hidden; });
  const Names stale(stale_files.begin(), stale_files.end());
  Names stale_data = stale;
  Names stale_binaries;
  for (const auto& [name, binary] : snapshot.manifest.binaries) {
    for (const std::uint64_t key : binary.units) {
      for (const SourceFile& file : snapshot.program.units.at(key).files) {
        if (!stale.contains(file.path)) continue;
        stale_data.erase(file.path);
        stale_binaries.insert(name);
      }
    }
  }
  const std::size_t dropped = std::erase_if(snapshot.tests, [&](const auto& entry) {
    const bool unknown = entry.second.result.binaries.empty() && !stale.empty();
    return !stale_data.empty() || unknown || ran_any(entry.second, stale_binaries);
  });

  Manifest& manifest = snapshot.manifest;
  for (const std::string& path : stale) manifest.files.erase(path);
  if (std::exchange(manifest.reusable, false)) manifest.commands.clear();
  manifest.uses_history = true;
  manifest.filter.clear();
  drop_unused(snapshot);
  return dropped;
}

void merge_imported(Snapshot& snapshot, Snapshot imported, const Catalog& catalog) {
  add_graphs_and_files(snapshot, imported);
  snapshot.tests.merge(imported.tests);
  for (auto& [name, rival] : imported.tests) {
    KeptResult& kept = snapshot.tests.at(name);
    const bool passed_once = has_passed(kept) || has_passed(rival);
    if (outranks(rival, kept, catalog)) kept = std::move(rival);
    kept.disputed = passed_once && is_failure(kept.result.test.verdict);
  }
  drop_unused(snapshot);
}

void merge_recorded(Snapshot& snapshot, Snapshot recorded) {
  Names rebuilt;
  for (const auto& [path, binary] : recorded.manifest.binaries) {
    const auto old = snapshot.manifest.binaries.find(path);
    if (old != snapshot.manifest.binaries.end() && old->second.units != binary.units) {
      rebuilt.insert(path);
    }
  }
  Names repeated;
  for (const auto& [name, record] : recorded.manifest.commands) {
    if (snapshot.manifest.commands[name].fingerprint == record.fingerprint) repeated.insert(name);
  }
  std::erase_if(snapshot.tests, [&](const auto& entry) {
    const KeptResult& kept = entry.second;
    return ran_any(kept, rebuilt) || repeated.contains(kept.result.test.command);
  });
  add_graphs_and_files(recorded, snapshot);
  recorded.manifest.commands.merge(snapshot.manifest.commands);
  recorded.tests.merge(snapshot.tests);
  snapshot = std::move(recorded);
  drop_unused(snapshot);
}

}  // namespace culprit
