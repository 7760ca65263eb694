#pragma once

#include <algorithm>

#include "likeness/metric_learning.h"

namespace likeness {

// Calls `use(first_row, block)` on each few rows less `mean`, so that they need no whole copy.
void ForEachCentred(const Eigen::Ref<const Rows>& features, const Eigen::RowVectorXf& mean,
                    const auto& use) {
  constexpr Eigen::Index kRowsAtOnce = 256;
  Rows block;
  for (Eigen::Index first = 0; first < features.rows(); first += kRowsAtOnce) {
    block =
        features.middleRows(first, std::min(kRowsAtOnce, features.rows() - first)).rowwise() - mean;
    use(first, block);
  }
}

// Throws kInvalidData unless `features` has so many columns.
void RequireColumns(const Eigen::Ref<const Rows>& features, Eigen::Index columns);
// Throws kInvalidData for a pair that names a row beyond so many.
void RequirePairsWithin(std::span<const LabelledPair> pairs, std::size_t rows);

}  // namespace likeness
