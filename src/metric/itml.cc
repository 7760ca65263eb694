// Information-theoretic metric learning (Davis, Kulis, Jain, Sra and Dhillon).

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "algebra/product.h"
#include "metric/checks.h"
#include "metric/learners.h"

namespace likeness {
namespace {

constexpr Eigen::Index kPairsAtOnce = 48;

std::pair<double, double> Percentiles(Eigen::VectorXd squared_distances) {
  std::ranges::sort(squared_distances);
  const Eigen::Index last = squared_distances.size() - 1;
  return {squared_distances[last / 20], squared_distances[last - (last / 20)]};
}

class Itml {
 public:
  Itml(const Matrix& points, Pairs pairs, const ItmlOptions& options)
      : slack_weight_(options.slack_weight),
        differences_(Combined(points, pairs, -1)),
        signs_(pairs.size()),
        bounds_(pairs.size()),
        duals_(Eigen::VectorXd::Zero(differences_.rows())),
        metric_(Matrix::Identity(points.cols(), points.cols())) {
    const auto [upper, lower] =
        options.bounds.value_or(Percentiles(differences_.rowwise().squaredNorm()));
    for (const auto [i, pair] : std::views::enumerate(pairs)) {
      signs_[i] = pair.same ? 1 : -1;
      bounds_[i] = pair.same ? upper : lower;
    }
  }

  // Returns how much the dual variables changed.
  double Sweep() {
    const Eigen::VectorXd before = duals_;
    for (Eigen::Index first = 0; first < duals_.size(); first += kPairsAtOnce)
      Project(first, std::min(kPairsAtOnce, duals_.size() - first));
    const double size = duals_.norm() + before.norm();
    return size == 0 ? 0 : (duals_ - before).lpNorm<1>() / size;
  }

  [[nodiscard]] Matrix metric() const { return (metric_ + metric_.transpose()) / 2; }

 private:
  // Moves pair `i`'s dual and bound, given v'Av. Returns beta, for A += beta (Av)(Av)'.
  double Step(Eigen::Index i, double distance) {
    const double sign = signs_[i];
    const double alpha = std::min(duals_[i], sign * slack_weight_ / (slack_weight_ + 1) *
                                                 ((1 / distance) - (1 / bounds_[i])));
    duals_[i] -= alpha;
    bounds_[i] = 1 / ((1 / bounds_[i]) + (sign * alpha / slack_weight_));
    return sign * alpha / (1 - (sign * alpha * distance));
  }

  // The same as one pair after another, but A is read and written once for them all. In between,
  // each step changes only the pairs' products v'Aw, and each Av is a mixture of the first ones.
  void Project(Eigen::Index first, Eigen::Index count) {
    const auto block = differences_.middleRows(first, count);
    const Matrix images = Product(block, metric_);
    Matrix products = Product(images, block, Transposed::kSecond);
    Matrix mixtures = Matrix::Identity(count, count);
    Eigen::VectorXd betas(count);
    std::vector<Eigen::Index> active;
    for (Eigen::Index j = 0; j < count; ++j) {
      betas[j] = Step(first + j, products(j, j));
      if (betas[j] == 0) continue;
      active.push_back(j);
      for (Eigen::Index later = j + 1; later < count; ++later) {
        const double pull = betas[j] * products(j, later);
        products.row(later).tail(count - later) += pull * products.row(j).tail(count - later);
        mixtures.row(later).head(j + 1) += pull * mixtures.row(j).head(j + 1);
      }
    }
    const Matrix moved = Product(mixtures(active, Eigen::placeholders::all), images);
    AddProduct(metric_, betas(active).asDiagonal() * moved, moved);
  }

  double slack_weight_;
  // These four have a row or an entry for each pair.
  Matrix differences_;
  Eigen::VectorXd signs_;
  Eigen::VectorXd bounds_;
  Eigen::VectorXd duals_;
  Matrix metric_;
};

}  // namespace

MetricFit FitItml(const Matrix& points, Pairs pairs, const MetricOptions& options) {
  // No metric can part two equal points.
  std::vector<LabelledPair> distinct(pairs.begin(), pairs.end());
  std::erase_if(distinct, [&](const LabelledPair& pair) {
    return Combined(points, {&pair, 1}, -1).squaredNorm() == 0;
  });
  RequireData(!distinct.empty(),
              "the two faces of every pair have the same features. Use different photos.");
  Itml itml(points, distinct, options.itml);
  MetricFit fit;
  do {
    fit.residual = itml.Sweep();
    RequireData(std::isfinite(fit.residual),
                "ITML cannot meet its bounds. Lower its slack weight, or check the labels.");
    fit.converged = fit.residual < options.itml.tolerance;
    ++fit.iterations;
  } while (GoesOn(fit, options));
  fit.metric = Mahalanobis(itml.metric());
  return fit;
}

}  // namespace likeness
