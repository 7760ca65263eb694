#include "train/sampler.h"

#include <algorithm>
#include <set>
#include <utility>

namespace likeness {
namespace {

// So that a person with hundreds of photos does not fill every batch.
constexpr std::size_t kMostTickets = 8;
// People with one photo can only be negatives, so they get one place in so many.
constexpr std::size_t kPlacesPerSingle = 8;

}  // namespace

Sampler::Sampler(std::vector<Album> albums, std::size_t people, std::size_t photos)
    : albums_(std::move(albums)), photos_(photos) {
  std::size_t on_offer = 0;
  for (std::int64_t person = 0; person < std::ssize(albums_); ++person) {
    const std::size_t count = albums_[person].size();
    if (count == 1) singles_.push_back(person);
    if (count < 2) continue;
    tickets_.insert(tickets_.end(), std::min(count, kMostTickets), person);
    on_offer += std::min(count, photos);
  }
  places_for_singles_ = std::min(singles_.size(), people * photos / kPlacesPerSingle);
  size_ = std::min(people * photos, on_offer + places_for_singles_);
}

std::vector<Sampler::Drawn> Sampler::Draw(Random& random) const {
  std::vector<Drawn> batch;
  std::set<std::int64_t> seen;
  const auto fill = [&](const std::vector<std::int64_t>& pool, std::size_t size) {
    while (batch.size() < size) {
      const std::int64_t person = pool[Below(pool.size(), random)];
      if (!seen.insert(person).second) continue;
      const Album& album = albums_[person];
      const std::size_t count = std::min({photos_, album.size(), size - batch.size()});
      std::set<std::size_t> chosen;
      while (chosen.size() < count) chosen.insert(album[Below(album.size(), random)]);
      for (const std::size_t photo : chosen) batch.push_back({photo, person});
    }
  };
  fill(tickets_, size_ - places_for_singles_);
  fill(singles_, size_);
  return batch;
}

}  // namespace likeness
