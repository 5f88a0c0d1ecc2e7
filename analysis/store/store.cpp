#include "analysis/store/store.h"

#include <algorithm>
#include <chrono>

#include "analysis/store/schema.h"
#include "analysis/store/tables.h"

namespace culprit {
namespace {

using std::chrono::milliseconds;

fs::path store_file(const fs::path& state) { return state / "store.sqlite"; }

/// For work that only saves time or space later.
void attempt(const Database& database, const auto& work) {
  database.set_patience(milliseconds(100));
  try {
    work();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
  database.set_patience(Database::usual_patience);
}

}  // namespace

Store::Store(const fs::path& state, Database::Missing missing)
    : database_(store_file(state), missing) {}

std::unique_ptr<Store> Store::open(const fs::path& state) {
  std::error_code absent;
  if (!fs::exists(store_file(state), absent)) return nullptr;
  std::unique_ptr<Store> store(new Store(state, Database::Missing::fail));
  if (store->database_.number("PRAGMA user_version") == 0) return nullptr;  // Still being made.
  migrate(store->database_);
  return store;
}

std::unique_ptr<Store> Store::create(const fs::path& state) {
  std::unique_ptr<Store> store(new Store(state, Database::Missing::create));
  migrate(store->database_);
  return store;
}

void Store::remove(const fs::path& state) {
  for (const char* suffix : {"-wal", "-shm", ""}) fs::remove(store_file(state) += suffix);
}

std::uint64_t Store::revision() const { return tables::read_number(database_, "revision"); }

std::uint64_t Store::generation() const { return tables::read_number(database_, "generation"); }

Manifest Store::manifest() const { return tables::read_manifest(database_); }

std::map<std::string, KeptResult> Store::results_without_traces() const {
  return tables::read_results_without_traces(database_);
}

Snapshot Store::load(Catalog& catalog, const std::stop_token& stop) const {
  return tables::read_snapshot(database_, catalog, stop);
}

std::optional<std::string> Store::source(std::uint64_t hash) const {
  return tables::read_blob(database_, "sources", hash);
}

void Store::save(const Snapshot& snapshot, const Catalog& catalog, const ReadSource& read_source,
                 const std::stop_token& stop) {
  Transaction transaction(database_, Transaction::Kind::write);
  if (tables::write_snapshot(database_, snapshot, catalog, read_source, stop)) {
    advance_revision();
    tables::write_number(database_, "generation", revision());
  }
  commit(transaction);
}

std::optional<Findings> Store::findings() const {
  const std::optional<std::string> bytes = tables::read_blob(database_, "findings", generation());
  try {
    return bytes ? std::optional(decode<Findings>(*bytes)) : std::nullopt;
  } catch (const Error&) {
    throw DamagedStore(database_.file());
  }
}

void Store::save_findings(const Findings& findings) {
  Transaction transaction(database_, Transaction::Kind::write);
  database_.execute("DELETE FROM findings");
  Statement(database_, "INSERT INTO findings VALUES (?, ?)").run(generation(), encode(findings));
  advance_revision();
  commit(transaction);
}

std::vector<Dismissal> Store::dismissals() const {
  std::vector<Dismissal> dismissals;
  for (Statement rows(database_, "SELECT data FROM dismissals"); rows.next();) {
    dismissals.push_back(decode<Dismissal>(rows.bytes(0)));
  }
  return dismissals;
}

void Store::add_dismissal(const Dismissal& dismissal) {
  Transaction transaction(database_, Transaction::Kind::write);
  Statement(database_, "INSERT OR IGNORE INTO dismissals VALUES (?)").run(encode(dismissal));
  advance_revision();
  commit(transaction);
}

void Store::remove_dismissals(const std::vector<Dismissal>& dismissals) {
  if (dismissals.empty()) return;
  Transaction transaction(database_, Transaction::Kind::write);
  for (const Dismissal& dismissal : dismissals) {
    Statement(database_, "DELETE FROM dismissals WHERE data = ?").run(encode(dismissal));
  }
  advance_revision();
  commit(transaction);
}

std::optional<std::string> Store::cached_diagnosis(std::uint64_t key) const {
  return tables::read_blob(database_, "diagnosis", key);
}

void Store::cache_diagnosis(std::uint64_t key, const std::string& json) {
  attempt(database_, [&] {
    Transaction transaction(database_, Transaction::Kind::write);
    database_.execute("DELETE FROM diagnosis");
    Statement(database_, "INSERT INTO diagnosis VALUES (?, ?)").run(key, json);
    commit(transaction);
  });
}

// The clock keeps a store that replaces a cleaned one from repeating its revisions.
void Store::advance_revision() {
  const std::uint64_t now = std::chrono::system_clock::now().time_since_epoch().count();
  tables::write_number(database_, "revision", std::max(now, revision() + 1));
}

// A reader that finds no other connection reads the whole log, so it is left empty.
void Store::commit(Transaction& transaction) {
  transaction.commit();
  attempt(database_, [&] { database_.execute("PRAGMA wal_checkpoint(TRUNCATE)"); });
}

}  // namespace culprit
