#include "evaluate/calibration.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <limits>
#include <map>

#include "evaluate/people.h"

namespace likeness {
namespace {

// Added to a site's curve beside one standard error, so that on new people its rates come to about
// half of those asked for. Chosen on the calibration people, ORL and NUAA.
constexpr double kAllowanceDeviations = 0.1;
constexpr std::size_t kSiteSteps = 14;

// A user's pack may be used at any site, so it has the margins that `standard` needs.
constexpr double kVerifyMarginDeviations = 1.2;
constexpr double kSearchMarginDeviations = 1.6;
// For each tenfold rarer rate, where the people are too few to show a tail. A bell curve adds 1.6
// in its first decade, and under 1 after that.
constexpr double kUnseenTailDeviations = 1.6;
// Added to the margins of such a pack. Chosen on ORL.
constexpr double kStandardErrorsOfDoubt = 1.5;

[[noreturn]] void Refuse(const std::string& message) {
  throw Error(ErrorCode::kInvalidData, message);
}

float Median(std::vector<float> values) {
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Two photos that score above this are taken for one person. Medians place it, since the mistakes
// that it is to find would move a mean.
float OnePersonLine(std::vector<float> impostors, const std::vector<float>& genuine) {
  const float centre = Median(impostors);
  for (float& score : impostors) score = std::abs(score - centre);
  const float deviation = 1.4826F * Median(std::move(impostors));
  if (!(deviation > 1e-4))
    Refuse("different people all score alike. Check the photos and the pack's preprocessing.");
  const float highest = centre + (6.5F * deviation);
  return genuine.empty() ? highest
                         : std::clamp(Median(genuine), centre + (3.5F * deviation), highest);
}

}  // namespace

CrowdScores::CrowdScores(const Comparator& comparator, const Crowd& crowd, std::size_t fewest)
    : scale_(comparator.scale()), photos_(crowd.owners.size()), by_person_(crowd.people()) {
  if (crowd.people() < fewest) {
    Refuse(
        std::format("faces of {} people were found, and calibration needs {}. Add more "
                    "people, each in a folder of their own.",
                    crowd.people(), fewest));
  }
  const Rows scores = CompareStretched(comparator, crowd.plain, crowd.with_mirror);
  const auto for_each_pair = [&](const auto& visit) {
    for (Eigen::Index i = 0; i < scores.rows(); ++i) {
      for (Eigen::Index j = 0; j < i; ++j) visit(i, j, std::pair(crowd.owners[j], crowd.owners[i]));
    }
  };
  for_each_pair([&](auto i, auto j, auto two) {
    (two.first == two.second ? genuine_ : impostors_).push_back(scores(i, j));
  });
  float line = OnePersonLine(std::exchange(impostors_, {}), genuine_);
  // A network trained here may be weak enough to score real strangers like that.
  if (scale_.ceiling) line = std::numeric_limits<float>::infinity();
  for (float& score : genuine_) score = scale_.Shrink(score);

  // One wrong photo, or one person under two names, touches only the pairs between two people.
  std::map<std::pair<std::size_t, std::size_t>, CalibrationReport::SetAside> doubtful;
  const std::size_t most_doubtful = std::max<std::size_t>(2, crowd.people() / 4);
  for_each_pair([&](auto i, auto j, auto two) {
    if (two.first == two.second || scores(i, j) <= line) return;
    const CalibrationReport::SetAside pair = {crowd.photos[j], crowd.photos[i], scores(i, j)};
    if (auto& worst = doubtful.try_emplace(two, pair).first->second; pair.score > worst.score)
      worst = pair;
    if (doubtful.size() <= most_doubtful) return;
    Refuse(
        std::format("over {} pairs of people seem to be one person, such as '{}' and '{}'. Put "
                    "each person in one folder; `likeness evaluate --report` shows the mistakes.",
                    most_doubtful, pair.a.string(), pair.b.string()));
  });
  for_each_pair([&](auto i, auto j, auto two) {
    if (two.first == two.second || doubtful.contains(two)) return;
    impostors_.push_back(scores(i, j));
    for (Moments* moments : {&all_, &by_person_[two.first], &by_person_[two.second]})
      moments->Add(scores(i, j));
  });
  for (const auto& [two, pair] : doubtful) set_aside_.push_back(pair);
  std::ranges::sort(set_aside_, std::greater(), &CalibrationReport::SetAside::score);
}

double CrowdScores::SupportedRate() const {
  const auto people = static_cast<double>(by_person_.size());
  return 1 / std::min(all_.count, kMostCountedAlike * people * (people - 1) / 2);
}

ImpostorCurve CrowdScores::FitCurve() const {
  return ImpostorCurve::Fit(impostors_, by_person_.size());
}

ThresholdRule CrowdScores::FitRule(double verify_rate) const {
  ImpostorCurve curve = FitCurve();
  const auto [mean, deviation] = curve.spread;
  double doubt = 0;
  if (by_person_.size() < ImpostorCurve::kFewestPeople) {
    if (curve.scores.empty()) curve.scores = {mean + (deviation / 2)};
    curve.tail_per_decade = kUnseenTailDeviations * deviation;
    doubt = kStandardErrorsOfDoubt * StandardError(3);
  }
  return {.curve = curve,
          .verify_rate = verify_rate,
          .verify_margin = (kVerifyMarginDeviations * deviation) + doubt,
          .search_margin = (kSearchMarginDeviations * deviation) + doubt,
          .scale = scale_};
}

double CrowdScores::Accepted(float threshold) const {
  const auto count = std::ranges::count_if(genuine_, [&](float x) { return x >= threshold; });
  return static_cast<double>(count) / static_cast<double>(genuine_.size());
}

double CrowdScores::StandardError(double deviations) const {
  std::vector<float> without;
  for (const Moments& own : by_person_) {
    const double count = all_.count - own.count;
    const double mean = (all_.sum - own.sum) / count;
    const double variance = std::max(0.0, ((all_.squares - own.squares) / count) - (mean * mean));
    without.push_back(static_cast<float>(mean + (deviations * std::sqrt(variance))));
  }
  return Spread::Of(without).deviation * std::sqrt(static_cast<double>(without.size() - 1));
}

SiteCalibration CrowdScores::FitSite(const ImpostorCurve& pack) const {
  const ImpostorCurve measured = FitCurve();
  const double deviation = measured.spread.deviation;
  const double widening = deviation / pack.spread.deviation;
  ImpostorCurve curve = {.tail_per_decade = pack.tail_per_decade * widening,
                         .spread = measured.spread};
  double score = measured.spread.mean;
  double in_pack = pack.spread.mean;
  for (std::size_t step = 0; step < kSiteSteps; ++step) {
    const double before = std::exchange(in_pack, pack.ScoreAt(ImpostorCurve::RateAtStep(step)));
    score = step < measured.scores.size() ? measured.scores[step]
                                          : score + ((in_pack - before) * widening);
    const double allowed = score + StandardError((score - measured.spread.mean) / deviation) +
                           (kAllowanceDeviations * deviation);
    curve.scores.push_back(step == 0 ? allowed : std::max(allowed, curve.scores.back()));
  }
  return {curve, SupportedRate(), by_person_.size(), photos_};
}

}  // namespace likeness
