#include "match/comparator.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace likeness {
namespace {

Rows ApplyKernel(const Templates& probes, const Eigen::Ref<const Rows>& vectors) {
  if (probes.kernel == Kernel::kDot) return probes.vectors * vectors.transpose();
  Rows scores(probes.vectors.rows(), vectors.rows());
  for (Eigen::Index j = 0; j < scores.cols(); ++j) {
    for (Eigen::Index i = 0; i < scores.rows(); ++i) {
      const auto difference = probes.vectors.row(i) - vectors.row(j);
      scores(i, j) =
          -(probes.kernel == Kernel::kEuclidean ? difference.norm() : difference.lpNorm<1>());
    }
  }
  return scores;
}

}  // namespace

Rows Score(const Templates& probes, const Eigen::Ref<const Rows>& vectors,
           const Eigen::Ref<const Eigen::VectorXf>& biases) {
  Rows scores = ApplyKernel(probes, vectors);
  scores.colwise() += probes.biases;
  scores.rowwise() += biases.transpose();
  return scores;
}

Rows Score(const Templates& probes, const Templates& enrolled) {
  return Score(probes, enrolled.vectors, enrolled.biases);
}

Rows Compare(const Comparator& comparator, const Rows& probes, const Rows& enrolled) {
  return Score(comparator.Prepare(probes, Side::kProbe),
               comparator.Prepare(enrolled, Side::kEnrolled));
}

Rows CompareStretched(const Comparator& comparator, const Rows& probes, const Rows& enrolled) {
  Rows scores = Compare(comparator, probes, enrolled);
  scores = scores.unaryExpr([scale = comparator.scale()](float x) { return scale.Stretch(x); });
  return scores;
}

Templates PreparePerson(const Comparator& comparator, const Rows& samples) {
  if (samples.rows() < 2) return comparator.Prepare(samples, Side::kEnrolled);
  Rows features(samples.rows() + 1, samples.cols());
  features << samples, samples.colwise().mean();
  return comparator.Prepare(features, Side::kEnrolled);
}

Rows ToRows(std::span<const float> values, Eigen::Index dimensions) {
  return Eigen::Map<const Rows>(values.data(), std::ssize(values) / dimensions, dimensions);
}

Templates Cosine::Prepare(const Rows& features, Side /*side*/) const {
  return {features.rowwise().normalized(), Eigen::VectorXf::Zero(features.rows())};
}

Templates WeightedL1::Prepare(const Rows& features, Side side) const {
  const Rows scaled = head_.unit ? Cosine().Prepare(features, side).vectors : features;
  return {scaled * Eigen::VectorXf::Map(head_.weights.data(), scaled.cols()).asDiagonal(),
          Eigen::VectorXf::Constant(scaled.rows(), head_.bias / 2), Kernel::kManhattan};
}

CohortAdjusted::CohortAdjusted(Eigen::RowVectorXf centre, Rows cohort, int neighbours)
    : centre_(std::move(centre)), cohort_(std::move(cohort)), neighbours_(neighbours) {}

Templates CohortAdjusted::Prepare(const Rows& features, Side side) const {
  Templates templates = Cosine().Prepare(features.rowwise() - centre_, side);
  for (Eigen::Index i = 0; i < features.rows(); ++i) {
    Eigen::VectorXf cosines = cohort_ * templates.vectors.row(i).transpose();
    std::nth_element(cosines.begin(), cosines.begin() + neighbours_, cosines.end(), std::greater());
    templates.biases[i] = -cosines.head(neighbours_).mean() / 2;
  }
  return templates;
}

}  // namespace likeness
