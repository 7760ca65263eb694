#include "match/threshold_rule.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace likeness {
namespace {

// A search is given the errors of this many verifications, and is never laxer than one.
constexpr std::size_t kVerificationsPerSearch = 10;

// Fewer people than this say too little about their site.
constexpr std::size_t kFewestToMeasure = 10;

// The fixed margin holds up to the first size, and has given way wholly at the second.
constexpr double kSmallGallery = 40;
constexpr double kLargeGallery = 10000;

// How far the site's own curve lies above the pack's at `score`, were it the same shape.
double MeasuredMargin(const Spread& pack, const Site& site, double score) {
  if (site.people < kFewestToMeasure) return 0;
  const double widening = site.spread.deviation / pack.deviation;
  return site.spread.mean + ((score - pack.mean) * widening) - score;
}

Threshold Decide(const ImpostorCurve& curve, double rate, std::size_t samples, double fixed_margin,
                 const Site& site) {
  // 1 - (1 - rate)^(1 / samples)
  const double each = -std::expm1(std::log1p(-rate) / static_cast<double>(samples));
  const double score = curve.ScoreAt(each);
  const double margin = std::max(fixed_margin, MeasuredMargin(curve.spread, site, score));
  return {.score = static_cast<float>(score + margin),
          .false_accept_rate = rate,
          .extrapolated = each < curve.LowestMeasuredRate() * 0.999};
}

}  // namespace

Site Site::Measure(const Comparator& comparator, const Rows& features) {
  const Rows scores = Compare(comparator, features, features);
  std::vector<float> pairs;
  for (Eigen::Index i = 0; i < scores.rows(); ++i) {
    for (Eigen::Index j = 0; j < i; ++j) pairs.push_back(scores(i, j));
  }
  if (pairs.empty()) return {};
  return {static_cast<std::size_t>(features.rows()), Spread::Of(pairs)};
}

double ThresholdRule::search_rate() const { return verify_rate * kVerificationsPerSearch; }

Threshold ThresholdRule::ToVerify(std::optional<double> rate, std::size_t samples,
                                  const Site& site) const {
  return Decide(curve, rate.value_or(verify_rate), samples, verify_margin, site);
}

Threshold ThresholdRule::ToSearch(std::optional<double> rate, std::size_t samples,
                                  std::size_t people, const Site& site) const {
  // Forced samples tell nothing about the site, so a gallery of them keeps the whole margin.
  const double size = static_cast<double>(site.people) < kSmallGallery
                          ? kSmallGallery
                          : static_cast<double>(people);
  const double kept = std::log(kLargeGallery / size) / std::log(kLargeGallery / kSmallGallery);
  return Decide(curve, rate.value_or(search_rate()), std::max(samples, kVerificationsPerSearch),
                search_margin * std::clamp(kept, 0.0, 1.0), site);
}

float ThresholdRule::ToJoin() const { return ToVerify(verify_rate * 10).score; }

float ThresholdRule::ClearLead() const { return static_cast<float>(2 * curve.spread.deviation); }

}  // namespace likeness
