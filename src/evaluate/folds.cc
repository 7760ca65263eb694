#include "evaluate/folds.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace likeness {
namespace {

// Raises the threshold past each score in turn, and keeps the middle of the best gap.
float BestThreshold(const std::vector<ScoredPair>& ascending, int held_out) {
  std::optional<float> previous;
  float best = 0;
  int gain = 0;  // In right answers, over accepting everything.
  int best_gain = -1;
  for (const auto& [score, same, fold] : ascending) {
    if (fold == held_out || !score) continue;
    if (gain > best_gain && score != previous) {
      best_gain = gain;
      best = std::midpoint(*score, previous.value_or(*score));
    }
    gain += same ? -1 : 1;
    previous = score;
  }
  return previous && gain > best_gain ? std::nextafter(*previous, HUGE_VALF) : best;
}

}  // namespace

std::vector<PairsReport::Fold> CrossValidate(std::vector<ScoredPair> pairs) {
  std::ranges::sort(pairs, {}, &ScoredPair::score);
  std::set<int> numbers;
  for (const ScoredPair& pair : pairs) numbers.insert(pair.fold);
  if (numbers.size() < 2) {
    throw Error(ErrorCode::kInvalidArgument,
                "a threshold is chosen on other folds, so give pairs in two folds or more.");
  }
  std::vector<PairsReport::Fold> folds;
  for (const int number : numbers) {
    const float threshold = BestThreshold(pairs, number);
    const auto right = std::ranges::count_if(pairs, [&](const ScoredPair& pair) {
      return pair.fold == number && pair.score && (*pair.score >= threshold) == pair.same;
    });
    const auto all = std::ranges::count(pairs, number, &ScoredPair::fold);
    folds.push_back({static_cast<double>(right) / static_cast<double>(all), threshold});
  }
  return folds;
}

}  // namespace likeness
