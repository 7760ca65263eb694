#include "match/impostor_curve.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <functional>

namespace likeness {
namespace {

constexpr double kDecadesPerStep = 0.5;

}  // namespace

double ImpostorCurve::RateAtStep(std::size_t step) {
  return std::pow(10.0, -kDecadesPerStep * static_cast<double>(step + 1));
}

Spread Spread::Of(const std::vector<float>& scores) {
  const auto values =
      Eigen::Map<const Eigen::ArrayXf>(scores.data(), std::ssize(scores)).cast<double>();
  const double mean = values.mean();
  return {mean, std::sqrt((values - mean).square().mean())};
}

ImpostorCurve ImpostorCurve::Fit(std::vector<float> impostor_scores, std::size_t people) {
  // A rate counts as measured where this many pairs of people are expected to reach it. Further
  // photos of the same people add little.
  constexpr double kEvidence = 10;
  const double pairs_of_people = static_cast<double>(people * (people - 1)) / 2;
  const auto count = static_cast<double>(impostor_scores.size());

  ImpostorCurve curve{.scores = {}, .spread = Spread::Of(impostor_scores)};
  auto end = impostor_scores.end();
  for (std::size_t step = 0; RateAtStep(step) * pairs_of_people >= kEvidence; ++step) {
    const auto at = impostor_scores.begin() + static_cast<std::ptrdiff_t>(RateAtStep(step) * count);
    std::nth_element(impostor_scores.begin(), at, end, std::greater());
    curve.scores.push_back(*at);
    end = at;
  }
  if (people < kFewestPeople) return curve;
  const std::size_t last = curve.scores.size() - 1;
  const std::size_t steps = std::min<std::size_t>(last, 4);
  curve.tail_per_decade = (curve.scores[last] - curve.scores[last - steps]) /
                          (kDecadesPerStep * static_cast<double>(steps));
  return curve;
}

double ImpostorCurve::ScoreAt(double rate) const {
  const double step = std::max(0.0, (-std::log10(rate) / kDecadesPerStep) - 1);
  const auto last = static_cast<double>(scores.size() - 1);
  if (step >= last) return scores.back() + ((step - last) * kDecadesPerStep * tail_per_decade);
  const auto below = static_cast<std::size_t>(step);
  return std::lerp(scores[below], scores[below + 1], step - std::floor(step));
}

double ImpostorCurve::LowestMeasuredRate() const { return RateAtStep(scores.size() - 1); }

}  // namespace likeness
