// The little of SQLite that the store needs, with its failures put in the user's words.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string_view>

#include "analysis/support/error.h"
#include "analysis/support/files.h"

struct sqlite3;
struct sqlite3_stmt;

namespace culprit {

/// The file is not a database, or does not hold what Culprit wrote.
class DamagedStore : public Error {
 public:
  explicit DamagedStore(const fs::path& file);
};

class Database;

class Statement {
 public:
  Statement(const Database& database, std::string_view sql);

  /// Starts again with new parameters. Bytes are not copied, and must outlive the last next().
  Statement& with(const auto&... parameters) {
    reset();
    [[maybe_unused]] int index = 0;
    (bind(++index, parameters), ...);
    return *this;
  }
  /// Moves to the next row, if there is one.
  bool next();
  void run(const auto&... parameters) { with(parameters...).next(); }

  std::uint64_t number(int column) const;
  /// Valid until next().
  std::string_view bytes(int column) const;

 private:
  void reset();
  void bind(int index, std::uint64_t number);
  void bind(int index, std::string_view bytes);

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

/// For one thread at a time.
class Database {
 public:
  enum class Missing { create, fail };

  static constexpr std::chrono::minutes usual_patience{1};

  Database(fs::path file, Missing missing);

  const fs::path& file() const { return file_; }
  void execute(const char* sql) const;
  /// The first column of the first row, or 0 if there is none.
  std::uint64_t number(std::string_view sql) const;
  /// How long to wait for another writer before giving up with an Error.
  void set_patience(std::chrono::milliseconds patience) const;

 private:
  friend class Statement;
  friend class Transaction;
  int check(int status) const;

  fs::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

/// Rolls back unless committed. A reader sees one state of the database throughout.
class Transaction {
 public:
  enum class Kind { read, write };

  Transaction(const Database& database, Kind kind);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  const Database& database_;
};

}  // namespace culprit
