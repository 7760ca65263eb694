#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "evaluate/people.h"

namespace likeness {

// One comparison, of two items. A search has its probe for both.
struct Trial {
  float score = 0;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  float weight = 1;  // How many trials it stands for.
};

// Holds any number of trials of one kind in bounded memory: all of the hardest, and of the rest a
// random sample with weights.
class TrialSample {
 public:
  enum class Hardest : std::uint8_t { kLowest, kHighest };
  static constexpr std::size_t kExact = 1'000'000;

  explicit TrialSample(Hardest hardest, std::size_t exact = kExact)
      : sign_(hardest == Hardest::kHighest ? 1 : -1), exact_(exact) {}

  void Add(const Trial& trial) {
    if (sign_ * trial.score < floor_) {
      Thin(trial);
    } else {
      hard_.push_back(trial);
      if (hard_.size() == 2 * exact_) Shed();
    }
  }

  [[nodiscard]] std::vector<Trial> Take();

 private:
  void Shed();
  void Thin(const Trial& trial);

  float sign_;
  std::size_t exact_;
  float floor_ = kMissed;
  std::vector<Trial> hard_;
  std::vector<Trial> easy_;
  std::size_t easy_seen_ = 0;
  std::mt19937_64 random_{SeededRandom()()};
};

}  // namespace likeness
