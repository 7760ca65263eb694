#include "metric/learners.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "algebra/projection.h"
#include "metric/checks.h"

namespace likeness {

void MetricOptions::Check() const {
  const auto positive = [](double value) { return std::isfinite(value) && value > 0; };
  RequireOption(positive(itml.slack_weight), "ITML's slack weight must be above 0. Try 1.");
  RequireOption(!itml.bounds || (positive(itml.bounds->first) && positive(itml.bounds->second)),
                "ITML's bounds must be above 0. Give squared distances.");
  RequireOption(positive(sub_sml.regularization),
                "Sub-SML's regularization must be above 0. Try 10.");
  RequireOption(itml.tolerance >= 0 && sub_sml.tolerance >= 0, "a tolerance must be 0 or more.");
  RequireOption(shrinkage.value_or(0) >= 0 && shrinkage.value_or(0) <= 1,
                "the shrinkage must be from 0 to 1.");
  RequireOption(max_iterations >= 1, "a fit needs 1 iteration or more.");
}

LearnedMetric Mahalanobis(Matrix distance) {
  const Eigen::Index size = distance.rows();
  return {Matrix::Identity(size, size), false, Matrix::Zero(size, size), std::move(distance)};
}

Matrix Combined(const Matrix& points, Pairs pairs, double sign) {
  Matrix rows(pairs.size(), points.cols());
  for (const auto [i, pair] : std::views::enumerate(pairs)) {
    rows.row(i) = points.row(static_cast<Eigen::Index>(pair.a)) +
                  (sign * points.row(static_cast<Eigen::Index>(pair.b)));
  }
  return rows;
}

bool GoesOn(const MetricFit& fit, const MetricOptions& options) {
  return !fit.converged && fit.iterations < options.max_iterations &&
         (!options.go_on || options.go_on());
}

MetricFit FitMetric(const Matrix& points, Pairs pairs, const MetricOptions& options) {
  options.Check();
  // Each fit holds a few square matrices of that side.
  constexpr Eigen::Index kMostColumns = 4096;
  RequireData(
      points.cols() >= 1 && points.cols() <= kMostColumns,
      std::format("the points have {} values, and a metric takes 1 to {}. Reduce them by PCA.",
                  points.cols(), kMostColumns));
  RequireFinite(points);
  RequirePairsWithin(pairs, points.rows());
  RequireBothKinds(pairs);
  const Matrix identity = Matrix::Identity(points.cols(), points.cols());
  switch (options.learner) {
    case MetricLearner::kEuclidean:
      return {Mahalanobis(identity)};
    case MetricLearner::kCosine:
      return {{identity, true, identity, 0 * identity}};
    case MetricLearner::kKissme:
      return FitKissme(points, pairs, options);
    case MetricLearner::kItml:
      return FitItml(points, pairs, options);
    case MetricLearner::kSubSml:
      break;
  }
  return FitSubSml(points, pairs, options);
}

}  // namespace likeness
