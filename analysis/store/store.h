// A project's snapshot, dismissals and latest diagnosis, kept in SQLite.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "analysis/program/findings.h"
#include "analysis/store/database.h"
#include "analysis/store/snapshot.h"

namespace culprit {

/// A line that the user has ruled out, with what it takes to find it again after edits.
struct Dismissal {
  std::string file;
  std::string text;
  std::uint32_t ordinal = 0;  ///< Among the file's lines with that text.
  std::uint32_t copies = 0;   ///< How many such lines there are.
  std::uint64_t neighbours = 0;

  CULPRIT_FIELDS(file, text, ordinal, copies, neighbours)
};

/// Any number of processes may read while one writes. Each change is all or nothing.
/// Every member throws Error if the store cannot be used, and DamagedStore if it never will be.
class Store {
 public:
  /// Null if the folder has no store. Creates nothing.
  static std::unique_ptr<Store> open(const fs::path& state);
  static std::unique_ptr<Store> create(const fs::path& state);
  static void remove(const fs::path& state);

  /// Until it ends, reads see one state of the store whatever other processes write.
  Transaction read() const { return {database_, Transaction::Kind::read}; }

  /// Changes with each change of the snapshot, the findings or the dismissals.
  std::uint64_t revision() const;
  /// Changes with each change of the snapshot. It is 0 while there is none.
  std::uint64_t generation() const;

  Manifest manifest() const;
  /// The results alone. A trace, where there is one, is left empty.
  std::map<std::string, KeptResult> results_without_traces() const;
  /// `catalog` must be empty.
  Snapshot load(Catalog& catalog, const std::stop_token& stop = {}) const;
  /// The text of a file of a tested unit.
  std::optional<std::string> source(std::uint64_t hash) const;

  using ReadSource = std::function<std::optional<std::string>(const SourceFile&)>;

  /// Replaces the snapshot, writing only what differs and dropping what nothing refers to.
  /// `catalog` must have come from load(), with no other save since.
  void save(const Snapshot& snapshot, const Catalog& catalog, const ReadSource& read_source,
            const std::stop_token& stop = {});

  /// What experiments have found out about the present snapshot.
  std::optional<Findings> findings() const;
  void save_findings(const Findings& findings);

  std::vector<Dismissal> dismissals() const;
  void add_dismissal(const Dismissal& dismissal);
  void remove_dismissals(const std::vector<Dismissal>& dismissals);

  /// One diagnosis is kept, under a key that stands for all that it was made from.
  std::optional<std::string> cached_diagnosis(std::uint64_t key) const;
  /// Gives up quietly if the store is busy or the disk is full.
  void cache_diagnosis(std::uint64_t key, const std::string& json);

 private:
  Store(const fs::path& state, Database::Missing missing);

  void advance_revision();
  void commit(Transaction& transaction);

  Database database_;
};

}  // namespace culprit
