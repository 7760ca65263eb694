// A store's samples and calibration, and the revisions by which others follow them.

#include <algorithm>
#include <format>

#include "core/calendar.h"
#include "core/digest.h"
#include "gallery/store.h"

namespace likeness {

Settings Store::settings() {
  return tables_.Read([&] {
    std::ignore = tables_.seal();
    return tables_.settings();
  });
}

void Store::Use(const GalleryModel& model) {
  model_ = model;
  tables_.Read([&] { CheckModel(); });
}

void Store::CheckModel() {
  const Settings& settings = tables_.settings();
  const GalleryModel& own = settings.model;
  if (!model_ || settings.revision == 0 || own.digest == model_->digest) return;
  throw Error(ErrorCode::kModelMismatch,
              std::format("the gallery '{0}' is enrolled with the pack '{1}' (digest {2:.12}), not "
                          "'{3}' ({4:.12}), so "
                          "scores would be meaningless. Use its own pack, or run `likeness gallery "
                          "reembed --model {3}`.",
                          tables_->name(), own.name, own.digest, model_->name, model_->digest));
}

void Store::TieToModel() {
  CheckModel();
  if (!IsBlank() || !model_) return;
  const GalleryModel model = *model_;
  tables_.settings().model = model;
  tables_->Execute("UPDATE model SET name = $1, digest = $2, dimensions = $3", model.name,
                   model.digest, model.dimensions);
}

void Store::Transact(const std::function<void()>& change) {
  tables_.Write([&] {
    change();
    UpdateSketches();
  });
}

// A revision is over its time in microseconds, so none comes twice after a database is put back.
void Store::NoteChange(const std::string& id) {
  const auto now = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
  std::int64_t& revision = tables_.settings().revision;
  revision = std::max(revision, now.time_since_epoch().count()) + 1;
  tables_->Execute(
      "INSERT INTO changes (revision, person) VALUES ($1, $2) ON CONFLICT (person) DO UPDATE SET "
      "revision = $1",
      revision, id);
}

std::vector<StoredSample> Store::WholeSamples(const std::string& id) {
  return tables_.Read([&] { return ReadSamples(tables_, id); });
}

std::vector<SampleInfo> Store::Samples(const std::string& id) {
  std::vector<SampleInfo> samples;
  for (StoredSample& sample : WholeSamples(id))
    samples.emplace_back(sample.id, sample.enrolled_at, sample.forced, sample.flaw,
                         std::move(sample.crop));
  return samples;
}

std::vector<float> Store::Embeddings(const std::string& id) {
  return tables_.Read([&] {
    CheckModel();
    const Seal seal = tables_.seal();
    std::vector<float> values;
    tables_->Query(
        "SELECT person, id, embedding FROM samples WHERE person = $1 ORDER BY rowid",
        [&](const Row& row) { AppendEmbedding(tables_, seal, row, values); }, id);
    return values;
  });
}

std::optional<std::string> Store::SampleFrom(const std::string& id, const std::string& source) {
  return tables_.Read([&] {
    const Seal seal = tables_.seal();
    std::optional<std::string> found;
    const auto compare = [&](const Row& row) {
      if (seal.OpenText(row.Text(1), Context("source", id, row.Text(0))) == source)
        found = row.Text(0);
    };
    tables_->Query("SELECT id, source FROM samples WHERE person = $1", compare, id);
    return found;
  });
}

Store::Census Store::TakeCensus(std::size_t people) {
  return tables_.Read([&] {
    CheckModel();
    const Seal seal = tables_.seal();
    Census census;
    std::size_t count = 0;
    const auto keep = [&](const Row& row) {
      AppendEmbedding(tables_, seal, row, census.embeddings);
      if (++count == people) census.last_id = row.Text(0);
    };
    tables_->Query(
        "SELECT samples.person, id, embedding FROM samples JOIN "
        "(SELECT person, min(rowid) AS first FROM samples WHERE forced = 0 GROUP BY person ORDER "
        "BY person LIMIT $1) "
        "AS chosen ON samples.rowid = first ORDER BY chosen.person",
        keep, people);
    return census;
  });
}

std::string Store::Calibration() {
  return tables_.Read([&] {
    std::string text;
    tables_->Query("SELECT calibration FROM model", [&](const Row& row) { text = row.Text(0); });
    return text.empty() ? text : tables_.seal().OpenText(text, "calibration");
  });
}

void Store::WriteCalibration(const Seal& seal, const std::string& text) {
  tables_->Execute("UPDATE model SET calibration = $1",
                   text.empty() ? text : seal.CloseText(text, "calibration"));
}

void Store::SetCalibration(const std::string& text) {
  TieToModel();
  WriteCalibration(tables_.seal(), text);
  NoteChange("");  // Of nobody.
  Log(text.empty() ? "reset_calibration" : "calibrate", "");
}

std::int64_t Store::ReadChanges(std::int64_t revision, const ChangeVisitor& visit) {
  return tables_.Read([&] {
    CheckModel();
    const Seal seal = tables_.seal();
    if (tables_.settings().revision <= revision) return revision;
    std::string id;
    std::vector<float> values;
    const auto keep = [&](const Row& row) {
      if (row.Text(0) != id) {
        if (!id.empty()) visit(id, values);
        id = row.Text(0);
        values.clear();
      }
      if (row.Maybe<Blob>(2)) AppendEmbedding(tables_, seal, row, values);
    };
    tables_->Query(
        "SELECT person, id, embedding FROM changes LEFT JOIN samples USING (person) "
        "WHERE revision > $1 ORDER BY revision",
        keep, revision);
    if (!id.empty()) visit(id, values);
    return tables_.settings().revision;
  });
}

void Store::Put(const Person& person, std::span<const StoredSample> samples) {
  WritePerson(tables_, tables_.seal(), person);
  if (samples.empty()) return;
  TieToModel();
  for (const StoredSample& sample : samples)
    WriteSample(tables_, tables_.seal(), person.id, sample);
  NoteChange(person.id);
}

std::string Store::AddSample(const std::string& id, const NewSample& sample) {
  TieToModel();
  const StoredSample stored = {sample, RandomId(),
                               IsoTime(std::chrono::system_clock::now()).substr(0, 19) + 'Z'};
  WriteSample(tables_, tables_.seal(), id, stored);
  NoteChange(id);
  Log(sample.forced ? "force_sample" : "add_sample", id, stored.id);
  return stored.id;
}

void Store::RemoveSample(const std::string& id, const std::string& sample) {
  tables_->Execute("DELETE FROM samples WHERE person = $1 AND id = $2", id, sample);
  tables_->Execute("DELETE FROM next_embeddings WHERE sample = $1", sample);
  NoteChange(id);
  Log("remove_sample", id, sample);
}

void Store::MoveSamples(const std::string& from, const std::string& to) {
  for (const StoredSample& sample : ReadSamples(tables_, from))
    WriteSample(tables_, tables_.seal(), to, sample);
  tables_->Execute("DELETE FROM samples WHERE person = $1", from);
  tables_->Execute("DELETE FROM next_embeddings WHERE person = $1", from);
  NoteChange(from);
  NoteChange(to);
  Log("merge", to, from);
}

}  // namespace likeness
