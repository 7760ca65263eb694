#include "metric/weighted_pca.h"

#include <set>
#include <vector>

#include "metric/checks.h"

namespace likeness {
namespace {

using Values = Eigen::Array<float, 1, Eigen::Dynamic>;

// The variance between people, over that within a person to the power of 1.5. The powers, and the
// allowance for features that hardly vary, were chosen on LFW's development pairs.
Values Weights(const Rows& features, std::span<const LabelledPair> pairs, const Values& variances) {
  Values within = Values::Zero(features.cols());
  float count = 0;
  for (const auto& [a, b, same] : pairs) {
    if (!same) continue;
    within +=
        (features.row(static_cast<Eigen::Index>(a)) - features.row(static_cast<Eigen::Index>(b)))
            .array()
            .square();
    ++count;
  }
  within /= 2 * count;
  const Values weights = (variances - within).max(0) / (within + (within.mean() / 10)).pow(1.5F);
  return weights.allFinite() && weights.maxCoeff() > 0 ? Values(weights / weights.maxCoeff())
                                                       : Values::Ones(features.cols());
}

}  // namespace

Pca FitPcaOfPairs(const Rows& features, std::span<const LabelledPair> pairs,
                  const PcaOptions& options, bool weighted) {
  RequireBothKinds(pairs);
  std::set<std::size_t> named;
  for (const LabelledPair& pair : pairs) named.insert({pair.a, pair.b});
  Rows rows = features(std::vector(std::from_range, named), Eigen::placeholders::all);
  if (!weighted) return FitPca(rows, options);

  const auto count = static_cast<float>(rows.rows());
  Values mean = Values::Zero(rows.cols());
  Values variances = mean;
  for (const auto row : rows.rowwise()) mean += row.array() / count;
  rows.array().rowwise() -= mean;
  for (const auto row : rows.rowwise()) variances += row.array().square() / count;
  const Values weights = Weights(features, pairs, variances);
  rows.array().rowwise() *= weights;
  return {mean, FitPca(rows, options).components.array().rowwise() * weights};
}

}  // namespace likeness
