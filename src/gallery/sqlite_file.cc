// The gallery's file: its format, and how it is made and opened.

#include "gallery/sqlite_file.h"

#include <SQLiteCpp/Backup.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <format>

#include "core/files.h"
#include "gallery/store.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

constexpr int kApplicationId = 0x4C6B6E73;  // "Lkns"

// secure_delete zeroes a deleted row, but not the stale copies of its first bytes that SQLite
// leaves behind as it rebalances pages. A `spacer` of one page pushes the columns after it into
// overflow pages, which never move. For the same reason names, staff ids and badges are indexed by
// their hash.
constexpr const char* kSchema = R"sql(
  PRAGMA page_size = 1024;
  BEGIN;
  CREATE TABLE model (
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    dimensions INTEGER NOT NULL,
    calibration TEXT NOT NULL DEFAULT ''
  ) STRICT;
  CREATE TABLE people (
    id TEXT NOT NULL UNIQUE,
    name_hash TEXT NOT NULL,
    staff_id_hash TEXT UNIQUE,
    badge_hash TEXT UNIQUE,
    spacer BLOB NOT NULL DEFAULT (zeroblob(1024)),
    name TEXT NOT NULL,
    staff_id TEXT NOT NULL DEFAULT '',
    badge TEXT NOT NULL DEFAULT '',
    suspension INTEGER NOT NULL DEFAULT 0,
    valid_until TEXT NOT NULL DEFAULT '',
    doors TEXT NOT NULL DEFAULT '',
    mode TEXT NOT NULL DEFAULT 'face'
  ) STRICT;
  CREATE INDEX people_by_name ON people (name_hash);
  CREATE TABLE samples (
    id TEXT NOT NULL,
    person TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    enrolled_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    forced INTEGER NOT NULL,
    flaw INTEGER NOT NULL,
    spacer BLOB NOT NULL DEFAULT (zeroblob(1024)),
    source TEXT NOT NULL,
    embedding BLOB NOT NULL,
    crop_landmarks BLOB NOT NULL,
    crop BLOB NOT NULL
  ) STRICT;
  CREATE INDEX samples_by_person ON samples (person);
  CREATE TABLE changes (
    revision INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL UNIQUE
  ) STRICT;
  CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    time TEXT NOT NULL,
    expires TEXT NOT NULL,
    door TEXT NOT NULL,
    mode TEXT NOT NULL,
    reason TEXT NOT NULL,
    detail TEXT NOT NULL,
    person TEXT NOT NULL,
    candidate TEXT NOT NULL,
    frame INTEGER,
    score REAL,
    threshold REAL,
    false_accept_rate REAL,
    quality REAL,
    liveness REAL
  ) STRICT;
  CREATE INDEX events_by_expiry ON events (expires);
  CREATE TABLE event_faces (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    person TEXT REFERENCES people (id) ON DELETE CASCADE,
    spacer BLOB NOT NULL DEFAULT (zeroblob(1024)),
    crop BLOB NOT NULL
  ) STRICT;
  CREATE INDEX event_faces_by_person ON event_faces (person);
)sql";

// kSchema is format 1, and each of these leads to the next.
constexpr std::array kUpgrades = {R"sql(
  CREATE INDEX samples_by_id ON samples (id);
  CREATE INDEX events_by_person ON events (person) WHERE person != '';
  CREATE INDEX events_by_candidate ON events (candidate) WHERE candidate != '';
  CREATE TABLE audit (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    author TEXT NOT NULL,
    action TEXT NOT NULL,
    person TEXT NOT NULL,
    detail TEXT NOT NULL
  ) STRICT;
  ALTER TABLE model ADD COLUMN sketched INTEGER NOT NULL DEFAULT 0;
  CREATE TABLE sketches (
    shard INTEGER PRIMARY KEY,
    spacer BLOB NOT NULL DEFAULT (zeroblob(1024)),
    records BLOB NOT NULL
  ) STRICT;
)sql"};
constexpr int kFormat = 1 + kUpgrades.size();

// Shuts out others who would make a gallery in the same folder, and syncs the folder at the end.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw fs::filesystem_error("", folder, {errno, std::generic_category()});
    flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() {
    fsync(descriptor_);
    close(descriptor_);
  }

 private:
  int descriptor_;
};

Error Unusable(const fs::path& file, std::string_view why) {
  return {ErrorCode::kGalleryUnusable,
          std::format("cannot use the gallery '{}': {}", file.string(), why)};
}

int ReadFormat(SQLite::Database& database, const fs::path& file) {
  const int format = database.execAndGet("PRAGMA user_version");
  if (format >= 1 && format <= kFormat) return format;
  throw Unusable(file, std::format("it has format {}, and this program reads formats 1 to {}. "
                                   "Upgrade Likeness.",
                                   format, kFormat));
}

void Upgrade(SQLite::Database& database, int format) {
  for (; format < kFormat; ++format) {
    database.exec(std::format("{} PRAGMA user_version = {}", kUpgrades.at(format - 1), format + 1));
  }
}

