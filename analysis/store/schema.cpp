#include "analysis/store/schema.h"

#include <fmt/format.h>

#include <array>

namespace culprit {
namespace {

// Never edit a step that has been released: add one. A change to the encoding of graphs or traces
// needs a step too, even if all it does is to empty their tables.
constexpr std::array steps{
    R"sql(
      CREATE TABLE numbers(name BLOB PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
      CREATE TABLE manifest(key INTEGER PRIMARY KEY, data BLOB NOT NULL);
      CREATE TABLE units(key INTEGER PRIMARY KEY, data BLOB NOT NULL);
      CREATE TABLE functions(key INTEGER PRIMARY KEY, data BLOB NOT NULL);
      CREATE TABLE sources(key INTEGER PRIMARY KEY, data BLOB NOT NULL);
      CREATE TABLE traces(key INTEGER PRIMARY KEY, data BLOB NOT NULL);
      CREATE TABLE observations(first INTEGER PRIMARY KEY, data BLOB NOT NULL);
      CREATE TABLE tests(name BLOB PRIMARY KEY, trace INTEGER NOT NULL, data BLOB NOT NULL);
      CREATE TABLE green(name BLOB PRIMARY KEY, trace INTEGER NOT NULL, data BLOB NOT NULL);
      CREATE TABLE dismissals(data BLOB PRIMARY KEY) WITHOUT ROWID;
      CREATE TABLE findings(key INTEGER PRIMARY KEY, data BLOB NOT NULL);
      CREATE TABLE diagnosis(key INTEGER PRIMARY KEY, data BLOB NOT NULL);
    )sql",
};

std::size_t checked_format(const Database& database, std::size_t newest) {
  const std::size_t format = database.number("PRAGMA user_version");
  if (format > newest) {
    throw Error(fmt::format("the store {} has format {}, but this Culprit reads up to format {}",
                            database.file().string(), format, newest),
                "Use the newer Culprit that wrote it, or run `culprit clean`.");
  }
  return format;
}

}  // namespace

std::span<const char* const> schema_steps() { return steps; }

void migrate(const Database& database, std::span<const char* const> steps) {
  if (checked_format(database, steps.size()) == steps.size()) return;
  database.execute("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL");
  Transaction transaction(database, Transaction::Kind::write);
  // Another process may have got here first.
  for (const char* step : steps.subspan(checked_format(database, steps.size()))) {
    database.execute(step);
  }
  database.execute(fmt::format("PRAGMA user_version = {}", steps.size()).c_str());
  transaction.commit();
}

}  // namespace culprit
