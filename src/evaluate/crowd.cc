#include "evaluate/crowd.h"

#include "core/thinned.h"
#include "evaluate/main_faces.h"

namespace likeness {

std::vector<PersonPhotos> SampleCrowd(std::span<const PersonPhotos> people) {
  constexpr std::size_t kMostPhotos = 5000;
  constexpr std::size_t kMostPerPerson = 10;
  // Every person's first photo comes before anyone's second.
  std::vector<std::size_t> taken(people.size());
  std::size_t total = 0;
  for (std::size_t round = 0; round < kMostPerPerson; ++round) {
    for (std::size_t i = 0; i < people.size() && total < kMostPhotos; ++i) {
      if (round >= people[i].photos.size()) continue;
      ++taken[i];
      ++total;
    }
  }
  std::vector<PersonPhotos> sample(people.size());
  for (std::size_t i = 0; i < people.size(); ++i) {
    sample[i] = {people[i].name, Thinned(people[i].photos, taken[i])};
  }
  return sample;
}

Crowd EmbedCrowd(const Engine& engine, std::span<const PersonPhotos> people,
                 const Progress& progress, const std::filesystem::path& cache) {
  std::vector<std::filesystem::path> photos;
  for (const PersonPhotos& person : people)
    photos.insert(photos.end(), person.photos.begin(), person.photos.end());
  MainFaces faces = EmbedMainFaces(engine, photos, cache, progress);
  Crowd crowd = {.failures = std::move(faces.failures)};
  std::vector<std::size_t> found;
  std::size_t next = 0;
  for (const PersonPhotos& person : people) {
    const std::size_t owner = crowd.people();
    for (const std::filesystem::path& photo : person.photos) {
      if (!faces.entries[next++].found) continue;
      found.push_back(next - 1);
      crowd.owners.push_back(owner);
      crowd.photos.push_back(photo);
    }
  }
  crowd.plain = faces.plain(found, Eigen::placeholders::all);
  crowd.with_mirror = faces.with_mirror(found, Eigen::placeholders::all);
  return crowd;
}

}  // namespace likeness
