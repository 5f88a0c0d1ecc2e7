#include "analysis/store/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "analysis/support/full_disk.h"

namespace culprit {

DamagedStore::DamagedStore(const fs::path& file)
    : Error("the store " + file.string() + " is damaged",
            "`culprit run` replaces it, and `culprit clean` removes it.") {}

Statement::Statement(const Database& database, std::string_view sql)
    : database_(database), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  database.check(
      sqlite3_prepare_v2(database.connection_.get(), sql.data(), sql.size(), &statement, nullptr));
  statement_.reset(statement);
}

bool Statement::next() { return database_.check(sqlite3_step(statement_.get())) == SQLITE_ROW; }

std::uint64_t Statement::number(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Statement::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Statement::reset() { sqlite3_reset(statement_.get()); }

void Statement::bind(int index, std::uint64_t number) {
  database_.check(sqlite3_bind_int64(statement_.get(), index, number));
}

void Statement::bind(int index, std::string_view bytes) {
  const char* data = bytes.empty() ? "" : bytes.data();  // A null pointer would bind NULL.
  database_.check(sqlite3_bind_blob64(statement_.get(), index, data, bytes.size(), SQLITE_STATIC));
}

Database::Database(fs::path file, Missing missing)
    : file_(std::move(file)), connection_(nullptr, sqlite3_close_v2) {
  sqlite3* connection = nullptr;
  const int flags = SQLITE_OPEN_READWRITE | (missing == Missing::create ? SQLITE_OPEN_CREATE : 0);
  const int status = sqlite3_open_v2(file_.c_str(), &connection, flags, nullptr);
  connection_.reset(connection);
  check(status);
  set_patience(usual_patience);
  // Closing then neither locks others out nor gives up the space that reading a full disk needs.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

void Database::execute(const char* sql) const {
  check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

std::uint64_t Database::number(std::string_view sql) const {
  Statement statement(*this, sql);
  return statement.next() ? statement.number(0) : 0;
}

void Database::set_patience(std::chrono::milliseconds patience) const {
  sqlite3_busy_timeout(connection_.get(), patience.count());
}

int Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) throw DamagedStore(file_);
  std::error_code unknown;
  if (status == SQLITE_FULL || fs::space(file_.parent_path(), unknown).available == 0) {
    throw_full_disk(file_);
  }
  throw Error(
      fmt::format("cannot use the store {}: {}", file_.string(), sqlite3_errmsg(connection_.get())),
      status == SQLITE_BUSY ? "Try again." : "Check the folder, or run `culprit clean`.");
}

Transaction::Transaction(const Database& database, Kind kind) : database_(database) {
  database.execute(kind == Kind::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  sqlite3* connection = database_.connection_.get();
  if (sqlite3_get_autocommit(connection) == 0) {
    sqlite3_exec(connection, "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Transaction::commit() { database_.execute("COMMIT"); }

}  // namespace culprit
