#include "algebra/projection.h"

#include <format>

#include "algebra/product.h"
#include "likeness/error.h"

namespace likeness {

void RequireColumns(const Eigen::Ref<const Rows>& features, Eigen::Index columns) {
  if (features.cols() == columns) return;
  throw Error(ErrorCode::kInvalidData,
              std::format("the features have {} values, and those that were fitted on had {}. Make "
                          "both in the same way.",
                          features.cols(), columns));
}

void RequirePairsWithin(std::span<const LabelledPair> pairs, std::size_t rows) {
  for (const LabelledPair& pair : pairs) {
    if (std::max(pair.a, pair.b) < rows) continue;
    throw Error(ErrorCode::kInvalidData,
                std::format("a pair names row {}, and there are {}. Count rows from 0.",
                            std::max(pair.a, pair.b), rows));
  }
}

Rows Pca::Project(const Eigen::Ref<const Rows>& features) const {
  RequireColumns(features, mean.size());
  Rows projected(features.rows(), components.rows());
  ForEachCentred(features, mean, [&](Eigen::Index first, const Rows& block) {
    projected.middleRows(first, block.rows()) = Product(block, components, Transposed::kSecond);
  });
  return projected;
}

}  // namespace likeness
