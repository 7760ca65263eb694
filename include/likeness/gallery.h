#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace likeness {

struct Person {
  // Random, and the same for as long as the person is enrolled.
  std::string id;
  std::string name;
  std::size_t samples = 0;
};

// One enrolled photo of a person.
struct SampleInfo {
  std::string id;
  // UTC, in ISO 8601.
  std::string enrolled_at;
  // Whether it was enrolled against a refusal.
  bool forced = false;
  // A JPEG of the face and its surroundings, from which it can be embedded again.
  std::string crop;
};

// The people in a gallery file. Needs no model pack; Engine enrols them. Safe to share between
// threads, and other processes may use the file meanwhile.
//
// `who` is a name or an id; each call throws kUnknownPerson where it is neither.
class Gallery {
 public:
  // Throws kGalleryNotFound, or kGalleryUnusable for a file that is damaged, newer or no gallery.
  explicit Gallery(const std::filesystem::path& file);
  Gallery(Gallery&&) noexcept;
  Gallery& operator=(Gallery&&) noexcept;
  ~Gallery();

  // gallery.db in the user's data folder.
  [[nodiscard]] static std::filesystem::path DefaultFile();

  // Sorted by name.
  [[nodiscard]] std::vector<Person> People() const;
  [[nodiscard]] Person Find(const std::string& who) const;
  [[nodiscard]] std::vector<SampleInfo> Samples(const std::string& who) const;

  // Throws kNameTaken.
  Person Rename(const std::string& who, const std::string& name);

  // Also erases the person's name, crops and embeddings from the gallery's files.
  Person Remove(const std::string& who);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace likeness
