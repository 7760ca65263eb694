#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "gallery/store.h"
#include "likeness/error.h"

namespace likeness {

using Row = const SQLite::Statement&;
using Blob = std::span<const std::byte>;

// A connection to a gallery's file, whose failures say what they mean for the user.
class SqliteFile {
 public:
  // Checks the file's kind and format version before any write.
  SqliteFile(const std::filesystem::path& file, std::chrono::milliseconds patience);

  // A copy in memory; an empty gallery for `model` if there is no file.
  SqliteFile(const std::filesystem::path& file, const GalleryModel& model);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] int format();
  [[nodiscard]] Error Damaged() const;

  void Query(const std::string& sql, const std::function<void(Row)>& visit, const auto&... values) {
    try {
      Prepared prepared = Take(sql);
      SQLite::Statement& statement = prepared.mapped();
      [[maybe_unused]] int index = 0;  // NOLINT(misc-const-correctness)
      (Bind(statement, ++index, values), ...);
      while (statement.executeStep()) visit(statement);
      Keep(std::move(prepared));
    } catch (const SQLite::Exception& failure) {
      throw Explain(failure, path_);
    }
  }

  void Execute(const std::string& sql, const auto&... values) { Query(sql, {}, values...); }

  // As Store::Transact. It first brings an older file to the newest format, so reading changes
  // none.
  void Transact(const std::function<void()>& change);

  [[nodiscard]] static Error Explain(const SQLite::Exception& failure,
                                     const std::filesystem::path& file);

 private:
  // Statements that are ready and not in use. Preparing one costs more than most take to run.
  struct Spares {
    std::mutex mutex;
    std::map<std::string, SQLite::Statement> statements;
  };
  using Prepared = decltype(Spares::statements)::node_type;
  [[nodiscard]] Prepared Take(const std::string& sql);
  void Keep(Prepared prepared);

  static void Bind(SQLite::Statement& statement, int index, Blob value) {
    statement.bind(index, value.data(), static_cast<int>(value.size()));
  }
  template <class T>
  static void Bind(SQLite::Statement& statement, int index, const std::optional<T>& value) {
    if (value) statement.bind(index, *value);
  }
  static void Bind(SQLite::Statement& statement, int index, const auto& value) {
    statement.bind(index, value);
  }

  std::filesystem::path path_;
  SQLite::Database database_;
  std::unique_ptr<Spares> spares_ = std::make_unique<Spares>();
};

// The `sketches` table, as for Store::ReadSketches.
std::int64_t ReadSketchTable(SqliteFile& file, const std::function<void(std::string_view)>& visit);
// Brings it up to date with `store`, which is on `file`, inside a transaction.
void UpdateSketchTable(SqliteFile& file, Store& store);

// The `events` and `event_faces` tables of `file`, which must outlive it.
[[nodiscard]] std::unique_ptr<EventLog> OpenEventLog(SqliteFile& file);

}  // namespace likeness
