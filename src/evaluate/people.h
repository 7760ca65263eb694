#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <vector>

#include "likeness/dataset.h"
#include "likeness/evaluation.h"

namespace likeness {

// The score of a comparison that wanted a face. It passes no threshold.
inline constexpr float kMissed = -std::numeric_limits<float>::infinity();

// Further comparisons of the same people add little evidence.
inline constexpr double kMostCountedAlike = 10;

// The same in every run, so that results can be repeated.
[[nodiscard]] std::mt19937 SeededRandom(std::size_t seed = 0);

// Who each item of a data set is. In a list that names nobody, true pairs tell.
struct People {
  std::vector<std::uint32_t> of;                  // By item.
  std::vector<std::vector<std::uint32_t>> items;  // By person.

  [[nodiscard]] static People Of(const Dataset& dataset);
  [[nodiscard]] std::size_t size() const { return items.size(); }
};

// How many times each person was drawn.
using Weights = std::vector<float>;

// A comparison of two people counts once for each pair of their copies.
[[nodiscard]] inline float WeightOf(const Weights& weights, std::uint32_t a, std::uint32_t b) {
  return a == b ? weights[a] : weights[a] * weights[b];
}

// The shares that `measure` gives with everyone counted once, each with the range that it takes as
// people are drawn with replacement. `measure` gives NaN for a share of nothing.
[[nodiscard]] std::vector<Estimate> Bootstrap(
    std::size_t people, int threads,
    const std::function<std::vector<double>(const Weights&)>& measure);

// Resampling shows no doubt about a share of 0 or 1. This adds it, by the rule of three.
[[nodiscard]] Estimate WithDoubt(Estimate estimate, double independent_trials);

}  // namespace likeness
