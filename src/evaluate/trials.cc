#include "evaluate/trials.h"

#include <algorithm>
#include <functional>

namespace likeness {

void TrialSample::Shed() {
  const auto middle = hard_.begin() + static_cast<std::ptrdiff_t>(exact_);
  const auto hardness = [&](const Trial& trial) { return sign_ * trial.score; };
  std::ranges::nth_element(hard_, middle, std::greater(), hardness);
  floor_ = hardness(*middle);
  std::for_each(middle, hard_.end(), [&](const Trial& trial) { Thin(trial); });
  hard_.erase(middle, hard_.end());
}

// Reservoir sampling.
void TrialSample::Thin(const Trial& trial) {
  const std::size_t room = exact_ / 5;
  if (++easy_seen_ <= room) {
    easy_.push_back(trial);
  } else if (const std::size_t place = random_() % easy_seen_; place < room) {
    easy_[place] = trial;
  }
}

std::vector<Trial> TrialSample::Take() {
  if (hard_.size() > exact_ && easy_seen_ > 0) Shed();
  for (Trial trial : easy_) {
    trial.weight = static_cast<float>(easy_seen_) / static_cast<float>(easy_.size());
    hard_.push_back(trial);
  }
  return std::move(hard_);
}

}  // namespace likeness