SQLite::Database Open(const fs::path& file, std::chrono::milliseconds patience) {
  if (!StoreExists(file)) {
    throw Error(
        ErrorCode::kGalleryNotFound,
        std::format(
            "nobody is enrolled: there is no gallery at '{}'. Check --gallery, or start one with "
            "`likeness enroll NAME PHOTO`.",
            file.string()));
  }
  try {
    SQLite::Database database(fs::absolute(file).string(), SQLite::OPEN_READWRITE,
                              static_cast<int>(patience.count()));
    if (database.execAndGet("PRAGMA application_id").getInt() != kApplicationId) {
      throw Unusable(file, "it is another program's database. Check the path.");
    }
    ReadFormat(database, file);
    database.exec("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON");
    return database;
  } catch (const SQLite::Exception& failure) {
    throw SqliteFile::Explain(failure, file);
  }
}

void LayOut(SQLite::Database& database, const GalleryModel& model) {
  database.exec(kSchema);
  SQLite::Statement insert(database,
                           "INSERT INTO model (name, digest, dimensions) VALUES (?, ?, ?)");
  insert.bind(1, model.name);
  insert.bind(2, model.digest);
  insert.bind(3, model.dimensions);
  insert.exec();
  Upgrade(database, 1);
  database.exec(
      std::format("PRAGMA application_id = {}; COMMIT; PRAGMA journal_mode = WAL", kApplicationId));
}

}  // namespace

SqliteFile::SqliteFile(const fs::path& file, std::chrono::milliseconds patience)
    : path_(file), database_(Open(file, patience)) {}

SqliteFile::SqliteFile(const fs::path& file, const GalleryModel& model)
    : path_(file), database_(":memory:", SQLite::OPEN_READWRITE | SQLite::OPEN_FULLMUTEX) {
  try {
    LayOut(database_, model);
    if (!StoreExists(file)) return;
    SQLite::Database original = Open(file, std::chrono::seconds(30));
    SQLite::Backup(database_, original).executeStep();
  } catch (const SQLite::Exception& failure) {
    throw Explain(failure, file);
  }
}

void SqliteFile::Transact(const std::function<void()>& change) {
  Execute("BEGIN IMMEDIATE");
  try {
    Upgrade(database_, format());
    change();
    Execute("COMMIT");
  } catch (const SQLite::Exception& failure) {
    database_.tryExec("ROLLBACK");
    throw Explain(failure, path_);
  } catch (...) {
    database_.tryExec("ROLLBACK");
    throw;
  }
}

SqliteFile::Prepared SqliteFile::Take(const std::string& sql) {
  const std::scoped_lock lock(spares_->mutex);
  return spares_->statements.extract(spares_->statements.try_emplace(sql, database_, sql).first);
}

void SqliteFile::Keep(Prepared prepared) {
  constexpr std::size_t kMostSpares = 64;
  prepared.mapped().reset();
  prepared.mapped().clearBindings();
  const std::scoped_lock lock(spares_->mutex);
  if (spares_->statements.size() < kMostSpares) spares_->statements.insert(std::move(prepared));
}

int SqliteFile::format() {
  try {
    return ReadFormat(database_, path_);
  } catch (const SQLite::Exception& failure) {
    throw Explain(failure, path_);
  }
}

Error SqliteFile::Damaged() const { return Explain(SQLite::Exception("", SQLITE_CORRUPT), path_); }

Error SqliteFile::Explain(const SQLite::Exception& failure, const fs::path& file) {
  switch (failure.getErrorCode()) {
    case SQLITE_BUSY:
      return {ErrorCode::kGalleryBusy,
              std::format("another program is holding the gallery '{}'. Close it, or try again.",
                          file.string())};
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
      return Unusable(file,
                      "it is damaged, or is not a gallery. Check the path, or restore a copy.");
    default:
      return Unusable(file, std::format("{}. Check its permissions, those of its folder, and the "
                                        "free space there.",
                                        failure.what()));
  }
}

bool StoreExists(const fs::path& file) {
  if (file.empty()) throw Error(ErrorCode::kInvalidArgument, "no gallery is named. Give its path.");
  if (file.native().contains("://")) {
    throw Error(ErrorCode::kInvalidArgument, "a gallery is a file. Give its path, not an address.");
  }
  if (fs::is_directory(file)) throw Unusable(file, "it is a folder. Name a file inside it.");
  return fs::exists(file) && !fs::is_empty(file);
}

// It is made out of sight and moved into place, so nobody ever opens half of one.
void CreateStore(const fs::path& file, const GalleryModel& model) {
  if (StoreExists(file)) return;
  const fs::path place = fs::weakly_canonical(fs::absolute(file));
  fs::create_directories(place.parent_path());
  const FolderLock lock(place.parent_path());
  if (StoreExists(place)) return;

  const ScratchFolder scratch(place.parent_path());
  const fs::path draft = scratch.path() / "gallery";
  WriteFile(draft, "", 0600);
  try {
    SQLite::Database database(draft.string(), SQLite::OPEN_READWRITE);
    LayOut(database, model);
  } catch (const SQLite::Exception& failure) {
    throw SqliteFile::Explain(failure, file);
  }
  // The journal of a gallery that was deleted would bring its pages back.
  for (const char* ending : {"-wal", "-shm"}) fs::remove(place.string() + ending);
  fs::rename(draft, place);
}

}  // namespace likeness
