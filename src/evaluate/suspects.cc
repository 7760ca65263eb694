#include "evaluate/suspects.h"

#include <algorithm>
#include <cmath>

namespace likeness {

// A photo is suspect if it scores like a stranger with its own person; or, having no others of its
// own, like a true pair with someone else.
std::vector<Suspect> SuspectFinder::Find(float typical_same, float typical_different) const {
  const float low = std::lerp(typical_different, typical_same, 0.3F);
  const float high = std::lerp(typical_different, typical_same, 0.7F);
  std::vector<Suspect> suspects;
  for (std::size_t item = 0; item < records_.size(); ++item) {
    const Record& record = records_[item];
    Suspect suspect = {.item = item, .own_item = record.own.item, .other_item = record.other.item};
    if (record.own_count > 0) suspect.own_score = record.own_sum / record.own_count;
    if (record.other.score > high) suspect.other_score = record.other.score;
    if (suspect.own_score ? *suspect.own_score < low : suspect.other_score.has_value())
      suspects.push_back(suspect);
  }
  std::ranges::stable_sort(suspects, {}, [&](const Suspect& suspect) {
    return suspect.own_score.value_or(high) - suspect.other_score.value_or(high);
  });
  return suspects;
}

}  // namespace likeness
