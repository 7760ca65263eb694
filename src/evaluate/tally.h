#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "evaluate/error_curve.h"

namespace likeness {

// Gathers the pairs of a whole data set, or of one group.
class PairTally {
 public:
  explicit PairTally(const People& people, std::size_t exact = TrialSample::kExact)
      : people_(&people),
        genuine_(TrialSample::Hardest::kLowest, exact),
        impostors_(TrialSample::Hardest::kHighest, exact),
        seen_(people.size()) {}

  // A false pair with a missed face is left out of the curve, whose rates it would flatter.
  void Add(const Trial& trial, bool same) {
    ++(same ? same_pairs_ : different_pairs_);
    seen_[people_->of[trial.a]] = seen_[people_->of[trial.b]] = 1;
    if (trial.score == kMissed) ++failed_pairs_;
    if (same) {
      genuine_.Add(trial);
    } else if (trial.score != kMissed) {
      impostors_.Add(trial);
      ++scored_impostors_;
    }
  }

  [[nodiscard]] std::size_t people() const;
  [[nodiscard]] std::size_t same_pairs() const { return same_pairs_; }
  [[nodiscard]] std::size_t different_pairs() const { return different_pairs_; }
  [[nodiscard]] std::size_t failed_pairs() const { return failed_pairs_; }

  // These two use up the trials. A measure that lacks one kind of pair is NaN.
  [[nodiscard]] GroupRates TakeGroup(std::span<const float> thresholds, int threads);
  struct Whole {
    VerificationRates verification;
    std::vector<Rates> rates;  // At `thresholds`.
    float typical_same = 0;
    float typical_different = 0;
  };
  [[nodiscard]] Whole TakeWhole(std::span<const float> thresholds, int threads);

 private:
  [[nodiscard]] double Evidence() const;

  const People* people_;
  TrialSample genuine_;
  TrialSample impostors_;
  std::vector<std::uint8_t> seen_;
  std::size_t same_pairs_ = 0;
  std::size_t different_pairs_ = 0;
  std::size_t failed_pairs_ = 0;
  std::size_t scored_impostors_ = 0;
};

}  // namespace likeness
