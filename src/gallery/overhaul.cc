// A store's changes to all of a gallery at once.

#include <format>
#include <set>
#include <thread>

#include "core/files.h"
#include "gallery/copy.h"
#include "gallery/store.h"

namespace likeness {
namespace {

std::set<std::string> RevisedIds(Database& database) {
  std::set<std::string> ids;
  database.Query("SELECT person FROM changes", [&](const Row& row) { ids.insert(row.Text(0)); });
  return ids;
}

}  // namespace

void Store::SetKeepsCrops(bool keeps) {
  if (std::exchange(tables_.settings().keeps_crops, keeps) == keeps) return;
  tables_->Execute("UPDATE model SET keeps_crops = $1", keeps);
  if (!keeps) {
    tables_->Execute("UPDATE samples SET crop = $1, crop_landmarks = $1", Blob());
    tables_->Execute("DELETE FROM event_faces");
  }
  Log(keeps ? "keep_crops" : "erase_crops", "");
}

void Store::Encrypt(const GalleryKey& key) {
  const Seal seal = Seal::Make(key);
  events().Reseal(seal);
  for (const Person& person : ReadPeople(tables_, "")) {
    const std::vector<StoredSample> samples = ReadSamples(tables_, person.id);
    tables_->Execute("DELETE FROM samples WHERE person = $1", person.id);
    WritePerson(tables_, seal, person);
    for (const StoredSample& sample : samples) WriteSample(tables_, seal, person.id, sample);
  }
  WriteCalibration(seal, Calibration());
  tables_->Execute("DELETE FROM next_embeddings");
  DropSketches();
  tables_.SetSeal(seal, key);
  Log("encrypt", "");
}

std::vector<Store::SampleId> Store::Unstaged(const std::string& digest) {
  std::vector<SampleId> ids;
  tables_.Write([&] {
    tables_->Execute("DELETE FROM next_embeddings WHERE digest != $1", digest);
    tables_->Query(
        "SELECT person, id FROM samples WHERE NOT EXISTS (SELECT 1 FROM next_embeddings WHERE "
        "sample = samples.id) "
        "ORDER BY person",
        [&](const Row& row) { ids.emplace_back(row.Text(0), row.Text(1)); });
  });
  return ids;
}

// It is sealed as it will be in its sample's row. The sample may have gone meanwhile.
void Store::Stage(const SampleId& id, const std::string& digest, std::span<const float> embedding) {
  tables_->Execute(
      "INSERT INTO next_embeddings (sample, person, digest, embedding) SELECT id, person, $3, $4 "
      "FROM samples "
      "WHERE id = $1 AND person = $2 ON CONFLICT (sample) DO UPDATE SET digest = $3, embedding = "
      "$4",
      id.sample, id.person, digest,
      Blob{tables_.seal().Close(BytesOf(embedding), Context("embedding", id.person, id.sample))});
}

void Store::SwitchTo(const GalleryModel& model) {
  if (model.digest != tables_.settings().model.digest) {
    // A sample with nothing staged would get a NULL, which its column refuses.
    tables_->Execute(
        "UPDATE samples SET embedding = (SELECT embedding FROM next_embeddings WHERE sample = "
        "samples.id AND digest = $1)",
        model.digest);
    for (const std::string& id : RevisedIds(database())) NoteChange(id);
    DropSketches();
  }
  tables_->Execute("DELETE FROM next_embeddings");
  tables_->Execute("UPDATE model SET name = $1, digest = $2, dimensions = $3, calibration = ''",
                   model.name, model.digest, model.dimensions);
  model_ = tables_.settings().model = model;
  NoteChange("");
  Log("reembed", "", model.name);
}

// Everyone gets a new revision, so that running programs follow.
void Store::ReplaceWith(Database& backup) {
  std::set<std::string> ids = RevisedIds(database());
  const std::int64_t revision = tables_.settings().revision;
  for (const char* table : {"events", "people", "changes", "sketches", "audit"})
    tables_->Execute(std::format("DELETE FROM {}", table));
  CopyGallery(backup, database(), Logs::kCopied);
  ids.merge(RevisedIds(database()));
  Settings& settings = tables_.settings() = ReadSettings(database());
  settings.revision = std::max(settings.revision, revision);
  for (const std::string& id : ids) NoteChange(id);
  DropSketches();
  Log("restore", "");
}

void Store::Scrub() {
  if (!tables_->is_file()) return;
  // SQLite does not wait for a checkpoint that another connection is running.
  constexpr int kTries = 3;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    if (tables_->Whole("PRAGMA wal_checkpoint(TRUNCATE)") == 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
  throw Error(ErrorCode::kGalleryBusy,
              std::format("the change is done, but another program is reading '{}', so its "
                          "journal still holds the old data. Close that program, then run "
                          "`likeness people list`, which clears the journal as it ends.",
                          tables_->name()));
}

void Store::Rebuild() {
  tables_->Script(tables_->is_file() ? "VACUUM"
                                     : "VACUUM (FULL, ANALYZE) model, people, samples, "
                                       "event_faces, sketches, next_embeddings");
  Scrub();
}

}  // namespace likeness
