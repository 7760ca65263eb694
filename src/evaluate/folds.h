#pragma once

#include <optional>
#include <vector>

#include "evaluate/people.h"
#include "likeness/metric_learning.h"

namespace likeness {

struct ScoredPair {
  float score = 0;  // A pair with kMissed is wrong at any threshold.
  bool same = false;
  int fold = 0;
  // People.
  std::uint32_t a = 0;
  std::uint32_t b = 0;
};

// The true pairs of a few photos of each person and as many false ones, shuffled, for a learner.
// More than 20,000 would add little but time.
[[nodiscard]] std::vector<LabelledPair> DealToLearn(const People& people, std::mt19937& random);

// As many false pairs as true ones, in up to ten folds that share no people where they are enough.
[[nodiscard]] std::vector<Dataset::Pair> DealPairs(const People& people);

// Scores each fold at the threshold that does best on all the others.
[[nodiscard]] FoldAccuracy CrossValidate(std::vector<ScoredPair> pairs, std::size_t people,
                                         int threads);

[[nodiscard]] Estimate AccuracyAt(float threshold, const std::vector<ScoredPair>& pairs,
                                  std::size_t people, int threads);

}  // namespace likeness
