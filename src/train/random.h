#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

namespace likeness {

using Random = std::mt19937;

enum class Purpose : std::uint8_t { kSplit, kWeights, kBatch, kLesson };

// Each step has generators of its own, so a batch is the same whichever thread draws it, and a
// resumed run needs no generator's state.
[[nodiscard]] inline Random RandomFor(int seed, Purpose purpose, std::size_t step = 0) {
  std::seed_seq sequence = {static_cast<std::size_t>(seed), static_cast<std::size_t>(purpose),
                            step};
  return Random(sequence);
}

// From 0 to count - 1.
[[nodiscard]] inline std::size_t Below(std::size_t count, Random& random) {
  return std::uniform_int_distribution<std::size_t>(0, count - 1)(random);
}

// From -reach to reach.
[[nodiscard]] inline double Within(double reach, Random& random) {
  return std::uniform_real_distribution(-reach, reach)(random);
}

}  // namespace likeness
