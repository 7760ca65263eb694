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

// A calibration loosens nothing at rates this many decades beyond its data.
constexpr double kDecadesToFade = 2;
// The margin measured on n people strays by chance up to this many deviations over the root of n.
constexpr double kChanceDeviations = 3;

// How far the site's own curve lies above the pack's at `score`, were it the same shape.
double MeasuredMargin(const Spread& pack, const Site& site, double score) {
  if (site.people < kFewestToMeasure) return 0;
  const double widening = site.spread.deviation / pack.deviation;
  return site.spread.mean + ((score - pack.mean) * widening) - score;
}

// Of one comparison: 1 - (1 - rate)^(1 / samples)
double RateOfEach(double rate, std::size_t samples) {
  return -std::expm1(std::log1p(-rate) / static_cast<double>(samples));
}

Threshold Decide(const ImpostorCurve& curve, double rate, std::size_t samples, double fixed_margin,
                 const Site& site) {
  const double each = RateOfEach(rate, samples);
  const double score = curve.ScoreAt(each);
  const double margin = std::max(fixed_margin, MeasuredMargin(curve.spread, site, score));
  return {.score = static_cast<float>(score + margin),
          .false_accept_rate = rate,
          .extrapolated = each < curve.LowestMeasuredRate() * 0.999};
}

// A calibration may always tighten `usual`. It loosens it less, the further the rate is beyond its
// data. Enrolled people who are plainly more alike than those that it measured still raise it.
Threshold Calibrated(const std::optional<SiteCalibration>& calibration, Threshold usual,
                     std::size_t samples, const Site& site) {
  if (!calibration) return usual;
  const ImpostorCurve& curve = calibration->curve;
  const double each = RateOfEach(usual.false_accept_rate, std::max<std::size_t>(samples, 1));
  double score = curve.ScoreAt(each);
  const double chance = kChanceDeviations * curve.spread.deviation /
                        std::sqrt(static_cast<double>(std::max(site.people, kFewestToMeasure)));
  score += std::max(0.0, MeasuredMargin(curve.spread, site, score) - chance);
  const double beyond = std::log10(calibration->supported_rate / each);
  const double doubt = std::clamp(beyond / kDecadesToFade, 0.0, 1.0);
  return {.score = static_cast<float>(std::max(score, std::lerp(score, usual.score, doubt))),
          .false_accept_rate = usual.false_accept_rate,
          .extrapolated = beyond > 0};
}

Threshold OnScores(const ScoreScale& scale, Threshold stretched) {
  stretched.score = scale.Shrink(stretched.score);
  return stretched;
}

}  // namespace

Site Site::Measure(const Comparator& comparator, const Rows& features) {
  const Rows scores = CompareStretched(comparator, features, features);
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
  const Threshold usual = Decide(curve, rate.value_or(verify_rate), samples, verify_margin, site);
  return OnScores(scale, Calibrated(calibration, usual, samples, site));
}

Threshold ThresholdRule::ToSearch(std::optional<double> rate, std::size_t samples,
                                  std::size_t people, const Site& site) const {
  // Forced samples tell nothing about the site, so a gallery of them keeps the whole margin.
  const double size = static_cast<double>(site.people) < kSmallGallery
                          ? kSmallGallery
                          : static_cast<double>(people);
  const double kept = std::log(kLargeGallery / size) / std::log(kLargeGallery / kSmallGallery);
  const Threshold usual =
      Decide(curve, rate.value_or(search_rate()), std::max(samples, kVerificationsPerSearch),
             search_margin * std::clamp(kept, 0.0, 1.0), site);
  return OnScores(scale, Calibrated(calibration, usual, samples, site));
}

float ThresholdRule::ToJoin() const { return ToVerify(verify_rate * 10).score; }

float ThresholdRule::ClearLead() const {
  return static_cast<float>(2 * curve.spread.deviation * scale.ScoresPerUnit(curve.spread.mean));
}

}  // namespace likeness
