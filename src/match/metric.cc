#include "likeness/metric.h"

#include <format>

#include "likeness/error.h"
#include "match/comparator.h"

namespace likeness {

Templates PlainMetric::Prepare(const Rows& features, Side side) const {
  using enum Metric;
  Templates templates = Cosine().Prepare(features, side);
  if (metric_ == kEuclidean || metric_ == kManhattan) templates.vectors = features;
  if (metric_ == kEuclidean || metric_ == kEuclideanL2) templates.kernel = Kernel::kEuclidean;
  if (metric_ == kManhattan || metric_ == kManhattanL2) templates.kernel = Kernel::kManhattan;
  return templates;
}

float Measure(Metric metric, std::span<const float> a, std::span<const float> b) {
  if (a.empty() || a.size() != b.size()) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("embeddings of {} and {} values cannot be compared. Make both with "
                            "one pack.",
                            a.size(), b.size()));
  }
  const Eigen::Index size = std::ssize(a);
  return Oriented(metric, Compare(PlainMetric(metric), ToRows(a, size), ToRows(b, size)).value());
}

}  // namespace likeness
