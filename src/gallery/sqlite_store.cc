#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <format>
#include <ranges>
#include <span>

#include "core/digest.h"
#include "gallery/sqlite_file.h"
#include "gallery/store.h"

namespace likeness {
namespace {

static_assert(std::endian::native == std::endian::little, "Galleries hold little-endian floats.");

constexpr const char* kSelectPeople =
    "SELECT id, name, (SELECT count(*) FROM samples WHERE person = people.id), staff_id, badge, "
    "suspension, valid_until, doors, mode FROM people ";

Person ToPerson(Row row) {
  const auto text = [&](int column) { return row.getColumn(column).getString(); };
  Person person = {text(0),
                   text(1),
                   row.getColumn(2).getUInt(),
                   {.staff_id = text(3),
                    .badge = text(4),
                    .suspension = static_cast<Suspension>(row.getColumn(5).getInt()),
                    .valid_until = text(6),
                    .mode = ParseMode(text(8))}};
  for (const auto door : text(7) | std::views::split('\n')) {
    if (!door.empty()) person.access.doors.emplace_back(std::string_view(door));
  }
  return person;
}

std::optional<std::string> Key(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(Fingerprint(text));
}

std::string ChangedFields(const Access& old, const Access& now) {
  std::string fields;
  const auto note = [&](bool changed, const char* field) {
    if (changed) fields += (fields.empty() ? "" : ", ") + std::string(field);
  };
  note(old.suspension != now.suspension,
       now.suspension == Suspension::kNone ? "resumed" : "suspended");
  note(old.staff_id != now.staff_id, "staff_id");
  note(old.badge != now.badge, "badge");
  note(old.valid_until != now.valid_until, "valid_until");
  note(old.doors != now.doors, "doors");
  note(old.mode != now.mode, "mode");
  return fields;
}

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(SqliteFile file)
      : file_(std::move(file)), events_(OpenEventLog(file_)), model_(StoredModel()) {}

  [[nodiscard]] const GalleryModel& model() const override { return model_; }

  bool IsBlank() override { return !Text("SELECT 1 FROM changes LIMIT 1"); }

  void Use(const GalleryModel& model) override {
    model_ = model;
    CheckModel();
  }

  EventLog& events() override { return *events_; }

  bool IsEmpty() override { return SelectPeople("LIMIT 1").empty(); }

  std::vector<Person> People() override {
    std::vector<Person> people = SelectPeople("");
    std::ranges::sort(people, {}, &Person::name);  // SQLite would spill names to a temporary file.
    return people;
  }

  std::vector<Person> FindByName(const std::string& name) override {
    return SelectPeople("WHERE name_hash = ?", Key(name));
  }

  std::optional<Person> FindByStaffId(const std::string& staff_id) override {
    return First(SelectPeople("WHERE staff_id_hash = ?", Key(staff_id)));
  }

