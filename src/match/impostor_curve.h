#pragma once

#include <cstddef>
#include <vector>

namespace likeness {

// The mean and standard deviation of what different people score against each other.
struct Spread {
  double mean = 0;
  double deviation = 0;

  [[nodiscard]] static Spread Of(const std::vector<float>& scores);
};

// How often two different people reach a score.
struct ImpostorCurve {
  // Scores that are reached at rates of 10^-0.5, 10^-1, 10^-1.5 and so on, as far as the data goes.
  std::vector<double> scores;
  // Beyond those, each tenfold rarer rate adds this much: an exponential tail, which errs on the
  // strict side of the bell-shaped tails that embedders have.
  double tail_per_decade = 0;
  Spread spread;

  // From the scores of all pairs of photos of different people. With fewer than kFewestPeople it
  // has no tail, and perhaps no scores.
  [[nodiscard]] static ImpostorCurve Fit(std::vector<float> impostor_scores, std::size_t people);
  static constexpr std::size_t kFewestPeople = 30;

  // The rate of `scores[step]`.
  [[nodiscard]] static double RateAtStep(std::size_t step);

  [[nodiscard]] double ScoreAt(double rate) const;
  // The rarest rate that the data shows.
  [[nodiscard]] double LowestMeasuredRate() const;
};

}  // namespace likeness
