#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gallery/events.h"
#include "gallery/rows.h"

namespace likeness {

// From about here, an exact search and its start cost more than one through sketches.
inline constexpr std::size_t kLargeGallerySamples = 10'000;

// One connection to a gallery, on SQLite or PostgreSQL, for one thread at a time. Names are
// canonical. Embeddings come back end to end. Faults are thrown as by Database, or as
// kGalleryLocked.
class Store {
 public:
  // It reads nothing yet. `model` is as for Use.
  Store(std::unique_ptr<Database> database, GalleryKey key, std::optional<GalleryModel> model = {})
      : tables_(std::move(database), std::move(key)), model_(std::move(model)) {}

  // Throws unless the gallery opens with the key.
  [[nodiscard]] Settings settings();
  // Whether no sample or calibration has yet tied the gallery to its pack.
  [[nodiscard]] bool IsBlank() { return settings().revision == 0; }
  // Names the caller's pack, which a blank gallery takes with its first sample or calibration. This
  // call, and each that touches embeddings, throws kModelMismatch if it is tied to another.
  void Use(const GalleryModel& model);

  [[nodiscard]] EventLog events() { return EventLog(tables_); }
  [[nodiscard]] Database& database() { return tables_.database(); }

  // All that `work` reads is of one moment.
  void Snapshot(const std::function<void()>& work) { tables_.Read(work); }

  [[nodiscard]] bool IsEmpty();
  [[nodiscard]] std::vector<Person> People();
  [[nodiscard]] std::vector<Person> FindByName(const std::string& name);
  [[nodiscard]] std::optional<Person> FindByStaffId(const std::string& staff_id);
  [[nodiscard]] std::optional<Person> FindByBadge(const std::string& badge);
  [[nodiscard]] std::optional<Person> FindById(const std::string& id);
  [[nodiscard]] std::optional<Person> OwnerOfSample(const std::string& sample);
  // By id, name or staff id, as a user gives it. Throws kAmbiguousPerson.
  [[nodiscard]] std::optional<Person> Lookup(const std::string& who);
  // The same, or throws kUnknownPerson.
  [[nodiscard]] Person Find(const std::string& who);

  [[nodiscard]] std::vector<StoredSample> WholeSamples(const std::string& id);
  [[nodiscard]] std::vector<SampleInfo> Samples(const std::string& id);
  [[nodiscard]] std::vector<float> Embeddings(const std::string& id);
  // The id of the person's sample from that source.
  [[nodiscard]] std::optional<std::string> SampleFrom(const std::string& id,
                                                      const std::string& source);

  // As Gallery::Audit; of one person, if an id is given.
  [[nodiscard]] std::vector<AuditEntry> Audit(std::size_t limit, std::int64_t before,
                                              const std::string& id = {});

  // One unforced embedding from each of up to `people` people. They are taken in order of id, which
  // is random, and the same for every process.
  struct Census {
    std::vector<float> embeddings;
    std::string last_id;  // Empty if the limit was not reached.
  };
  [[nodiscard]] Census TakeCensus(std::size_t people);

  // The site's calibration, as text that the engine reads; empty for none. Setting it is a change,
  // with a revision of its own.
  [[nodiscard]] std::string Calibration();

  // Visits each person whose samples changed after `revision`, with all their embeddings (none,
  // once removed), and returns the revision that this brings the caller to. Revisions start at 0.
  // It may visit a person twice.
  using ChangeVisitor = std::function<void(const std::string& id, const std::vector<float>&)>;
  std::int64_t ReadChanges(std::int64_t revision, const ChangeVisitor& visit);

  // Whether it has kLargeGallerySamples or more.
  [[nodiscard]] bool IsLarge();
  // Visits each stored shard of sketches, and returns the revision that they stand at; 0 for none.
  // Every change keeps them up to date, from the first that finds the gallery large.
  std::int64_t ReadSketches(const std::function<void(std::string_view)>& visit);

  // The samples that are not yet embedded under the pack with that digest.
  struct SampleId {
    std::string person;
    std::string sample;
  };
  [[nodiscard]] std::vector<SampleId> Unstaged(const std::string& digest);

  // As Database::Write. The calls below belong inside one, and each is written to the audit log.
  // Those that add return the new id.
  void Transact(const std::function<void()>& change);
  std::string AddPerson(const std::string& name);
  std::string AddSample(const std::string& id, const NewSample& sample);
  void RemoveSample(const std::string& id, const std::string& sample);
  void MoveSamples(const std::string& from, const std::string& to);
  void Rename(const std::string& id, const std::string& name);
  void SetAccess(const std::string& id, const Access& access);
  // SetAccess, or throws kBadgeTaken.
  void Grant(const std::string& id, const Access& access);
  void Remove(const std::string& id);
  void SetCalibration(const std::string& text);
  // Erases them too, if not.
  void SetKeepsCrops(bool keeps);
  // Seals everything under `key`, with which the store then goes on.
  void Encrypt(const GalleryKey& key);
  // Puts the staged embeddings in the place of all others, and drops any calibration.
  void SwitchTo(const GalleryModel& model);
  // Puts all that `backup` holds in the place of all that is here. This store must have its key.
  void ReplaceWith(Database& backup);

  // These belong inside a Transact too, and are not logged.
  void Put(const Person& person, std::span<const StoredSample> samples);
  void Stage(const SampleId& id, const std::string& digest, std::span<const float> embedding);
  void Log(const AuditEntry& entry);
  void Log(const char* action, const std::string& id, const std::string& detail = {});

  // Clears a file's journal, which holds old copies of what was removed.
  void Scrub();
  // Also writes the tables and their indexes anew, which takes as long as a copy.
  void Rebuild();

 private:
  // By a hash, which nothing binds to its row, so `field` is checked as well.
  [[nodiscard]] std::vector<Person> FindByHash(
      const char* column, const std::string& text,
      const std::function<std::string(const Person&)>& field);
  void CheckModel();
  void TieToModel();
  void NoteChange(const std::string& id);
  void WriteCalibration(const Seal& seal, const std::string& text);
  void UpdateSketches();
  void DropSketches();

  GalleryTables tables_;
  std::optional<GalleryModel> model_;
};

[[nodiscard]] bool StoreExists(const std::filesystem::path& gallery);

// These throw kGalleryNotFound. The first needs no key.
[[nodiscard]] std::unique_ptr<Database> OpenDatabase(const std::filesystem::path& gallery,
                                                     Patience patience = kUsualPatience);
[[nodiscard]] std::unique_ptr<Store> OpenStore(const GalleryPlace& place,
                                               Patience patience = kUsualPatience);

// A gallery in memory. Threads may read it while one of them writes, and then see what is not yet
// committed.
[[nodiscard]] std::unique_ptr<Store> BlankStore(const GalleryModel& model);
// The same with all that a gallery holds, if there is one, to try changes on.
[[nodiscard]] std::unique_ptr<Store> CopyStore(const GalleryPlace& place,
                                               const GalleryModel& model);

// Makes an empty gallery that only its owner can read, unless one is there already.
void CreateStore(const GalleryPlace& place, const GalleryModel& model);

}  // namespace likeness
