#include "gallery/schema.h"

#include <array>
#include <format>

namespace likeness {
namespace {

constexpr int kApplicationId = 0x4C6B6E73;  // "Lkns"

// secure_delete zeroes a deleted row, but not the stale copies of its first bytes that SQLite
// leaves behind as it rebalances pages. A `spacer` of one page pushes the columns after it into
// overflow pages, which never move. For the same reason names, staff ids and badges are indexed by
// their hash.
constexpr const char* kFileSchema = R"sql(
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

// kFileSchema is format 1, and each of these leads to the next.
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
)sql",
                                  R"sql(
  ALTER TABLE model ADD COLUMN seal TEXT NOT NULL DEFAULT '';
  ALTER TABLE model ADD COLUMN keeps_crops INTEGER NOT NULL DEFAULT 1;
  CREATE INDEX events_by_id ON events (id);
  CREATE TABLE next_embeddings (
    sample TEXT PRIMARY KEY,
    person TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    spacer BLOB NOT NULL DEFAULT (zeroblob(1024)),
    embedding BLOB NOT NULL
  ) STRICT;
  CREATE INDEX next_embeddings_by_person ON next_embeddings (person);
)sql"};
static_assert(kGalleryFormat == 1 + kUpgrades.size());

// Format 3, which is the first on PostgreSQL. `rowid` stands for SQLite's own. Personal columns
// have no statistics, which would hold copies of their values.
constexpr const char* kServerSchema = R"sql(
  CREATE TABLE format (version bigint NOT NULL);
  INSERT INTO format VALUES (3);
  CREATE TABLE model (
    name text NOT NULL,
    digest text NOT NULL,
    dimensions bigint NOT NULL,
    calibration text NOT NULL DEFAULT '',
    sketched bigint NOT NULL DEFAULT 0,
    seal text NOT NULL DEFAULT '',
    keeps_crops bigint NOT NULL DEFAULT 1
  );
  CREATE TABLE people (
    id text COLLATE "C" PRIMARY KEY,
    name_hash text COLLATE "C" NOT NULL,
    staff_id_hash text COLLATE "C" UNIQUE,
    badge_hash text COLLATE "C" UNIQUE,
    name text NOT NULL,
    staff_id text NOT NULL,
    badge text NOT NULL,
    suspension bigint NOT NULL,
    valid_until text NOT NULL,
    doors text NOT NULL,
    mode text NOT NULL
  );
  CREATE INDEX people_by_name ON people (name_hash);
  ALTER TABLE people ALTER name SET STATISTICS 0, ALTER staff_id SET STATISTICS 0, ALTER badge SET STATISTICS 0;
  CREATE TABLE samples (
    rowid bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text COLLATE "C" NOT NULL,
    person text COLLATE "C" NOT NULL REFERENCES people ON DELETE CASCADE,
    enrolled_at text NOT NULL,
    forced bigint NOT NULL,
    flaw bigint NOT NULL,
    source text NOT NULL,
    embedding bytea STORAGE EXTERNAL NOT NULL,
    crop_landmarks bytea NOT NULL,
    crop bytea STORAGE EXTERNAL NOT NULL
  ) WITH (toast_tuple_target = 4000);
  CREATE INDEX samples_by_person ON samples (person);
  CREATE INDEX samples_by_id ON samples (id);
  ALTER TABLE samples ALTER embedding SET STATISTICS 0, ALTER crop SET STATISTICS 0;
  CREATE TABLE changes (revision bigint PRIMARY KEY, person text COLLATE "C" NOT NULL UNIQUE);
  CREATE TABLE events (
    number bigint PRIMARY KEY,
    id text COLLATE "C" NOT NULL,
    time text COLLATE "C" NOT NULL,
    expires text COLLATE "C" NOT NULL,
    door text NOT NULL,
    mode text NOT NULL,
    reason text NOT NULL,
    detail text NOT NULL,
    person text COLLATE "C" NOT NULL,
    candidate text COLLATE "C" NOT NULL,
    frame bigint,
    score float8,
    threshold float8,
    false_accept_rate float8,
    quality float8,
    liveness float8
  );
  CREATE INDEX events_by_id ON events (id);
  CREATE INDEX events_by_expiry ON events (expires);
  CREATE INDEX events_by_person ON events (person) WHERE person != '';
  CREATE INDEX events_by_candidate ON events (candidate) WHERE candidate != '';
  CREATE TABLE event_faces (
    event bigint PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    person text COLLATE "C" REFERENCES people ON DELETE CASCADE,
    crop bytea STORAGE EXTERNAL NOT NULL
  );
  CREATE INDEX event_faces_by_person ON event_faces (person);
  CREATE TABLE audit (
    number bigint PRIMARY KEY,
    time text NOT NULL,
    author text NOT NULL,
    action text NOT NULL,
    person text COLLATE "C" NOT NULL,
    detail text NOT NULL
  );
  CREATE TABLE sketches (shard bigint PRIMARY KEY, records bytea STORAGE EXTERNAL NOT NULL);
  CREATE TABLE next_embeddings (
    sample text COLLATE "C" PRIMARY KEY,
    person text COLLATE "C" NOT NULL REFERENCES people ON DELETE CASCADE,
    digest text NOT NULL,
    embedding bytea STORAGE EXTERNAL NOT NULL
  );
  CREATE INDEX next_embeddings_by_person ON next_embeddings (person);
  ALTER TABLE next_embeddings ALTER embedding SET STATISTICS 0;
)sql";

}  // namespace

