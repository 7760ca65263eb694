#include "evaluate/tally.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <ranges>
#include <set>

namespace likeness {
namespace {

constexpr std::array kPairRates = {1e-2, 1e-3, 1e-4, 1e-5, 1e-6};
constexpr std::size_t kMostMistakes = 12;
constexpr std::size_t kLongestWholeCurve = 500;
constexpr int kBins = 80;

// No photo stands in two, or one that is mislabelled would fill the list.
template <class Order>
std::vector<VerificationRates::Mistake> Worst(const std::vector<Trial>& trials, Order order) {
  std::vector<Trial> worst(std::min<std::size_t>(trials.size(), 10'000));
  auto scored =
      trials | std::views::filter([](const Trial& trial) { return trial.score != kMissed; });
  worst.erase(
      std::ranges::partial_sort_copy(scored, worst, order, &Trial::score, &Trial::score).out,
      worst.end());
  std::vector<VerificationRates::Mistake> mistakes;
  std::set<std::uint32_t> shown;
  for (const Trial& trial : worst) {
    if (mistakes.size() == kMostMistakes || shown.contains(trial.a) || shown.contains(trial.b))
      continue;
    shown.insert({trial.a, trial.b});
    mistakes.push_back({trial.a, trial.b, trial.score});
  }
  return mistakes;
}

// A long curve keeps the points at which either error has changed by a tenth.
void Trace(const ErrorCurve& curve, const ErrorCurve::View& view, VerificationRates& result) {
  const std::vector<float>& thresholds = curve.thresholds();
  VerificationRates::Point last = {0, 0, 1};
  for (const float threshold : thresholds) {
    const VerificationRates::Point point = {threshold, view.impostors.Reaching(threshold),
                                            1 - view.genuine.Reaching(threshold)};
    result.area_under_curve += (point.false_accepts - last.false_accepts) *
                               (1 - std::midpoint(point.false_rejects, last.false_rejects));
    last = point;
    if (result.curve.empty() || thresholds.size() <= kLongestWholeCurve ||
        threshold == thresholds.back() ||
        point.false_accepts > 1.1 * result.curve.back().false_accepts ||
        point.false_rejects < result.curve.back().false_rejects / 1.1) {
      result.curve.push_back(point);
    }
  }
}

std::vector<VerificationRates::Bin> Histogram(const ErrorCurve& curve,
                                              const ErrorCurve::View& view) {
  const auto edge = [&](int i) {
    return std::lerp(curve.thresholds().back(), curve.thresholds().front(),
                     static_cast<float>(i) / kBins);
  };
  std::vector<VerificationRates::Bin> bins;
  for (int i = 0; i < kBins; ++i) {
    const auto within = [&](const ErrorCurve::Shares& shares) {
      return shares.Reaching(edge(i)) - shares.Reaching(edge(i + 1));
    };
    bins.push_back({edge(i), edge(i + 1), within(view.genuine), within(view.impostors)});
  }
  return bins;
}

}  // namespace

std::size_t PairTally::people() const { return std::ranges::count(seen_, 1); }

double PairTally::Evidence() const {
  const auto count = static_cast<double>(people());
  return std::min(static_cast<double>(scored_impostors_),
                  kMostCountedAlike * count * (count - 1) / 2);
}

GroupRates PairTally::TakeGroup(std::span<const float> thresholds, int threads) {
  const ErrorCurve curve(genuine_.Take(), impostors_.Take(), *people_, Evidence());
  ErrorCurve::Summary summary = curve.Summarize({}, thresholds, threads);
  return {{},
          people(),
          same_pairs_,
          different_pairs_,
          summary.equal_error_rate,
          std::move(summary.rates)};
}

PairTally::Whole PairTally::TakeWhole(std::span<const float> thresholds, int threads) {
  std::vector<Trial> genuine = genuine_.Take();
  std::vector<Trial> impostors = impostors_.Take();
  VerificationRates result = {.lowest_same = Worst(genuine, std::less()),
                              .highest_different = Worst(impostors, std::greater())};
  const ErrorCurve curve(std::move(genuine), std::move(impostors), *people_,
                         std::max(1.0, Evidence()));
  const ErrorCurve::View view = curve.Whole();
  ErrorCurve::Summary summary = curve.Summarize(kPairRates, thresholds, threads);
  result.equal_error_rate = summary.equal_error_rate;
  result.equal_error_threshold = curve.EqualErrors(view).threshold;
  result.points = std::move(summary.points);
  Trace(curve, view, result);
  result.histogram = Histogram(curve, view);
  const double found = view.genuine.Reaching(curve.thresholds().back());
  return {std::move(result), std::move(summary.rates), view.genuine.ThresholdFor(found / 2),
          view.impostors.ThresholdFor(0.5)};
}

}  // namespace likeness
