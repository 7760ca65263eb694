#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <format>
#include <span>

#include "core/digest.h"
#include "gallery/sqlite_file.h"
#include "gallery/store.h"

namespace likeness {
namespace {

static_assert(std::endian::native == std::endian::little, "Galleries hold little-endian floats.");

using Row = const SQLite::Statement&;
using Blob = std::span<const std::byte>;

constexpr const char* kSelectPeople =
    "SELECT id, name, (SELECT count(*) FROM samples WHERE person = people.id) FROM people ";

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(const std::filesystem::path& file)
      : file_(file), database_(OpenGalleryFile(file)) {
    Query("SELECT name, digest, dimensions FROM model", [&](Row row) {
      model_ = {row.getColumn(0).getString(), row.getColumn(1).getString(), row.getColumn(2)};
    });
  }

  [[nodiscard]] const GalleryModel& model() const override { return model_; }

  std::vector<Person> People() override {
    std::vector<Person> people = SelectPeople("");
    std::ranges::sort(people, {}, &Person::name);  // SQLite would spill names to a temporary file.
    return people;
  }

  std::optional<Person> FindByName(const std::string& name) override {
    return First(SelectPeople("WHERE name_hash = ?", Fingerprint(name)));
  }

  std::optional<Person> FindById(const std::string& id) override {
    return First(SelectPeople("WHERE id = ?", id));
  }

  std::vector<SampleInfo> Samples(const std::string& id) override {
    std::vector<SampleInfo> samples;
    const auto keep = [&](Row row) {
      samples.push_back({.id = row.getColumn(0).getString(),
                         .enrolled_at = row.getColumn(1).getString(),
                         .forced = row.getColumn(2).getInt() != 0,
                         .crop = row.getColumn(3).getString()});
    };
    Query("SELECT id, enrolled_at, forced, crop FROM samples WHERE person = ? ORDER BY rowid", keep,
          id);
    return samples;
  }

  std::vector<float> Embeddings(const std::string& id) override {
    std::vector<float> values;
    const auto keep = [&](Row row) { Append(row.getColumn(0), values); };
    Query("SELECT embedding FROM samples WHERE person = ? ORDER BY rowid", keep, id);
    return values;
  }

  bool HasSource(const std::string& id, const std::string& source) override {
    bool found = false;
    const auto keep = [&](Row) { found = true; };
    Query("SELECT 1 FROM samples WHERE person = ? AND source = ?", keep, id, source);
    return found;
  }

  Census TakeCensus(std::size_t people) override {
    Census census;
    std::size_t count = 0;
    const auto keep = [&](Row row) {
      Append(row.getColumn(0), census.embeddings);
      if (++count == people) census.last_id = row.getColumn(1).getString();
    };
    Query(
        "SELECT embedding, person, min(rowid) FROM samples WHERE NOT forced "
        "GROUP BY person ORDER BY person LIMIT ?",
        keep, static_cast<std::int64_t>(people));
    return census;
  }

  // One statement, so that it sees one state of the gallery.
  std::int64_t ReadChanges(std::int64_t revision, const ChangeVisitor& visit) override {
    std::string id;
    std::vector<float> values;
    const auto keep = [&](Row row) {
      if (row.getColumn(0).getInt64() != revision) {
        if (!id.empty()) visit(id, values);
        revision = row.getColumn(0);
        id = row.getColumn(1).getString();
        values.clear();
      }
      if (!row.getColumn(2).isNull()) Append(row.getColumn(2), values);
    };
    Query(
        "SELECT revision, person, embedding FROM changes LEFT JOIN samples USING (person) "
        "WHERE revision > ? ORDER BY revision",
        keep, revision);
    if (!id.empty()) visit(id, values);
    return revision;
  }

  void Transact(const std::function<void()>& change) override {
    Execute("BEGIN IMMEDIATE");
    try {
      change();
      Execute("COMMIT");
    } catch (...) {
      database_.tryExec("ROLLBACK");
      throw;
    }
  }

