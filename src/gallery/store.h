#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "likeness/face.h"
#include "likeness/gallery.h"

namespace likeness {

// The pack that a gallery's embeddings come from.
struct GalleryModel {
  std::string name;
  std::string digest;
  int dimensions = 0;
};

struct NewSample {
  std::string source;  // Stands for the photo's bytes and the face chosen in it.
  std::vector<float> embedding;
  std::string crop;
  Landmarks crop_landmarks;
  bool forced = false;
  Flaw flaw = Flaw::kNone;
};

// From about here, an exact search and its start cost more than one through sketches.
inline constexpr std::size_t kLargeGallerySamples = 10'000;

// The decisions of a gallery's gates.
class EventLog {
 public:
  virtual ~EventLog() = default;

  // It is on disk once this returns. No name is stored.
  virtual void Add(const Event& event, std::chrono::days kept) = 0;
  // Oldest first. The filter holds a person's id, and times as from IsoTime.
  virtual void Read(const EventFilter& filter, const std::function<void(const Event&)>& visit) = 0;
  virtual void Expire() = 0;
};

// One connection to a gallery, for one thread at a time. Names are canonical. Embeddings come back
// end to end. Faults are thrown as kGalleryUnusable or kGalleryBusy.
class Store {
 public:
  virtual ~Store() = default;

  [[nodiscard]] virtual const GalleryModel& model() const = 0;
  // Whether no sample or calibration has yet tied the gallery to its pack.
  [[nodiscard]] virtual bool IsBlank() = 0;
  // Names the caller's pack, which a blank gallery takes with its first sample or calibration. This
  // call, and each that touches embeddings, throws kModelMismatch if it is tied to another.
  virtual void Use(const GalleryModel& model) = 0;

  [[nodiscard]] virtual EventLog& events() = 0;

  [[nodiscard]] virtual bool IsEmpty() = 0;
  [[nodiscard]] virtual std::vector<Person> People() = 0;
  [[nodiscard]] virtual std::vector<Person> FindByName(const std::string& name) = 0;
  [[nodiscard]] virtual std::optional<Person> FindByStaffId(const std::string& staff_id) = 0;
  [[nodiscard]] virtual std::optional<Person> FindByBadge(const std::string& badge) = 0;
  [[nodiscard]] virtual std::optional<Person> FindById(const std::string& id) = 0;
  [[nodiscard]] virtual std::vector<SampleInfo> Samples(const std::string& id) = 0;
  [[nodiscard]] virtual std::vector<float> Embeddings(const std::string& id) = 0;
  [[nodiscard]] virtual std::optional<Person> OwnerOfSample(const std::string& sample) = 0;
  // The id of the person's sample from that source.
  [[nodiscard]] virtual std::optional<std::string> SampleFrom(const std::string& id,
                                                              const std::string& source) = 0;
  // As Gallery::Audit.
  [[nodiscard]] virtual std::vector<AuditEntry> Audit(std::size_t limit, std::int64_t before) = 0;

  // One unforced embedding from each of up to `people` people. They are taken in order of id, which
  // is random, and the same for every process.
  struct Census {
    std::vector<float> embeddings;
    std::string last_id;  // Empty if the limit was not reached.
  };
  [[nodiscard]] virtual Census TakeCensus(std::size_t people) = 0;

  // The site's calibration, as text that the engine reads; empty for none. Setting it is a change,
  // with a revision of its own.
  [[nodiscard]] virtual std::string Calibration() = 0;

  // Visits each person whose samples changed after `revision`, with all their embeddings (none,
  // once removed), and returns the revision that this brings the caller to. Revisions start at 0.
  using ChangeVisitor = std::function<void(const std::string& id, const std::vector<float>&)>;
  virtual std::int64_t ReadChanges(std::int64_t revision, const ChangeVisitor& visit) = 0;

  // Whether it has kLargeGallerySamples or more.
  [[nodiscard]] virtual bool IsLarge() = 0;
  // Visits each stored shard of sketches, and returns the revision that they stand at; 0 for none.
  // Every change keeps them up to date, from the first that finds the gallery large.
  virtual std::int64_t ReadSketches(const std::function<void(std::string_view)>& visit) = 0;

  // Runs `change` with every other writer shut out. Once this returns, all of it is on disk; if it
  // throws, none is. The calls below, and Grant, belong inside one, and each is written to the
  // audit log. Those that add return the new id.
  virtual void Transact(const std::function<void()>& change) = 0;
  virtual std::string AddPerson(const std::string& name) = 0;
  virtual std::string AddSample(const std::string& id, const NewSample& sample) = 0;
  virtual void RemoveSample(const std::string& id, const std::string& sample) = 0;
  virtual void MoveSamples(const std::string& from, const std::string& to) = 0;
  virtual void Rename(const std::string& id, const std::string& name) = 0;
  virtual void SetAccess(const std::string& id, const Access& access) = 0;
  virtual void Remove(const std::string& id) = 0;
  virtual void SetCalibration(const std::string& text) = 0;

  // Clears the journal, which holds old copies of what was removed.
  virtual void Scrub() = 0;

  // By id, name or staff id, as a user gives it. Throws kAmbiguousPerson.
  [[nodiscard]] std::optional<Person> Lookup(const std::string& who);
  // The same, or throws kUnknownPerson.
  [[nodiscard]] Person Find(const std::string& who);

  // SetAccess, or throws kBadgeTaken.
  void Grant(const std::string& id, const Access& access);
};

[[nodiscard]] bool StoreExists(const std::filesystem::path& file);

// Throws kGalleryNotFound. A change waits for another writer for as long as `patience`.
[[nodiscard]] std::unique_ptr<Store> OpenStore(
    const std::filesystem::path& file,
    std::chrono::milliseconds patience = std::chrono::seconds(30));

// A copy of the gallery in memory, to try changes on; an empty one for `model` if there is no file.
// Threads may read it while one of them writes, and then see what is not yet committed.
[[nodiscard]] std::unique_ptr<Store> CopyStore(const std::filesystem::path& file,
                                               const GalleryModel& model);

// Makes an empty gallery that only its owner can read, unless one is there already.
void CreateStore(const std::filesystem::path& file, const GalleryModel& model);

}  // namespace likeness
