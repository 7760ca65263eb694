#pragma once

#include <optional>
#include <vector>

#include "likeness/evaluate.h"

namespace likeness {

struct ScoredPair {
  std::optional<float> score;  // A pair without one is wrong at any threshold.
  bool same = false;
  int fold = 0;
};

// Scores each fold at the threshold that does best on all the others.
[[nodiscard]] std::vector<PairsReport::Fold> CrossValidate(std::vector<ScoredPair> pairs);

}  // namespace likeness