void CheckKind(Database& database) {
  if (database.is_file() && database.Whole("PRAGMA application_id") != kApplicationId)
    throw Unusable(database.name(), "it is another program's database. Check the path.");
  std::ignore = FormatOf(database);
}

int FormatOf(Database& database) {
  const std::int64_t format =
      database.Whole(database.is_file() ? "PRAGMA user_version" : "SELECT version FROM format")
          .value_or(0);
  if (format >= 1 && format <= kGalleryFormat) return static_cast<int>(format);
  throw Unusable(database.name(),
                 std::format("it has format {}, and this program reads formats 1 to {}. "
                             "Upgrade Likeness.",
                             format, kGalleryFormat));
}

void Upgrade(Database& database) {
  for (int format = FormatOf(database); format < kGalleryFormat; ++format)
    database.Script(
        std::format("{} PRAGMA user_version = {}", kUpgrades.at(format - 1), format + 1));
}

// CREATE SCHEMA IF NOT EXISTS needs the right to make one, even where it is there.
void MakeNamespace(Database& database) {
  if (!database.Whole("SELECT 1 FROM pg_namespace WHERE nspname = 'likeness'"))
    database.Script("CREATE SCHEMA likeness");
}

void LayOut(Database& database, const GalleryModel& model, const std::string& seal) {
  if (database.is_file()) database.Script("PRAGMA page_size = 1024");
  database.Write([&] {
    if (database.is_file()) {
      database.Script(std::format("{} PRAGMA application_id = {}; PRAGMA user_version = 1",
                                  kFileSchema, kApplicationId));
      Upgrade(database);
    } else {
      MakeNamespace(database);
      if (database.Whole(
              "SELECT 1 FROM pg_tables WHERE schemaname = 'likeness' AND tablename = 'format'"))
        return;
      database.Script(kServerSchema);
    }
    database.Execute("INSERT INTO model (name, digest, dimensions, seal) VALUES ($1, $2, $3, $4)",
                     model.name, model.digest, model.dimensions, seal);
  });
}

Settings ReadSettings(Database& database) {
  constexpr std::array<const char*, kGalleryFormat> kAdded = {"0, '', 1", "sketched, '', 1",
                                                              "sketched, seal, keeps_crops"};
  const int format = FormatOf(database);
  std::optional<Settings> settings;
  const auto keep = [&](const Row& row) {
    settings = {.format = format,
                .model = {row.Text(0), row.Text(1), static_cast<int>(row.Whole(2))},
                .revision = row.Whole(3),
                .sketched = row.Whole(4),
                .seal = row.Text(5),
                .keeps_crops = row.Whole(6) != 0};
  };
  database.Query(
      std::format(
          "SELECT name, digest, dimensions, (SELECT max(revision) FROM changes), {} FROM model",
          kAdded.at(format - 1)),
      keep);
  if (!settings) throw Damaged(database);
  return *settings;
}

}  // namespace likeness
