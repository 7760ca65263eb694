#include "report/figures.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/phrases.h"
#include "report/chart.h"
#include "report/tables.h"

namespace likeness {
namespace {

std::string Plain(double value) { return std::format("{:.6g}", value); }
std::string Share(double share) { return Plain(100 * share) + "%"; }

// From the power of ten under the least share above 0, where shares of 0 are drawn too.
Axis ShareAxis(const std::string& title, const std::vector<Series>& series,
               double std::pair<double, double>::* part) {
  double least = 0.05;
  for (const Series& one : series) {
    for (const auto& point : one.points) {
      if (point.*part > 0) least = std::min(least, point.*part);
    }
  }
  return {title, std::max(1e-6, std::pow(10, std::floor(std::log10(least * 0.9)))), 1, true, Share};
}
constexpr auto kX = &std::pair<double, double>::first;
constexpr auto kY = &std::pair<double, double>::second;

std::string Histograms(const Evaluation& evaluation) {
  const std::vector<VerificationRates::Bin>& bins = evaluation.verification.histogram;
  const auto value = [&](float score) -> double { return Oriented(evaluation.metric, score); };
  std::vector<Series> series = {{"One person", "good area"}, {"Two people", "bad area"}};
  double top = 0.01;
  const auto step = [&](float from, float to, double same, double different) {
    series[0].points.insert(series[0].points.end(), {{value(from), same}, {value(to), same}});
    series[1].points.insert(series[1].points.end(),
                            {{value(from), different}, {value(to), different}});
    top = std::max({top, same, different});
  };
  step(bins.front().from, bins.front().from, 0, 0);
  for (const auto& [from, to, same, different] : bins) step(from, to, same, different);
  step(bins.back().to, bins.back().to, 0, 0);
  if (const auto& decisions = evaluation.decisions) {
    series.push_back({"The threshold of verify",
                      "guide",
                      {{decisions->threshold.score, 0}, {decisions->threshold.score, 1}}});
  }
  const auto [low, high] = std::minmax({value(bins.front().from), value(bins.back().to)});
  return Chart("Scores",
               {IsDistance(evaluation.metric) ? "Distance" : "Score", low,
                std::max(high, low + 1e-6), false, Plain},
               {"Share of pairs", 0, top * 1.05, false, Share}, series);
}

std::string Curves(const VerificationRates& rates) {
  std::vector<Series> det = {{"Measured; 0 is drawn at the edge", "good"}};
  std::vector<Series> roc = {{"Measured", "good"}};
  for (const auto& [threshold, false_accepts, false_rejects] : rates.curve) {
    det[0].points.emplace_back(false_accepts, false_rejects);
    roc[0].points.emplace_back(false_accepts, 1 - false_rejects);
  }
  const Axis x = ShareAxis("False pairs accepted", det, kX);
  const Axis y = ShareAxis("True pairs rejected", det, kY);
  const double corner = std::max(x.low, y.low);
  det.push_back({"Equal errors", "guide", {{corner, corner}, {1, 1}}});
  const auto first =
      std::ranges::upper_bound(rates.curve, x.low, {}, &VerificationRates::Point::false_accepts);
  const double lowest = first == rates.curve.end()
                            ? 0
                            : std::min(0.9, std::floor(10 * (1 - first->false_rejects)) / 10);
  return Chart("DET curve", x, y, det) +
         Chart("ROC curve", x, {"True pairs accepted", lowest, 1, false, Share}, roc);
}

std::string Growth(const Evaluation& evaluation, const SearchRates& search) {
  const auto largest = static_cast<double>(std::max<std::size_t>(search.sizes.back().people, 2));
  std::vector<Series> series = {
      {"Let in at a fixed threshold of " + ScoreText(evaluation.metric, search.fixed_threshold),
       "bad",
       {},
       true},
      {"1 - (1 - f)^K, with f = " + Percent(search.fixed_rate), "guide"},
      {"Let in by identify", "good", {}, true},
      {"Known people not named by identify", "other", {}, true}};
  for (int i = 0; i <= 40; ++i) {
    const double people = std::pow(largest, i / 40.0);
    series[1].points.emplace_back(people, 1 - std::pow(1 - search.fixed_rate, people));
  }
  for (const SearchRates::OfSize& size : search.sizes) {
    series[0].points.emplace_back(size.people, size.let_in.value);
    series[2].points.emplace_back(size.people, size.kept.false_accepts.value);
    series[3].points.emplace_back(size.people, 1 - size.kept.true_accepts.value);
  }
  if (!search.sizes.front().promise) series.resize(2);
  return Chart("Errors against the gallery's size", {"People enrolled, K", 1, largest, true, Plain},
               ShareAxis("Share of searches", series, kY), series);
}

}  // namespace

std::string Figures(const Evaluation& evaluation) {
  std::string html = Histograms(evaluation) + Curves(evaluation.verification);
  if (const auto& search = evaluation.search; search && !search->sizes.empty())
    html += Growth(evaluation, *search);
  return html;
}

}  // namespace likeness
