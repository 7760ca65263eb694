// What the covariances of pairs give: whitening, and KISSME (Koestinger and others).

#include <algorithm>
#include <set>
#include <vector>

#include "algebra/decompose.h"
#include "algebra/product.h"
#include "metric/checks.h"
#include "metric/learners.h"

namespace likeness {

Matrix PairCovariance(const Matrix& points, Pairs pairs, bool same, const MetricOptions& options) {
  // Enough to invert, where a direction never varies.
  constexpr double kLeastShrinkage = 1e-9;
  std::vector<LabelledPair> chosen;
  std::set<std::size_t> faces;
  for (const LabelledPair& pair : pairs) {
    if (pair.same != same) continue;
    chosen.push_back(pair);
    faces.insert({pair.a, pair.b});
  }
  Matrix covariance = Matrix::Zero(points.cols(), points.cols());
  AddSquares(covariance, 1 / static_cast<double>(chosen.size()), Combined(points, chosen, -1));
  const double variance = covariance.diagonal().mean();
  RequireData(variance > 0,
              std::format("the two faces of every {} pair have the same features, so there is "
                          "nothing to learn. Use different photos.",
                          same ? "true" : "false"));

  // Further pairs of the same faces tell nothing new. The half was chosen on LFW's development set.
  const auto evidence = static_cast<double>(std::min(chosen.size(), faces.size()));
  const auto size = static_cast<double>(points.cols());
  const double shrinkage =
      std::max(kLeastShrinkage, options.shrinkage.value_or(size / (size + evidence) / 2));
  covariance *= 1 - shrinkage;
  covariance.diagonal().array() += shrinkage * variance;
  return covariance;
}

Matrix Whitening(const Matrix& covariance) {
  const auto [values, vectors] = Decompose(covariance);
  return values.cwiseSqrt().cwiseInverse().asDiagonal() * vectors;
}

// The inverse of the true pairs' covariance less that of the false pairs'. Directions in which true
// pairs differ more are dropped, so that no difference can make two faces more alike.
MetricFit FitKissme(const Matrix& points, Pairs pairs, const MetricOptions& options) {
  const Matrix whitening = Whitening(PairCovariance(points, pairs, true, options));
  const auto [ratios, directions] =
      Decompose(Product(Product(whitening, PairCovariance(points, pairs, false, options)),
                        whitening, Transposed::kSecond));
  const Eigen::VectorXd weights = 1 - ratios.array().max(1).inverse();
  Matrix distance = Matrix::Zero(points.cols(), points.cols());
  AddSquares(distance, 1, weights.cwiseSqrt().asDiagonal() * Product(directions, whitening));
  return {Mahalanobis(std::move(distance))};
}

}  // namespace likeness
