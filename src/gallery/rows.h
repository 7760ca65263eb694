#pragma once

#include <string>
#include <vector>

#include "gallery/tables.h"
#include "likeness/face.h"

// People and samples, to and from their rows. All of this belongs inside a Read or a Write.
namespace likeness {

struct NewSample {
  std::string source;  // Stands for the photo's bytes and the face chosen in it.
  std::vector<float> embedding;
  std::string crop;
  Landmarks crop_landmarks;
  bool forced = false;
  Flaw flaw = Flaw::kNone;
};

struct StoredSample : NewSample {
  std::string id;
  std::string enrolled_at;
};

// What binds a sealed value to its place.
[[nodiscard]] inline std::string Context(std::string_view column, std::string_view person,
                                         std::string_view item = {}) {
  return std::string(column) + '\n' + std::string(person) + '\n' + std::string(item);
}

// `filter` follows the name of the table, and may use `value` as $1.
[[nodiscard]] std::vector<Person> ReadPeople(GalleryTables& tables, const std::string& filter,
                                             const std::optional<std::string>& value = {});
// Adds or replaces.
void WritePerson(GalleryTables& tables, const Seal& seal, const Person& person);

// Gives each subject its name, if they are still enrolled.
void NameSubjects(GalleryTables& tables, const std::vector<Event::Subject*>& subjects);

// In the order of their enrolment.
[[nodiscard]] std::vector<StoredSample> ReadSamples(GalleryTables& tables,
                                                    const std::string& person);
void WriteSample(GalleryTables& tables, const Seal& seal, const std::string& person,
                 const StoredSample& sample);

// Of a row that begins with a sample's person, id and embedding.
void AppendEmbedding(GalleryTables& tables, const Seal& seal, const Row& row,
                     std::vector<float>& values);

}  // namespace likeness
