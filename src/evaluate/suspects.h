#pragma once

#include <vector>

#include "evaluate/trials.h"

namespace likeness {

// Finds the photos that may carry the wrong label.
class SuspectFinder {
 public:
  explicit SuspectFinder(std::size_t items) : records_(items) {}

  void Add(const Trial& trial, bool same) {
    if (trial.score == kMissed) return;
    records_[trial.a].Add(trial.score, trial.b, same);
    records_[trial.b].Add(trial.score, trial.a, same);
  }

  // From the median scores of the two kinds of pair.
  [[nodiscard]] std::vector<Suspect> Find(float typical_same, float typical_different) const;

 private:
  struct Best {
    float score = kMissed;
    std::uint32_t item = 0;
  };
  struct Record {
    Best own;
    Best other;
    float own_sum = 0;
    float own_count = 0;

    void Add(float score, std::uint32_t item, bool same) {
      if (Best& best = same ? own : other; score > best.score) best = {score, item};
      if (!same) return;
      own_sum += score;
      ++own_count;
    }
  };

  std::vector<Record> records_;
};

}  // namespace likeness
