#pragma once

#include <span>
#include <vector>

#include "evaluate/trials.h"

namespace likeness {

// How often the two kinds of trial reach each threshold. A score at the threshold passes.
class ErrorCurve {
 public:
  // `evidence` is how many independent trials the impostors are worth: rarer rates than one in that
  // many are extrapolated.
  ErrorCurve(std::vector<Trial> genuine, std::vector<Trial> impostors, const People& people,
             double evidence);

  // Of one kind of trial, under one set of weights.
  class Shares {
   public:
    Shares(const std::vector<Trial>& descending, const Weights& weights);
    // NaN where there are no trials.
    [[nodiscard]] double Reaching(float threshold) const;
    // The lowest threshold that no more than `share` reach.
    [[nodiscard]] float ThresholdFor(double share) const;

   private:
    std::span<const Trial> trials_;
    std::vector<double> before_;  // The weight ahead of each trial, and then of all.
  };

  struct View {
    Shares genuine;
    Shares impostors;
  };
  [[nodiscard]] View Under(const Weights& weights) const;
  // With everyone counted once.
  [[nodiscard]] View Whole() const { return Under(Weights(people_, 1)); }

  [[nodiscard]] bool IsBeyondData(double rate) const { return rate * evidence_ < 1 - 1e-9; }
  [[nodiscard]] float ThresholdAt(const View& view, double rate) const;

  struct Crossing {
    double rate = 0;
    float threshold = 0;
  };
  // Where the line between neighbouring points of the ROC curve has equal errors.
  [[nodiscard]] Crossing EqualErrors(const View& view) const;

  // With intervals.
  struct Summary {
    Estimate equal_error_rate;
    std::vector<OperatingPoint> points;
    std::vector<Rates> rates;
  };
  [[nodiscard]] Summary Summarize(std::span<const double> rates, std::span<const float> thresholds,
                                  int threads) const;

  // Every distinct score, highest first, after one that nothing reaches.
  [[nodiscard]] const std::vector<float>& thresholds() const { return thresholds_; }

 private:
  // Highest first, and of people in place of items.
  std::vector<Trial> genuine_;
  std::vector<Trial> impostors_;
  std::vector<float> thresholds_;
  std::size_t people_;
  double genuine_people_ = 0;
  double evidence_;
};

}  // namespace likeness
