#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sketch/sketch.h"

namespace likeness::sketch {

// A large gallery's sketches in memory. It decides nothing: it names those who must be scored
// exactly.
class Sieve {
 public:
  explicit Sieve(int dimensions)
      : dimensions_(dimensions), bytes_(RecordBytes(dimensions) - kIdBytes), shards_(kShards) {}

  // Whole records of people who are not here yet, with each one's together.
  void Add(std::string_view records);
  // Replaces a person's embeddings. With none, it removes the person.
  void Set(const std::string& id, std::span<const float> embeddings);

  [[nodiscard]] std::size_t samples() const { return samples_; }
  [[nodiscard]] std::size_t people() const { return people_; }

  // Everyone whose cosine with `probe` may reach `score`, and the few who seem nearest. Someone at
  // exactly that score is left out 3 times in 10 million.
  [[nodiscard]] std::set<std::string> Near(std::span<const float> probe, float score) const;

 private:
  struct Shard {
    std::vector<std::array<char, kIdBytes>> owners;
    std::vector<std::uint8_t> blocks;  // As kernels.h has them.
  };

  [[nodiscard]] std::size_t Place(std::size_t row, std::size_t byte) const;

  int dimensions_;
  std::size_t bytes_;  // Of a sketch.
  std::vector<Shard> shards_;
  std::size_t samples_ = 0;
  std::size_t people_ = 0;
};

}  // namespace likeness::sketch
