#include "likeness/keys.h"

#include <format>

#include "core/calendar.h"
#include "core/digest.h"
#include "core/files.h"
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
  )
)sql";

std::unique_ptr<Database> OpenKeys(const fs::path& place) {
  constexpr std::chrono::seconds kPatience(5);
  if (IsPostgres(place)) return OpenPostgres(place, kPatience);
  std::unique_ptr<Database> file = OpenSqlite(place, kPatience);
  file->Script(kKeysSchema);
  return file;
}

void MakeRoomForKeys(const fs::path& place) {
  if (!IsPostgres(place)) {
    TouchPrivate(place);
    return;
  }
  const std::unique_ptr<Database> database = OpenKeys(place);
  database->Write([&] {
    if (database->Whole(
            "SELECT 1 FROM pg_tables WHERE schemaname = 'likeness' AND tablename = 'keys'"))
      return;
    MakeNamespace(*database);
    database->Script(kKeysSchema);
  });
}

// Those made then or earlier have expired.
std::string OldestLink() {
  return IsoTime(std::chrono::system_clock::now() - std::chrono::days(1));
}

// Runs one statement, and gives the keys that it selects or returns, less links that have expired.
// A secret is 122 random bits, so a fast hash is enough for it.
std::vector<Key> QueryKeys(const fs::path& place, const char* sql, const auto&... values) {
  std::vector<Key> keys;
  if (!IsPostgres(place) && !fs::exists(place)) return keys;
  const auto keep = [&](const Row& row) {
    Key key = {row.Text(0), ParseRole(row.Text(1)),
               row.Text(2), static_cast<KeyKind>(row.Whole(3)),
               row.Text(4), row.Text(5)};
    if (key.kind != KeyKind::kLink || key.made_at > OldestLink()) keys.push_back(std::move(key));
  };
  try {
    OpenKeys(place)->Query(sql, keep, values...);
  } catch (const Error& error) {
    if (!IsPostgres(place)) {
      throw Error(
          ErrorCode::kIo,
          std::format("cannot use the keys in '{}'. Check its permissions and the free space, "
                      "or delete it and make new keys.",
                      place.string()));
    }
    if (error.code() != ErrorCode::kGalleryNotFound) throw;
  }
  return keys;
}

constexpr int kLinkKind = static_cast<int>(KeyKind::kLink);

}  // namespace

Keys::Keys(const fs::path& gallery) : file_(gallery) {
  if (IsPostgres(gallery)) return;
  std::ignore = StoreExists(gallery);  // It refuses a folder.
  file_ = fs::weakly_canonical(fs::absolute(gallery)) += ".keys";
}

std::string Keys::Add(const Key& key) const {
  const std::string name = CanonicalName(key.name);
  const std::string door = key.door.empty() ? "" : CanonicalName(key.door);
  MakeRoomForKeys(file_);
  std::string secret = RandomId();
  QueryKeys(file_, "DELETE FROM keys WHERE kind = $1 AND (name = $2 OR made_at <= $3)", kLinkKind,
            name, OldestLink());
  if (QueryKeys(
          file_,
          "INSERT INTO keys VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING *",
          name, ToString(key.role), door, static_cast<int>(key.kind),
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
  if (QueryKeys(file_, "DELETE FROM keys WHERE name = $1 RETURNING *", CanonicalName(name))
          .empty()) {
    throw Error(ErrorCode::kNotFound,
                std::format("no key is called '{}'. Run `likeness keys list`.", name));
  }
}

std::vector<Key> Keys::List() const { return QueryKeys(file_, "SELECT * FROM keys ORDER BY name"); }

std::optional<Key> Keys::Find(const std::string& secret) const {
  const std::vector<Key> keys =
      QueryKeys(file_, "SELECT * FROM keys WHERE hash = $1", Fingerprint(secret));
  return keys.empty() ? std::nullopt : std::optional(keys.front());
}

std::optional<std::string> Keys::Claim(const std::string& link) const {
  const std::string secret = RandomId();
  const std::vector<Key> claimed =
      QueryKeys(file_,
                "UPDATE keys SET kind = $1, hash = $2 WHERE kind = $3 AND hash = $4 AND made_at > "
                "$5 RETURNING *",
                static_cast<int>(KeyKind::kBrowser), Fingerprint(secret), kLinkKind,
                Fingerprint(link), OldestLink());
  return claimed.empty() ? std::nullopt : std::optional(secret);
}

}  // namespace likeness
