#include "evaluate/error_curve.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace likeness {
namespace {

float JustAbove(float score) { return std::nextafter(score, HUGE_VALF); }

}  // namespace

ErrorCurve::ErrorCurve(std::vector<Trial> genuine, std::vector<Trial> impostors,
                       const People& people, double evidence)
    : genuine_(std::move(genuine)),
      impostors_(std::move(impostors)),
      people_(people.size()),
      evidence_(evidence) {
  for (std::vector<Trial>* trials : {&genuine_, &impostors_}) {
    std::ranges::sort(*trials, std::greater(), &Trial::score);
    const auto merged = std::ssize(thresholds_);
    for (Trial& trial : *trials) {
      trial.a = people.of[trial.a];
      trial.b = people.of[trial.b];
      if (trial.score != kMissed) thresholds_.push_back(trial.score);
    }
    std::ranges::inplace_merge(thresholds_, thresholds_.begin() + merged, std::greater());
  }
  thresholds_.erase(std::ranges::unique(thresholds_).begin(), thresholds_.end());
  thresholds_.insert(thresholds_.begin(), thresholds_.empty() ? 0 : JustAbove(thresholds_.front()));
  std::vector<bool> tried(people_);
  for (const Trial& trial : genuine_) tried[trial.a] = true;
  genuine_people_ = static_cast<double>(std::ranges::count(tried, true));
}

ErrorCurve::Shares::Shares(const std::vector<Trial>& descending, const Weights& weights)
    : trials_(descending), before_(descending.size() + 1) {
  double sum = 0;
  for (std::size_t i = 0; i < trials_.size(); ++i) {
    sum += trials_[i].weight * WeightOf(weights, trials_[i].a, trials_[i].b);
    before_[i + 1] = sum;
  }
}

double ErrorCurve::Shares::Reaching(float threshold) const {
  const auto end = std::ranges::upper_bound(trials_, threshold, std::greater(), &Trial::score);
  return before_[end - trials_.begin()] / before_.back();
}

float ErrorCurve::Shares::ThresholdFor(double share) const {
  if (before_.back() == 0) return NAN;
  // The first trial that would be one too many, allowing for weights that were rounded.
  const auto over = std::ranges::upper_bound(before_, share * before_.back() * (1 + 2e-7));
  return over == before_.end() ? trials_.back().score
                               : JustAbove(trials_[over - before_.begin() - 1].score);
}

ErrorCurve::View ErrorCurve::Under(const Weights& weights) const {
  return {{genuine_, weights}, {impostors_, weights}};
}

// Beyond the data each decade adds as much as the last two that were measured did.
float ErrorCurve::ThresholdAt(const View& view, double rate) const {
  const float seen = view.impostors.ThresholdFor(rate);
  if (!IsBeyondData(rate)) return seen;
  const double near = std::min(0.25, 1 / evidence_);
  const double far = std::min(0.5, 100 * near);
  const float anchor = view.impostors.ThresholdFor(near);
  const double slope = (anchor - view.impostors.ThresholdFor(far)) / std::log10(far / near);
  return std::max(seen, static_cast<float>(anchor + (slope * std::log10(near / rate))));
}

ErrorCurve::Crossing ErrorCurve::EqualErrors(const View& view) const {
  const auto excess = [&](float threshold) {  // Of false rejects over false accepts.
    return 1 - view.genuine.Reaching(threshold) - view.impostors.Reaching(threshold);
  };
  const auto lax =
      std::ranges::partition_point(thresholds_, [&](float t) { return excess(t) > 0; });
  if (lax == thresholds_.begin() || lax == thresholds_.end()) return {NAN, NAN};
  const float strict = *std::prev(lax);
  const double along = excess(strict) / (excess(strict) - excess(*lax));
  return {std::lerp(view.impostors.Reaching(strict), view.impostors.Reaching(*lax), along), *lax};
}

ErrorCurve::Summary ErrorCurve::Summarize(std::span<const double> rates,
                                          std::span<const float> thresholds, int threads) const {
  const std::vector<Estimate> estimates = Bootstrap(people_, threads, [&](const Weights& weights) {
    const View view = Under(weights);
    std::vector<double> shares = {EqualErrors(view).rate};
    for (const double rate : rates) {
      const float threshold = ThresholdAt(view, rate);
      shares.push_back(std::isnan(threshold) ? NAN : view.genuine.Reaching(threshold));
    }
    for (const float threshold : thresholds) {
      shares.insert(shares.end(),
                    {view.genuine.Reaching(threshold), view.impostors.Reaching(threshold)});
    }
    return shares;
  });
  const View whole = Whole();
  auto next = estimates.begin();
  Summary summary = {WithDoubt(*next++, genuine_people_)};
  for (const double rate : rates) {
    summary.points.push_back(
        {rate, ThresholdAt(whole, rate), WithDoubt(*next++, genuine_people_), IsBeyondData(rate)});
  }
  for (const float threshold : thresholds) {
    summary.rates.push_back(
        {threshold, WithDoubt(next[0], genuine_people_), WithDoubt(next[1], evidence_)});
    next += 2;
  }
  return summary;
}

}  // namespace likeness
