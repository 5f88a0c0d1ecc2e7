#include "analysis/store/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "analysis/store/records.h"
#include "analysis/support/hash.h"

namespace culprit::tables {
namespace {

using Keys = std::unordered_set<std::uint64_t>;

constexpr std::uint64_t no_trace = 0;
constexpr std::size_t observations_per_row = 4096;

/// Makes reading a row that Culprit did not write a DamagedStore.
auto decoding(const Database& database, const auto& decode) {
  try {
    return decode();
  } catch (const Error&) {
    throw DamagedStore(database.file());
  }
}

/// A table of blobs by content key, being brought up to date.
class BlobTable {
 public:
  BlobTable(const Database& database, std::string_view name)
      : put_(database, fmt::format("INSERT INTO {} VALUES (?, ?) ON CONFLICT DO UPDATE SET data = "
                                   "excluded.data WHERE data != excluded.data",
                                   name)),
        erase_(database, fmt::format("DELETE FROM {} WHERE key = ?", name)) {
    for (Statement keys(database, fmt::format("SELECT key FROM {}", name)); keys.next();) {
      stored_.insert(keys.number(0));
    }
  }

  /// Keeps the row. True if there is none yet, in which case the caller should put() it.
  bool lacks(std::uint64_t key) { return kept_.insert(key).second && !stored_.contains(key); }
  void put(std::uint64_t key, std::string_view data) { put_.run(key, data); }
  void erase_the_rest() {
    for (const std::uint64_t key : stored_) {
      if (!kept_.contains(key)) erase_.run(key);
    }
  }

 private:
  Statement put_;
  Statement erase_;
  Keys stored_;
  Keys kept_;
};

/// A table with a row for each test, being brought up to date.
class TestTable {
 public:
  TestTable(const Database& database, std::string_view name)
      : put_(database, fmt::format("INSERT INTO {} VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET "
                                   "trace = excluded.trace, data = excluded.data "
                                   "WHERE trace != excluded.trace OR data != excluded.data",
                                   name)),
        erase_(database, fmt::format("DELETE FROM {} WHERE name = ?", name)) {
    for (Statement names(database, fmt::format("SELECT name FROM {}", name)); names.next();) {
      left_over_.emplace(names.bytes(0));
    }
  }

  void put(const std::string& name, std::uint64_t trace, std::string_view data) {
    put_.run(name, trace, data);
    left_over_.erase(name);
  }
  void erase_the_rest() {
    for (const std::string& name : left_over_) erase_.run(name);
  }

