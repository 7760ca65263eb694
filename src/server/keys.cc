#include "likeness/keys.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sys/stat.h>

#include <format>

#include "core/calendar.h"
#include "core/digest.h"
#include "core/names.h"
#include "gallery/store.h"
#include "likeness/error.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

constexpr const char* kKeysSchema = R"sql(
  CREATE TABLE IF NOT EXISTS keys (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    door TEXT NOT NULL,
    kind INTEGER NOT NULL,
    made_at TEXT NOT NULL,
    made_by TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE
  ) STRICT
)sql";

// Those made then or earlier have expired.
std::string OldestLink() {
  return IsoTime(std::chrono::system_clock::now() - std::chrono::days(1));
}

// Runs one statement, and gives the keys that it selects or returns, less links that have expired.
// A secret is 122 random bits, so a fast hash is enough for it.
std::vector<Key> QueryKeys(const fs::path& file, const char* sql, const auto&... values) {
  constexpr int kPatienceMs = 5000;
  std::vector<Key> keys;
  if (!fs::exists(file)) return keys;
  try {
    SQLite::Database database(file.string(), SQLite::OPEN_READWRITE, kPatienceMs);
    database.exec(kKeysSchema);
    SQLite::Statement row(database, sql);
    [[maybe_unused]] int index = 0;  // NOLINT(misc-const-correctness)
    (row.bind(++index, values), ...);
    while (row.executeStep()) {
      const auto text = [&](const char* column) { return row.getColumn(column).getString(); };
      Key key = {text("name"),    ParseRole(text("role")),
                 text("door"),    static_cast<KeyKind>(row.getColumn("kind").getInt()),
                 text("made_at"), text("made_by")};
      if (key.kind != KeyKind::kLink || key.made_at > OldestLink()) keys.push_back(std::move(key));
    }
  } catch (const SQLite::Exception& failure) {
    throw Error(ErrorCode::kIo,
                std::format("cannot use the keys in '{}': {}. Check its permissions, or delete it "
                            "and make new keys.",
                            file.string(), failure.what()));
  }
  return keys;
}

constexpr int kLinkKind = static_cast<int>(KeyKind::kLink);

}  // namespace

Keys::Keys(const fs::path& gallery) {
  std::ignore = StoreExists(gallery);  // It refuses a folder or an address.
  file_ = fs::weakly_canonical(fs::absolute(gallery)) += ".keys";
}

std::string Keys::Add(const Key& key) const {
  const std::string name = CanonicalName(key.name);
  const std::string door = key.door.empty() ? "" : CanonicalName(key.door);
  fs::create_directories(file_.parent_path());
  if (mknod(file_.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0 && errno != EEXIST)
    throw fs::filesystem_error("", file_, {errno, std::generic_category()});
  std::string secret = RandomId();
  QueryKeys(file_, "DELETE FROM keys WHERE kind = ? AND (name = ? OR made_at <= ?)", kLinkKind,
            name, OldestLink());
  if (QueryKeys(file_, "INSERT OR IGNORE INTO keys VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *", name,
                std::string(ToString(key.role)), door, static_cast<int>(key.kind),
                IsoTime(std::chrono::system_clock::now()), Author::Current(), Fingerprint(secret))
          .empty()) {
    throw Error(
        ErrorCode::kNameTaken,
        std::format("a key is already called '{}'. Choose another name, or revoke that one.",
                    name));
  }
  return secret;
}

void Keys::Revoke(const std::string& name) const {
  if (QueryKeys(file_, "DELETE FROM keys WHERE name = ? RETURNING *", CanonicalName(name))
          .empty()) {
    throw Error(ErrorCode::kNotFound,
                std::format("no key is called '{}'. Run `likeness keys list`.", name));
  }
}

std::vector<Key> Keys::List() const { return QueryKeys(file_, "SELECT * FROM keys ORDER BY name"); }

std::optional<Key> Keys::Find(const std::string& secret) const {
  const std::vector<Key> keys =
      QueryKeys(file_, "SELECT * FROM keys WHERE hash = ?", Fingerprint(secret));
  return keys.empty() ? std::nullopt : std::optional(keys.front());
}

std::optional<std::string> Keys::Claim(const std::string& link) const {
  const std::string secret = RandomId();
  const std::vector<Key> claimed = QueryKeys(
      file_,
      "UPDATE keys SET kind = ?, hash = ? WHERE kind = ? AND hash = ? AND made_at > ? RETURNING *",
      static_cast<int>(KeyKind::kBrowser), Fingerprint(secret), kLinkKind, Fingerprint(link),
      OldestLink());
  return claimed.empty() ? std::nullopt : std::optional(secret);
}

}  // namespace likeness
