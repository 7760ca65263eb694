#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "likeness/access.h"
#include "likeness/events.h"
#include "likeness/face.h"

namespace likeness {

struct Person {
  // Random, and the same for as long as the person is enrolled.
  std::string id;
  // Two people from a staff list may share one.
  std::string name;
  std::size_t samples = 0;
  Access access;
};

// One enrolled photo of a person.
struct SampleInfo {
  std::string id;
  // UTC, in ISO 8601.
  std::string enrolled_at;
  // Whether it was enrolled against a refusal.
  bool forced = false;
  // What made it a poor photo, if it was one.
  Flaw flaw = Flaw::kNone;
  // A JPEG of the face and its surroundings, from which it can be embedded again. Empty in a
  // gallery that keeps no crops.
  std::string crop;
};

struct OwnedSample {
  Person person;
  SampleInfo sample;
};

// While it lives, the audit log names it for the changes that this thread makes to a gallery.
class Author {
 public:
  explicit Author(std::string name);
  Author(const Author&) = delete;
  Author& operator=(const Author&) = delete;
  ~Author();

  // With none, "user" and the login name.
  [[nodiscard]] static std::string Current();

 private:
  std::string outer_;
};

// What opens an encrypted gallery. With either part given, a gallery that is not encrypted is
// refused, and a new one is encrypted from the start.
struct GalleryKey {
  // Keys that Encrypt made, one on each line, of which any may fit; else its text is a passphrase.
  std::filesystem::path file;
  std::string passphrase;

  [[nodiscard]] bool empty() const { return file.empty() && passphrase.empty(); }
};

struct GalleryPlace {
  // NOLINTNEXTLINE(google-explicit-constructor): most galleries are named by a path alone.
  GalleryPlace(std::filesystem::path where, GalleryKey with = {})
      : address(std::move(where)), key(std::move(with)) {}

  // The address, with no password.
  [[nodiscard]] std::string name() const;

  // A file, or postgresql://USER:PASSWORD@HOST:PORT/DATABASE.
  std::filesystem::path address;
  GalleryKey key;
};

// The people in a gallery. Needs no model pack; Engine enrols them. Safe to share between threads,
// and other processes may use the gallery meanwhile.
//
// `who` is an id, a name or a staff id. Each call throws kUnknownPerson where it is none, and
// kAmbiguousPerson for a name that is shared.
class Gallery {
 public:
  // Throws kGalleryNotFound; kGalleryLocked for want of its key; kGalleryUnreachable; or
  // kGalleryUnusable for one that is damaged, newer or no gallery.
  explicit Gallery(const std::filesystem::path& address, const GalleryKey& key = {});
  Gallery(Gallery&&) noexcept;
  Gallery& operator=(Gallery&&) noexcept;
  ~Gallery();

  // gallery.db in the user's data folder.
  [[nodiscard]] static std::filesystem::path DefaultFile();

  // Sorted by name. With `search`, only those whose name, staff id or badge holds that text,
  // whatever its case and accents.
  [[nodiscard]] std::vector<Person> People(const std::string& search = {}) const;
  [[nodiscard]] std::vector<Person> Named(const std::string& name) const;
  [[nodiscard]] std::optional<Person> HolderOf(const std::string& badge) const;
  [[nodiscard]] Person Find(const std::string& who) const;
  [[nodiscard]] std::vector<SampleInfo> Samples(const std::string& who) const;
  // Throws kNotFound.
  [[nodiscard]] OwnedSample FindSample(const std::string& id) const;

  // Adds a person with no photo, who enters by badge. Throws kNameTaken, or as Set does.
  Person Add(const std::string& name, const AccessChange& access);

  // Throws kBadgeTaken, kNameTaken or kInvalidArgument, and then changes nothing.
  Person Set(const std::string& who, const AccessChange& change,
             const std::optional<std::string>& name = {});

  // Throws kNameTaken.
  Person Rename(const std::string& who, const std::string& name);

  // Also erases the person's name, crops and embeddings from the gallery's files, and deletes
  // this user's cache of embeddings.
  Person Remove(const std::string& who);
  // Likewise. Returns how many there were.
  std::size_t RemoveEveryone();
  // Likewise, and their people stay. Returns those that were there, with no crops.
  std::vector<OwnedSample> RemoveSamples(std::span<const std::string> ids);

  // Visits the gates' decisions, oldest first, having deleted those that have expired. `visit` must
  // not use this gallery.
  void Events(EventFilter filter, const std::function<void(const Event&)>& visit);

  // The newest changes that have numbers under `before`, oldest first.
  [[nodiscard]] std::vector<AuditEntry> Audit(std::size_t limit,
                                              std::optional<std::int64_t> before = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace likeness