  std::string AddPerson(const std::string& name) override {
    std::string id = RandomId();
    Execute("INSERT INTO people (id, name_hash, name) VALUES (?, ?, ?)", id, Fingerprint(name),
            name);
    return id;
  }

  void AddSample(const std::string& id, const NewSample& sample) override {
    Execute(
        "INSERT INTO samples (id, person, forced, source, embedding, crop_landmarks, crop) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        RandomId(), id, sample.forced ? 1 : 0, sample.source,
        Blob(std::as_bytes(std::span(sample.embedding))),
        Blob(std::as_bytes(std::span(sample.crop_landmarks))),
        Blob(std::as_bytes(std::span(sample.crop))));
    NoteChange(id);
  }

  void Rename(const std::string& id, const std::string& name) override {
    Execute("UPDATE people SET name_hash = ?, name = ? WHERE id = ?", Fingerprint(name), name, id);
  }

  void Remove(const std::string& id) override {
    Execute("DELETE FROM people WHERE id = ?", id);
    NoteChange(id);
  }

  void Scrub() override {
    // SQLite does not wait for a checkpoint that another connection is running.
    constexpr int kTries = 3;
    for (int attempt = 0; attempt < kTries; ++attempt) {
      bool blocked = false;
      Query("PRAGMA wal_checkpoint(TRUNCATE)",
            [&](Row row) { blocked = row.getColumn(0).getInt() != 0; });
      if (!blocked) return;
      sqlite3_sleep(250);
    }
    throw Error(ErrorCode::kGalleryBusy,
                std::format("the person is removed, but another program is reading '{}', so its "
                            "journal still holds their data. Close that program, then run "
                            "`likeness people list`, which clears the journal as it ends.",
                            file_.string()));
  }

 private:
  static void Bind(SQLite::Statement& statement, int index, Blob value) {
    statement.bind(index, value.data(), static_cast<int>(value.size()));
  }
  static void Bind(SQLite::Statement& statement, int index, const auto& value) {
    statement.bind(index, value);
  }

  void Query(const std::string& sql, const std::function<void(Row)>& visit, const auto&... values) {
    try {
      SQLite::Statement statement(database_, sql);
      [[maybe_unused]] int index = 0;  // NOLINT(misc-const-correctness)
      (Bind(statement, ++index, values), ...);
      while (statement.executeStep()) visit(statement);
    } catch (const SQLite::Exception& failure) {
      throw Explain(failure, file_);
    }
  }

  void Execute(const std::string& sql, const auto&... values) { Query(sql, {}, values...); }

  std::vector<Person> SelectPeople(const std::string& filter, const auto&... values) {
    std::vector<Person> people;
    const auto keep = [&](Row row) {
      people.push_back(
          {row.getColumn(0).getString(), row.getColumn(1).getString(), row.getColumn(2).getUInt()});
    };
    Query(kSelectPeople + filter, keep, values...);
    return people;
  }

  static std::optional<Person> First(const std::vector<Person>& people) {
    return people.empty() ? std::nullopt : std::optional(people.front());
  }

  void Append(const SQLite::Column& embedding, std::vector<float>& values) const {
    const std::size_t bytes = embedding.getBytes();
    if (bytes != model_.dimensions * sizeof(float)) {
      throw Explain(SQLite::Exception("", SQLITE_CORRUPT), file_);
    }
    values.resize(values.size() + model_.dimensions);
    std::memcpy(&values[values.size() - model_.dimensions], embedding.getBlob(), bytes);
  }

  void NoteChange(const std::string& id) {
    Execute("REPLACE INTO changes (person) VALUES (?)", id);
  }

  std::filesystem::path file_;
  SQLite::Database database_;
  GalleryModel model_;
};

}  // namespace

std::unique_ptr<Store> OpenStore(const std::filesystem::path& file) {
  return std::make_unique<SqliteStore>(file);
}

}  // namespace likeness