 private:
  Statement put_;
  Statement erase_;
  std::set<std::string> left_over_;
};

void read_catalog(const Database& database, Catalog& catalog, const std::stop_token& stop) {
  for (Statement rows(database, "SELECT first, data FROM observations ORDER BY first");
       rows.next();) {
    throw_if_stopped(stop);
    decoding(database, [&] {
      std::size_t id = rows.number(0);
      for (const Observation& observation : decode<std::vector<Observation>>(rows.bytes(1))) {
        Decoder::require(catalog.intern(observation) == id++);
      }
    });
  }
}

Program read_program(const Database& database, const std::stop_token& stop) {
  Program program;
  for (Statement rows(database, "SELECT key, data FROM functions"); rows.next();) {
    throw_if_stopped(stop);
    program.functions[rows.number(0)] = std::make_shared<const Function>(
        decoding(database, [&] { return decode_function(rows.bytes(1)); }));
  }
  for (Statement rows(database, "SELECT key, data FROM units"); rows.next();) {
    decoding(database, [&] {
      const Unit& unit = program.units[rows.number(0)] = decode<Unit>(rows.bytes(1));
      for (const FunctionId id : unit.functions) Decoder::require(program.functions.contains(id));
    });
  }
  return program;
}

void read_traces(const Database& database, Snapshot& snapshot, const std::stop_token& stop) {
  Statement find(database, "SELECT data FROM traces WHERE key = ?");
  const auto trace = [&](std::uint64_t key) {
    throw_if_stopped(stop);
    if (!find.with(key).next() || content_hash(find.bytes(0)) != key) {
      throw DamagedStore(database.file());
    }
    return PackedTrace{std::string(find.bytes(0))};
  };
  for (Statement rows(database, "SELECT name, trace FROM tests WHERE trace != 0"); rows.next();) {
    snapshot.tests[std::string(rows.bytes(0))].result.trace = trace(rows.number(1));
  }
  for (Statement rows(database, "SELECT name, trace, data FROM green"); rows.next();) {
    snapshot.green[std::string(rows.bytes(0))] = {trace(rows.number(1)), decoding(database, [&] {
                                                    return decode<std::uint32_t>(rows.bytes(2));
                                                  })};
  }
}

void write_tests(const Database& database, const Snapshot& snapshot, Renumbering* renumber,
                 const std::stop_token& stop) {
  BlobTable traces(database, "traces");
  const auto put_trace = [&](const PackedTrace& original) {
    throw_if_stopped(stop);
    PackedTrace renumbered;
    const PackedTrace& trace = renumber != nullptr ? renumbered = (*renumber)(original) : original;
    const std::uint64_t key = content_hash(trace.bytes);
    if (traces.lacks(key)) traces.put(key, trace.bytes);
    return key;
  };
  TestTable tests(database, "tests");
  for (const auto& [name, kept] : snapshot.tests) {
    const std::optional<PackedTrace>& trace = kept.result.trace;
    tests.put(name, trace ? put_trace(*trace) : no_trace, encode_result(kept));
  }
  tests.erase_the_rest();
  TestTable green(database, "green");
  for (const auto& [name, last] : snapshot.green) {
    green.put(name, put_trace(last.trace), encode(last.absences));
  }
  green.erase_the_rest();
  traces.erase_the_rest();
}

void write_observations(const Database& database, const Catalog& catalog, std::size_t first) {
  Statement insert(database, "INSERT INTO observations VALUES (?, ?)");
  for (; first < catalog.size(); first += observations_per_row) {
    const std::size_t count = std::min(observations_per_row, catalog.size() - first);
    Encoder encoder;
    encoder(count);
    for (std::size_t i = 0; i < count; ++i) encoder(catalog[first + i]);
    insert.run(first, encoder.take());
  }
  write_number(database, "observations", catalog.size());
}

void write_program(const Database& database, const Program& program, const Catalog& catalog,
                   const std::stop_token& stop) {
  BlobTable units(database, "units");
  BlobTable functions(database, "functions");
  // An imported graph is only someone's word for what its key stands for.
  const bool trusted = read_manifest(database).reusable;
  Keys written;
  for (const auto& [key, unit] : program.units) {
    throw_if_stopped(stop);
    const bool is_new = units.lacks(key) || !trusted;
    if (is_new) units.put(key, encode(unit));
    for (const FunctionId id : unit.functions) {
      // In a new unit, a function may have kept its id but moved.
      if ((functions.lacks(id) || is_new) && written.insert(id).second) {
        functions.put(id, encode(*program.functions.at(id)));
      }
    }
  }
  for (ObservationId observation = 0; observation < catalog.size(); ++observation) {
    const FunctionId id = catalog[observation].function;
    if (functions.lacks(id) && program.functions.contains(id)) {
      functions.put(id, encode(*program.find(id)));
    }
  }
  units.erase_the_rest();
  functions.erase_the_rest();
}

void write_sources(const Database& database, const Program& program,
                   const Store::ReadSource& read_source) {
  BlobTable sources(database, "sources");
  for (const auto& [key, unit] : program.units) {
    for (const SourceFile& file : unit.files) {
      const Role role = file.classification.role;
      if ((role != Role::product && role != Role::test) || !sources.lacks(file.hash)) continue;
      if (const auto text = read_source(file)) sources.put(file.hash, *text);
    }
  }
  sources.erase_the_rest();
}

}  // namespace

std::uint64_t read_number(const Database& database, std::string_view name) {
  Statement row(database, "SELECT value FROM numbers WHERE name = ?");
  return row.with(name).next() ? row.number(0) : 0;
}

void write_number(const Database& database, std::string_view name, std::uint64_t value) {
  if (read_number(database, name) == value) return;
  Statement(database, "INSERT OR REPLACE INTO numbers VALUES (?, ?)").run(name, value);
}

std::optional<std::string> read_blob(const Database& database, std::string_view table,
                                     std::uint64_t key) {
  Statement row(database, fmt::format("SELECT data FROM {} WHERE key = ?", table));
  if (!row.with(key).next()) return std::nullopt;
  return std::string(row.bytes(0));
}

Manifest read_manifest(const Database& database) {
  Statement row(database, "SELECT data FROM manifest");
  if (!row.next()) return {};
  Manifest manifest = decoding(database, [&] { return decode_manifest(row.bytes(0)); });
  manifest.files_read_at = read_number(database, "files_read_at");
  return manifest;
}

std::map<std::string, KeptResult> read_results_without_traces(const Database& database) {
  std::map<std::string, KeptResult> tests;
  for (Statement rows(database, "SELECT name, trace, data FROM tests"); rows.next();) {
    KeptResult kept = decoding(database, [&] { return decode_result(rows.bytes(2)); });
    kept.result.test.name = rows.bytes(0);
    if (rows.number(1) != no_trace) kept.result.trace.emplace();
    tests.emplace(rows.bytes(0), std::move(kept));
  }
  return tests;
}

Snapshot read_snapshot(const Database& database, Catalog& catalog, const std::stop_token& stop) {
  Snapshot snapshot{read_manifest(database),
                    read_program(database, stop),
                    read_results_without_traces(database),
                    {}};
  read_traces(database, snapshot, stop);
  read_catalog(database, catalog, stop);
  decoding(database, [&] {
    Decoder::require(catalog.size() == read_number(database, "observations"));
    for (const auto& [name, binary] : snapshot.manifest.binaries) {
      for (const std::uint64_t key : binary.units) {
        Decoder::require(snapshot.program.units.contains(key));
      }
    }
  });
  return snapshot;
}

bool write_snapshot(const Database& database, const Snapshot& snapshot, const Catalog& catalog,
                    const Store::ReadSource& read_source, const std::stop_token& stop) {
  const std::uint64_t changes_before = database.number("SELECT total_changes()");
  // Dropping observations means rewriting every trace, so it waits until their number has doubled.
  const std::size_t stored = read_number(database, "observations");
  const bool compacts = stored > 0 && catalog.size() > 2 * read_number(database, "compacted");
  Catalog compact;
  Renumbering renumber(catalog, compact);
  write_tests(database, snapshot, compacts ? &renumber : nullptr, stop);

  const Catalog& kept = compacts ? compact : catalog;
  if (compacts) database.execute("DELETE FROM observations");
  if (compacts || stored == 0) write_number(database, "compacted", kept.size());
  write_observations(database, kept, compacts ? 0 : stored);
  write_program(database, snapshot.program, kept, stop);
  write_sources(database, snapshot.program, read_source);
  BlobTable(database, "manifest").put(0, encode_manifest(snapshot.manifest));

  const bool changed = database.number("SELECT total_changes()") != changes_before;
  write_number(database, "files_read_at", snapshot.manifest.files_read_at);
  return changed;
}

}  // namespace culprit::tables
