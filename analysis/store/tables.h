// Moves a snapshot between memory and the store's tables. The caller holds a transaction.
#pragma once

#include "analysis/store/store.h"

namespace culprit::tables {

/// A number that was never set is 0.
std::uint64_t read_number(const Database& database, std::string_view name);
void write_number(const Database& database, std::string_view name, std::uint64_t value);

std::optional<std::string> read_blob(const Database& database, std::string_view table,
                                     std::uint64_t key);

Manifest read_manifest(const Database& database);
std::map<std::string, KeptResult> read_results_without_traces(const Database& database);
Snapshot read_snapshot(const Database& database, Catalog& catalog, const std::stop_token& stop);

/// False if the tables held that snapshot already.
bool write_snapshot(const Database& database, const Snapshot& snapshot, const Catalog& catalog,
                    const Store::ReadSource& read_source, const std::stop_token& stop);

}  // namespace culprit::tables
