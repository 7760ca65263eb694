#include "match/comparator.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace likeness {

Rows Score(const Templates& probes, const Eigen::Ref<const Rows>& vectors,
           const Eigen::Ref<const Eigen::VectorXf>& biases) {
  Rows scores = probes.vectors * vectors.transpose();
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

Rows ToRows(std::span<const float> values, Eigen::Index dimensions) {
  return Eigen::Map<const Rows>(values.data(), std::ssize(values) / dimensions, dimensions);
}

Templates Cosine::Prepare(const Rows& features, Side /*side*/) const {
  return {features.rowwise().normalized(), Eigen::VectorXf::Zero(features.rows())};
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
