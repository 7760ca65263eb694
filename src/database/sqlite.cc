#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <algorithm>
#include <format>
#include <map>
#include <mutex>
#include <vector>

#include "core/deferred.h"
#include "database/database.h"

namespace likeness {
namespace {

constexpr const char* kNoGallery =
    "it is damaged, or is not a gallery. Check the path, or restore a backup.";

void Bind(SQLite::Statement& statement, int index, const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) statement.bind(index, *whole);
  if (const auto* real = std::get_if<double>(&value)) statement.bind(index, *real);
  if (const auto* text = std::get_if<std::string_view>(&value))
    statement.bind(index, std::string(*text));
  if (const auto* blob = std::get_if<Blob>(&value)) {
    const std::string_view bytes = blob->bytes.empty() ? "" : blob->bytes;  // No address is a NULL.
    statement.bindNoCopy(index, static_cast<const void*>(bytes.data()),
                         static_cast<int>(bytes.size()));
  }
}

Value ValueOf(const SQLite::Column& column) {
  const int type = column.getType();
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return column.getInt64();
  if (type == SQLITE_FLOAT) return column.getDouble();
  const auto* start = static_cast<const char*>(column.getBlob());
  const std::string_view bytes(start, column.getBytes());
  return type == SQLITE_TEXT ? Value(bytes) : Value(Blob{bytes});
}

class Sqlite final : public Database {
 public:
  Sqlite(const std::string& file, std::string name, Patience patience)
      : name_(std::move(name)), in_memory_(file == ":memory:") {
    Explained([&] {
      database_ = std::make_unique<SQLite::Database>(
          file, SQLite::OPEN_READWRITE | SQLite::OPEN_FULLMUTEX,
          static_cast<int>(std::min(patience, kUsualPatience).count()));
      database_->exec(
          "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON");
    });
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] bool is_file() const override { return true; }

  void Run(const std::string& sql, std::span<const Value> values, const Visit& visit) override {
    Explained([&] {
      Prepared prepared = Take(sql);
      SQLite::Statement& statement = prepared.mapped();
      for (int index = 0; const Value& value : values) Bind(statement, ++index, value);
      std::vector<Value> row(statement.getColumnCount());
      while (statement.executeStep()) {
        for (int column = 0; Value& value : row) value = ValueOf(statement.getColumn(column++));
        if (visit) visit({row});
      }
      Keep(std::move(prepared));
    });
  }

  void Script(const std::string& sql) override {
    Explained([&] { database_->exec(sql); });
  }

  void Read(const Work& work) override {
    if (in_memory_) {
      work();
    } else {
      Transact("BEGIN", work);
    }
  }

  // A large change would else read its indexes back from the journal, ever more slowly.
  void Write(const Work& work) override {
    Script("PRAGMA cache_size = -65536");
    const Deferred shrink([&] { database_->tryExec("PRAGMA cache_size = -2000"); });
    Transact("BEGIN IMMEDIATE", work);
  }

 private:
  // Statements that are ready and not in use. Preparing one costs more than most take to run.
  using Spares = std::map<std::string, SQLite::Statement>;
  using Prepared = Spares::node_type;

  Prepared Take(const std::string& sql) {
    const std::scoped_lock lock(spares_mutex_);
    if (Prepared spare = spares_.extract(sql)) return spare;
    std::string own = sql;
    std::ranges::replace(own, '$', '?');
    return spares_.extract(spares_.try_emplace(sql, *database_, own).first);
  }

  void Keep(Prepared prepared) {
    constexpr std::size_t kMostSpares = 64;
    prepared.mapped().reset();
    prepared.mapped().clearBindings();
    const std::scoped_lock lock(spares_mutex_);
    if (spares_.size() < kMostSpares) spares_.insert(std::move(prepared));
  }

  void Transact(const char* begin, const Work& work) {
    Execute(begin);
    try {
      work();
      Execute("COMMIT");
    } catch (...) {
      database_->tryExec("ROLLBACK");
      throw;
    }
  }

  void Explained(const auto& work) const {
    try {
      work();
    } catch (const SQLite::Exception& failure) {
      switch (failure.getErrorCode()) {
        case SQLITE_BUSY:
          throw Error(
              ErrorCode::kGalleryBusy,
              std::format("another program is holding the gallery '{}'. Close it, or try again.",
                          name_));
        case SQLITE_ERROR:  // A table or column is missing.
        case SQLITE_NOTADB:
        case SQLITE_CORRUPT:
          throw Unusable(name_, kNoGallery);
        default:
          throw Unusable(name_,
                         std::format("{}. Check its permissions, those of its folder, and the "
                                     "free space there.",
                                     failure.what()));
      }
    }
  }

  std::string name_;
  bool in_memory_;
  std::unique_ptr<SQLite::Database> database_;
  std::mutex spares_mutex_;
  Spares spares_;
};

}  // namespace

Error NoGallery(const std::string& name) {
  return {ErrorCode::kGalleryNotFound,
          std::format(
              "nobody is enrolled: there is no gallery at '{}'. Check --gallery, or start one with "
              "`likeness enroll NAME PHOTO`.",
              name)};
}

Error Unusable(const std::string& name, std::string_view why) {
  return {ErrorCode::kGalleryUnusable, std::format("cannot use the gallery '{}': {}", name, why)};
}

Error Damaged(const Database& database) { return Unusable(database.name(), kNoGallery); }

std::unique_ptr<Database> OpenSqlite(const std::filesystem::path& file, Patience patience) {
  return std::make_unique<Sqlite>(std::filesystem::absolute(file), file, patience);
}

std::unique_ptr<Database> OpenInMemory(const std::string& name) {
  return std::make_unique<Sqlite>(":memory:", name, kUsualPatience);
}

}  // namespace likeness
