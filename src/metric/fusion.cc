// Logistic regression on standardised scores.

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "metric/checks.h"

namespace likeness {
namespace {

// Scores of one pair agree so closely that a few hundred pairs cannot tell their weights apart, so
// these are drawn towards each other.
constexpr double kPullTogether = 5;
// Keeps them finite where every pair is already on its side.
constexpr double kPullToZero = 0.01;
constexpr int kNewtonSteps = 50;

// The weights, and then the offset. Each kind of pair weighs half.
Eigen::VectorXd Regress(const Matrix& scores, const Eigen::ArrayXd& same) {
  const Eigen::Index count = scores.cols();
  Matrix inputs(scores.rows(), count + 1);
  inputs << scores, Eigen::VectorXd::Ones(scores.rows());
  const Eigen::ArrayXd shares = ((same / same.mean()) + ((1 - same) / (1 - same.mean()))) / 2;
  Matrix penalty = kPullToZero * Matrix::Identity(count + 1, count + 1);
  penalty.topLeftCorner(count, count).diagonal().array() += kPullTogether;
  penalty.topLeftCorner(count, count).array() -= kPullTogether / static_cast<double>(count);

  Eigen::VectorXd values = Eigen::VectorXd::Zero(count + 1);
  for (int step = 0; step < kNewtonSteps; ++step) {
    const Eigen::ArrayXd beliefs = (inputs * values).array().logistic();
    const Matrix hessian =
        inputs.transpose() * (shares * beliefs * (1 - beliefs)).matrix().asDiagonal() * inputs;
    const Eigen::VectorXd change =
        (hessian + penalty)
            .ldlt()
            .solve((inputs.transpose() * (shares * (same - beliefs)).matrix()) -
                   (penalty * values));
    // A whole step from far off can overshoot.
    values += change / std::max(1.0, change.norm() / 2);
  }
  return values;
}

}  // namespace

Fusion FitFusion(const Matrix& scores, std::span<const LabelledPair> pairs) {
  RequireData(scores.rows() == std::ssize(pairs), "give one row of scores for each pair.");
  RequireFinite(scores);
  RequireBothKinds(pairs);
  Eigen::ArrayXd same(pairs.size());
  for (const auto [i, pair] : std::views::enumerate(pairs)) same[i] = pair.same ? 1 : 0;
  const Eigen::RowVectorXd means = scores.colwise().mean();
  const Matrix centred = scores.rowwise() - means;
  const Eigen::VectorXd deviations = centred.cwiseAbs2().colwise().mean().cwiseSqrt();

  std::vector<Eigen::Index> used;
  for (Eigen::Index i = 0; i < scores.cols(); ++i) {
    if (deviations[i] > 1e-9 * std::abs(means[i])) used.push_back(i);
  }
  while (!used.empty()) {
    const Eigen::VectorXd scales = deviations(used).cwiseInverse();
    const Eigen::VectorXd values =
        Regress(centred(Eigen::placeholders::all, used) * scales.asDiagonal(), same);
    const Eigen::VectorXd weights = values.head(scales.size());
    if (Eigen::Index worst = 0; weights.minCoeff(&worst) <= 0) {
      used.erase(used.begin() + worst);
      continue;
    }
    Fusion fusion = {Eigen::VectorXd::Zero(scores.cols())};
    fusion.weights(used) = weights.cwiseProduct(scales);
    fusion.offset = values[scales.size()] - means.dot(fusion.weights);
    return fusion;
  }
  throw Error(ErrorCode::kInvalidData,
              "true pairs score no higher than false ones. Check the labels and the features, or "
              "add people.");
}

}  // namespace likeness
