#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "train/random.h"

namespace likeness {

// The numbers of one person's photos.
using Album = std::vector<std::size_t>;

// Draws batches of P people x K photos.
class Sampler {
 public:
  struct Drawn {
    std::size_t photo = 0;
    std::int64_t person = 0;
  };

  // Two of the albums must have two photos.
  Sampler(std::vector<Album> albums, std::size_t people, std::size_t photos);

  // Of a batch. Further people fill the places of those who have fewer than K photos.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::vector<Drawn> Draw(Random& random) const;

 private:
  std::vector<Album> albums_;
  std::size_t photos_;
  // People with several photos, each the more often the more they have; and those with one.
  std::vector<std::int64_t> tickets_;
  std::vector<std::int64_t> singles_;
  std::size_t size_ = 0;
  std::size_t places_for_singles_ = 0;
};

}  // namespace likeness
