#include "gallery/rows.h"

#include <bit>
#include <cstring>
#include <format>
#include <ranges>

#include "core/files.h"

namespace likeness {
namespace {

static_assert(std::endian::native == std::endian::little, "Galleries hold little-endian floats.");

// Rights are stored in the clear, but the name does not open beside any others.
std::string NameContext(const std::string& id, std::int64_t suspension,
                        std::string_view valid_until, std::string_view doors,
                        std::string_view mode) {
  return Context("name", id, std::format("{}\n{}\n{}\n{}", suspension, valid_until, mode, doors));
}

std::vector<std::string> SplitLines(const std::string& text) {
  return text | std::views::split('\n') | std::ranges::to<std::vector<std::string>>();
}

}  // namespace

// Under a key, the name, staff id and badge are sealed together, in the column of the first.
std::vector<Person> ReadPeople(GalleryTables& tables, const std::string& filter,
                               const std::optional<std::string>& value) {
  const Seal seal = tables.seal();
  std::vector<Person> people;
  const auto keep = [&](const Row& row) {
    std::vector<std::string> own = {row.Text(1), row.Text(2), row.Text(3)};
    if (seal.encrypts()) {
      own = SplitLines(seal.OpenText(
          own[0], NameContext(row.Text(0), row.Whole(4), row.Text(5), row.Text(6), row.Text(7))));
    }
    const Outcome<Mode> mode = Attempt([&] { return ParseMode(row.Text(7)); });
    if (!mode || own.size() != 3) throw Damaged(tables.database());
    Person& person = people.emplace_back(row.Text(0), own[0], row.Whole(8));
    person.access = {
        own[1], own[2], static_cast<Suspension>(row.Whole(4)), row.Text(5), SplitLines(row.Text(6)),
        *mode};
    std::erase(person.access.doors, "");
  };
  const std::array values = {ToValue(value)};
  tables->Run(
      "SELECT id, name, staff_id, badge, suspension, valid_until, doors, mode, "
      "(SELECT count(*) FROM samples WHERE person = people.id) FROM people " +
          filter,
      std::span(values).first(value ? 1 : 0), keep);
  return people;
}

void WritePerson(GalleryTables& tables, const Seal& seal, const Person& person) {
  const Access& access = person.access;
  const auto hash = [&](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(seal.Hash(text));
  };
  std::string doors;
  for (const std::string& door : access.doors) doors += door + '\n';
  const auto suspension = std::to_underlying(access.suspension);
  std::array own = {person.name, access.staff_id, access.badge};
  if (seal.encrypts()) {
    own = {seal.CloseText(
        std::format("{}\n{}\n{}", own[0], own[1], own[2]),
        NameContext(person.id, suspension, access.valid_until, doors, ToString(access.mode)))};
  }
  tables->Execute(
      "INSERT INTO people (id, name_hash, staff_id_hash, badge_hash, name, staff_id, badge, "
      "suspension, valid_until, doors, mode) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (id) DO UPDATE SET "
      "name_hash = $2, staff_id_hash = $3, badge_hash = $4, name = $5, staff_id = $6, badge = $7, "
      "suspension = $8, valid_until = $9, doors = $10, mode = $11",
      person.id, seal.Hash(person.name), hash(access.staff_id), hash(access.badge), own[0], own[1],
      own[2], suspension, access.valid_until, doors, ToString(access.mode));
}

void NameSubjects(GalleryTables& tables, const std::vector<Event::Subject*>& subjects) {
  std::map<std::string, std::string> names = {{"", ""}};
  for (Event::Subject* subject : subjects) {
    const auto [name, added] = names.try_emplace(subject->id);
    if (added) {
      for (const Person& person : ReadPeople(tables, "WHERE id = $1", subject->id))
        name->second = person.name;
    }
    subject->name = name->second;
  }
}

void AppendEmbedding(GalleryTables& tables, const Seal& seal, const Row& row,
                     std::vector<float>& values) {
  const std::string bytes = seal.Open(
      row.Bytes(2), seal.encrypts() ? Context("embedding", row.Text(0), row.Text(1)) : "");
  const std::size_t dimensions = tables.settings().model.dimensions;
  if (bytes.empty() || bytes.size() % sizeof(float) != 0 ||
      bytes.size() / sizeof(float) != dimensions)
    throw Damaged(tables.database());
  values.resize(values.size() + dimensions);
  std::memcpy(&values[values.size() - dimensions], bytes.data(), bytes.size());
}

std::vector<StoredSample> ReadSamples(GalleryTables& tables, const std::string& person) {
  const Seal seal = tables.seal();
  std::vector<StoredSample> samples;
  const auto keep = [&](const Row& row) {
    StoredSample& sample = samples.emplace_back();
    sample.id = row.Text(1);
    AppendEmbedding(tables, seal, row, sample.embedding);
    sample.enrolled_at = row.Text(3);
    sample.forced = row.Whole(4) != 0;
    sample.flaw = static_cast<Flaw>(row.Whole(5));
    sample.source = seal.OpenText(row.Text(6), Context("source", person, sample.id));
    if (row.Bytes(8).empty()) return;
    const std::string landmarks = seal.Open(row.Bytes(7), Context("landmarks", person, sample.id));
    if (landmarks.size() != sizeof(Landmarks)) throw Damaged(tables.database());
    std::memcpy(sample.crop_landmarks.data(), landmarks.data(), landmarks.size());
    sample.crop = seal.Open(row.Bytes(8), Context("crop", person, sample.id));
  };
  tables->Query(
      "SELECT person, id, embedding, enrolled_at, forced, flaw, source, crop_landmarks, crop "
      "FROM samples WHERE person = $1 ORDER BY rowid",
      keep, person);
  return samples;
}

void WriteSample(GalleryTables& tables, const Seal& seal, const std::string& person,
                 const StoredSample& sample) {
  const auto close = [&](const char* column, std::string_view bytes) {
    return seal.Close(bytes, Context(column, person, sample.id));
  };
  const bool cropped = tables.settings().keeps_crops && !sample.crop.empty();
  const std::string_view landmarks(reinterpret_cast<const char*>(sample.crop_landmarks.data()),
                                   sizeof(Landmarks));
  tables->Execute(
      "INSERT INTO samples (id, person, enrolled_at, forced, flaw, source, embedding, "
      "crop_landmarks, crop) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
      sample.id, person, sample.enrolled_at, sample.forced, std::to_underlying(sample.flaw),
      seal.CloseText(sample.source, Context("source", person, sample.id)),
      Blob{close("embedding", BytesOf(sample.embedding))},
      Blob{cropped ? close("landmarks", landmarks) : ""},
      Blob{cropped ? close("crop", sample.crop) : ""});
}

}  // namespace likeness
