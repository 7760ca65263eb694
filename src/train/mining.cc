#include "train/mining.h"

#include <algorithm>

namespace likeness {

PairLesson AllPairs(std::span<const std::int64_t> people) {
  PairLesson lesson;
  for (std::int64_t a = 0; a < std::ssize(people); ++a) {
    for (std::int64_t b = a + 1; b < std::ssize(people); ++b)
      (people[a] == people[b] ? lesson.same : lesson.different).push_back({a, b});
  }
  return lesson;
}

TripletLesson MineTriplets(const Rows& embeddings, std::span<const std::int64_t> people,
                           Mining mining, double margin, Random& random) {
  const Rows cosines = Compare(Cosine(), embeddings, embeddings);
  // A squared distance has no gradient at 0, so the hardest triplets could collapse into one point.
  TripletLesson lesson = {.margin = margin, .squared = mining != Mining::kBatchHard};
  for (std::int64_t anchor = 0; anchor < std::ssize(people); ++anchor) {
    std::vector<std::int64_t> positives;
    std::vector<std::int64_t> negatives;
    for (std::int64_t other = 0; other < std::ssize(people); ++other) {
      if (other != anchor)
        (people[other] == people[anchor] ? positives : negatives).push_back(other);
    }
    if (positives.empty()) continue;
    const auto distance = [&](std::int64_t other) { return -cosines(anchor, other); };
    std::ranges::stable_sort(negatives, {}, distance);
    if (mining == Mining::kBatchHard) {
      lesson.triplets.push_back({anchor, std::ranges::max(positives, {}, distance), negatives[0]});
      continue;
    }
    for (const std::int64_t positive : positives) {
      const auto beyond = std::ranges::upper_bound(negatives, distance(positive), {}, distance);
      const std::int64_t semi_hard = beyond == negatives.end() ? negatives.back() : *beyond;
      lesson.triplets.push_back(
          {anchor, positive,
           mining == Mining::kRandom ? negatives[Below(negatives.size(), random)] : semi_hard});
    }
  }
  return lesson;
}

}  // namespace likeness