  std::optional<Person> FindByBadge(const std::string& badge) override {
    return First(SelectPeople("WHERE badge_hash = ?", Key(badge)));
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
                         .flaw = static_cast<Flaw>(row.getColumn(3).getInt()),
                         .crop = row.getColumn(4).getString()});
    };
    file_.Query(
        "SELECT id, enrolled_at, forced, flaw, crop FROM samples WHERE person = ? ORDER BY rowid",
        keep, id);
    return samples;
  }

  std::vector<float> Embeddings(const std::string& id) override {
    std::vector<float> values;
    const auto keep = [&](Row row) { Append(row.getColumn(0), values); };
    file_.Query("SELECT embedding FROM samples WHERE person = ? ORDER BY rowid", keep, id);
    CheckModel();
    return values;
  }

  std::optional<Person> OwnerOfSample(const std::string& sample) override {
    return First(SelectPeople("WHERE id = (SELECT person FROM samples WHERE id = ?)", sample));
  }

  std::optional<std::string> SampleFrom(const std::string& id, const std::string& source) override {
    return Text("SELECT id FROM samples WHERE person = ? AND source = ?", id, source);
  }

  std::vector<AuditEntry> Audit(std::size_t limit, std::int64_t before) override {
    std::vector<AuditEntry> entries;
    if (file_.format() < 2) return entries;
    const auto keep = [&](Row row) {
      const auto text = [&](int column) { return row.getColumn(column).getString(); };
      entries.push_back({row.getColumn(0), text(1), text(2), text(3), text(4), {text(5), text(6)}});
    };
    file_.Query(
        "SELECT number, time, author, action, detail, person, "
        "(SELECT name FROM people WHERE id = person) "
        "FROM audit WHERE number < ? ORDER BY number DESC LIMIT ?",
        keep, before, static_cast<std::int64_t>(limit));
    std::ranges::reverse(entries);
    return entries;
  }

  Census TakeCensus(std::size_t people) override {
    Census census;
    std::size_t count = 0;
    const auto keep = [&](Row row) {
      Append(row.getColumn(0), census.embeddings);
      if (++count == people) census.last_id = row.getColumn(1).getString();
    };
    file_.Query(
        "SELECT embedding, person, min(rowid) FROM samples WHERE NOT forced "
        "GROUP BY person ORDER BY person LIMIT ?",
        keep, static_cast<std::int64_t>(people));
    return census;
  }

  std::string Calibration() override { return Text("SELECT calibration FROM model").value_or(""); }

  // One statement, so that it sees one state of the gallery.
  std::int64_t ReadChanges(std::int64_t revision, const ChangeVisitor& visit) override {
    std::string id;
    std::vector<float> values;
    const auto keep = [&](Row row) {
      if (row.getColumn(0).getInt64() != revision) {
        if (id.empty()) CheckModel();
        if (!id.empty()) visit(id, values);
        revision = row.getColumn(0);
        id = row.getColumn(1).getString();
        values.clear();
      }
      if (!row.getColumn(2).isNull()) Append(row.getColumn(2), values);
    };
    file_.Query(
        "SELECT revision, person, embedding FROM changes LEFT JOIN samples USING (person) "
        "WHERE revision > ? ORDER BY revision",
        keep, revision);
    if (!id.empty()) visit(id, values);
    return revision;
  }

  bool IsLarge() override {
    return Text("SELECT 1 FROM samples LIMIT 1 OFFSET ?", std::int64_t{kLargeGallerySamples - 1})
        .has_value();
  }

  std::int64_t ReadSketches(const std::function<void(std::string_view)>& visit) override {
    const std::int64_t revision = ReadSketchTable(file_, visit);
    CheckModel();
    return revision;
  }

  void Transact(const std::function<void()>& change) override {
    file_.Transact([&] {
      change();
      UpdateSketchTable(file_, *this);
    });
  }

  std::string AddPerson(const std::string& name) override {
    std::string id = RandomId();
    file_.Execute("INSERT INTO people (id, name_hash, name) VALUES (?, ?, ?)", id,
                  Fingerprint(name), name);
    Log("add_person", id);
    return id;
  }

  std::string AddSample(const std::string& id, const NewSample& sample) override {
    TieToModel();
    std::string sample_id = RandomId();
    file_.Execute(
        "INSERT INTO samples (id, person, forced, flaw, source, embedding, crop_landmarks, crop) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        sample_id, id, sample.forced ? 1 : 0, static_cast<int>(sample.flaw), sample.source,
        Blob(std::as_bytes(std::span(sample.embedding))),
        Blob(std::as_bytes(std::span(sample.crop_landmarks))),
        Blob(std::as_bytes(std::span(sample.crop))));
    NoteChange(id);
    Log(sample.forced ? "force_sample" : "add_sample", id, sample_id);
    return sample_id;
  }

  void RemoveSample(const std::string& id, const std::string& sample) override {
    file_.Execute("DELETE FROM samples WHERE person = ? AND id = ?", id, sample);
    NoteChange(id);
    Log("remove_sample", id, sample);
  }

  void MoveSamples(const std::string& from, const std::string& to) override {
    file_.Execute("UPDATE samples SET person = ? WHERE person = ?", to, from);
    NoteChange(from);
    NoteChange(to);
    Log("merge", to, from);
  }

  void Rename(const std::string& id, const std::string& name) override {
    if (Find(id).name == name) return;
    Log("rename", id);
    file_.Execute("UPDATE people SET name_hash = ?, name = ? WHERE id = ?", Fingerprint(name), name,
                  id);
  }

  void SetAccess(const std::string& id, const Access& access) override {
    const std::string changed = ChangedFields(Find(id).access, access);
    if (changed.empty()) return;
    Log("set_access", id, changed);
    std::string doors;
    for (const std::string& door : access.doors) doors += door + '\n';
    file_.Execute(
        "UPDATE people SET staff_id_hash = ?, badge_hash = ?, staff_id = ?, badge = ?, "
        "suspension = ?, valid_until = ?, doors = ?, mode = ? WHERE id = ?",
        Key(access.staff_id), Key(access.badge), access.staff_id, access.badge,
        static_cast<int>(access.suspension), access.valid_until, doors,
        std::string(ToString(access.mode)), id);
  }

  void Remove(const std::string& id) override {
    file_.Execute("DELETE FROM people WHERE id = ?", id);
    if (!IsBlank()) NoteChange(id);
    Log("remove_person", id);
  }

  void SetCalibration(const std::string& text) override {
    TieToModel();
    file_.Execute("UPDATE model SET calibration = ?", text);
    NoteChange("");  // Of nobody.
    Log(text.empty() ? "reset_calibration" : "calibrate", "");
  }

  void Scrub() override {
    // SQLite does not wait for a checkpoint that another connection is running.
    constexpr int kTries = 3;
    for (int attempt = 0; attempt < kTries; ++attempt) {
      bool blocked = false;
      file_.Query("PRAGMA wal_checkpoint(TRUNCATE)",
                  [&](Row row) { blocked = row.getColumn(0).getInt() != 0; });
      if (!blocked) return;
      sqlite3_sleep(250);
    }
    throw Error(ErrorCode::kGalleryBusy,
                std::format("the removal is done, but another program is reading '{}', so its "
                            "journal still holds the data. Close that program, then run "
                            "`likeness people list`, which clears the journal as it ends.",
                            file_.path().string()));
  }

 private:
  std::vector<Person> SelectPeople(const std::string& filter, const auto&... values) {
    std::vector<Person> people;
    const auto keep = [&](Row row) { people.push_back(ToPerson(row)); };
    file_.Query(kSelectPeople + filter, keep, values...);
    return people;
  }

  // The first column of the last row.
  std::optional<std::string> Text(const std::string& sql, const auto&... values) {
    std::optional<std::string> text;
    file_.Query(sql, [&](Row row) { text = row.getColumn(0).getString(); }, values...);
    return text;
  }

  GalleryModel StoredModel() {
    GalleryModel model;
    file_.Query("SELECT name, digest, dimensions FROM model", [&](Row row) {
      model = {row.getColumn(0).getString(), row.getColumn(1).getString(), row.getColumn(2)};
    });
    return model;
  }

  void CheckModel() {
    if (IsBlank()) return;
    const GalleryModel own = StoredModel();
    if (own.digest == model_.digest) return;
    throw Error(
        ErrorCode::kModelMismatch,
        std::format("the gallery '{}' was enrolled with the pack '{}' (digest {:.12}), not "
                    "'{}' ({:.12}), so scores would be meaningless. Use the original pack, or "
                    "enrol the photos again in another --gallery.",
                    file_.path().string(), own.name, own.digest, model_.name, model_.digest));
  }

  void TieToModel() {
    CheckModel();
    if (!IsBlank()) return;
    file_.Execute("UPDATE model SET name = ?, digest = ?, dimensions = ?", model_.name,
                  model_.digest, model_.dimensions);
  }

  void Log(const char* action, const std::string& id, const std::string& detail = {}) {
    file_.Execute("INSERT INTO audit (author, action, person, detail) VALUES (?, ?, ?, ?)",
                  Author::Current(), action, id, detail);
  }

  static std::optional<Person> First(const std::vector<Person>& people) {
    return people.empty() ? std::nullopt : std::optional(people.front());
  }

  void Append(const SQLite::Column& embedding, std::vector<float>& values) {
    const std::size_t bytes = embedding.getBytes();
    if (bytes != model_.dimensions * sizeof(float)) {
      CheckModel();
      throw file_.Damaged();
    }
    values.resize(values.size() + model_.dimensions);
    std::memcpy(&values[values.size() - model_.dimensions], embedding.getBlob(), bytes);
  }

  void NoteChange(const std::string& id) {
    file_.Execute("REPLACE INTO changes (person) VALUES (?)", id);
  }

  SqliteFile file_;
  std::unique_ptr<EventLog> events_;
  GalleryModel model_;
};

}  // namespace

std::unique_ptr<Store> OpenStore(const std::filesystem::path& file,
                                 std::chrono::milliseconds patience) {
  return std::make_unique<SqliteStore>(SqliteFile(file, patience));
}

std::unique_ptr<Store> CopyStore(const std::filesystem::path& file, const GalleryModel& model) {
  return std::make_unique<SqliteStore>(SqliteFile(file, model));
}

}  // namespace likeness
