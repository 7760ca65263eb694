// Similarity metric learning in the intra-personal subspace (Cao, Ying and Li): minimises
//   sum of max(0, 1 - y f) + regularization / 2 (|G - I|^2 + |M - I|^2)
// for f = x'Gt - (x - t)'M(x - t), by FISTA on its dual.

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>
#include <vector>

#include "algebra/product.h"
#include "metric/learners.h"

namespace likeness {
namespace {

// With s = x + t and v = x - t, x't is (s's - v'v) / 4, so all is in squares of those two.
class Dual {
 public:
  Dual(const Matrix& points, Pairs pairs, double regularization)
      : sums_(Combined(points, pairs, 1)),
        differences_(Combined(points, pairs, -1)),
        labels_(pairs.size()),
        regularization_(regularization) {
    for (const auto [i, pair] : std::views::enumerate(pairs)) labels_[i] = pair.same ? 1 : -1;
  }

  // The G and M that belong to dual variables.
  [[nodiscard]] LearnedMetric Primal(const Eigen::VectorXd& duals) const {
    const Matrix identity = Matrix::Identity(sums_.cols(), sums_.cols());
    const Matrix apart = Scatter(differences_, duals);
    return {identity, true, identity + ((Scatter(sums_, duals) - apart) / 4), identity - apart};
  }

  // 1 - y f for each pair, which is also the dual's gradient.
  [[nodiscard]] Eigen::VectorXd Shortfalls(const Eigen::VectorXd& duals) const {
    const LearnedMetric metric = Primal(duals);
    const auto squares = [](const Matrix& rows, const Matrix& form) -> Eigen::VectorXd {
      return Product(rows, form).cwiseProduct(rows).rowwise().sum();
    };
    const Matrix quarter = metric.similarity / 4;
    const Eigen::VectorXd scores =
        squares(sums_, quarter) - squares(differences_, quarter + metric.distance);
    return 1 - (labels_.array() * scores.array());
  }

 private:
  // The sum of dual x y x row'row / regularization. Most duals of easy pairs are 0.
  [[nodiscard]] Matrix Scatter(const Matrix& rows, const Eigen::VectorXd& duals) const {
    Matrix sum = Matrix::Zero(rows.cols(), rows.cols());
    for (const double label : {1, -1}) {
      std::vector<Eigen::Index> active;
      for (Eigen::Index i = 0; i < duals.size(); ++i) {
        if (duals[i] > 0 && labels_[i] == label) active.push_back(i);
      }
      AddSquares(sum, label / regularization_,
                 duals(active).cwiseSqrt().asDiagonal() * rows(active, Eigen::placeholders::all));
    }
    return sum;
  }

  Matrix sums_;
  Matrix differences_;
  Eigen::VectorXd labels_;
  double regularization_;
};

// Dual variables with their gradient. That is affine in them, so it can be extrapolated with them.
struct Iterate {
  Eigen::VectorXd duals;
  Eigen::VectorXd gradient;
};

// As a share of the primal objective. `at_zero` is the gradient where all duals are 0.
double DualityGap(const Iterate& at, const Eigen::VectorXd& at_zero) {
  const double hinge = at.gradient.cwiseMax(0).sum();
  const double primal = hinge + (at.duals.dot(at_zero - at.gradient) / 2);
  return primal > 0 ? (hinge - at.duals.dot(at.gradient)) / primal : 0;
}

// Doubles `curvature` until it bounds the dual's along the step.
Iterate Ascend(const Dual& dual, const Iterate& from, double& curvature) {
  for (;; curvature *= 2) {
    Iterate to = {(from.duals + (from.gradient / curvature)).cwiseMax(0).cwiseMin(1), {}};
    to.gradient = dual.Shortfalls(to.duals);
    const Eigen::VectorXd step = to.duals - from.duals;
    if (!(step.dot(from.gradient - to.gradient) > curvature * step.squaredNorm())) return to;
  }
}

}  // namespace

MetricFit FitSubSml(const Matrix& points, Pairs pairs, const MetricOptions& options) {
  const Matrix whitening = Whitening(PairCovariance(points, pairs, true, options));
  const Dual dual(UnitRows(Product(points, whitening, Transposed::kSecond)), pairs,
                  options.sub_sml.regularization);
  const Eigen::VectorXd zeros = Eigen::VectorXd::Zero(std::ssize(pairs));
  const Eigen::VectorXd at_zero = dual.Shortfalls(zeros);
  Iterate now = {zeros, at_zero};
  Iterate ahead = now;
  double curvature = 1 / options.sub_sml.regularization;
  double momentum = 1;
  MetricFit fit;
  do {
    Iterate next = Ascend(dual, ahead, curvature);
    // Momentum that has turned against the gradient is dropped (O'Donoghue and Candes).
    if ((next.duals - ahead.duals).dot(next.duals - now.duals) < 0) momentum = 1;
    const double further = (1 + std::sqrt(1 + (4 * momentum * momentum))) / 2;
    const double lead = (std::exchange(momentum, further) - 1) / further;
    ahead = {next.duals + (lead * (next.duals - now.duals)),
             next.gradient + (lead * (next.gradient - now.gradient))};
    now = std::move(next);
    fit.residual = DualityGap(now, at_zero);
    fit.converged = fit.residual <= options.sub_sml.tolerance;
    ++fit.iterations;
  } while (GoesOn(fit, options));
  fit.metric = dual.Primal(now.duals);
  fit.metric.transform = whitening;
  return fit;
}

}  // namespace likeness
