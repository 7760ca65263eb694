#pragma once

#include <string>
#include <string_view>

#include "likeness/metric_learning.h"

// Matrices end to end: each is its rows and columns as 64-bit integers, and then its 32-bit floats,
// row by row. All are little-endian.
namespace likeness {

void AppendMatrix(std::string& file, const Eigen::Ref<const Rows>& matrix);
void AppendPca(std::string& file, const Pca& pca);

// These take from the front of `file`. They throw kInvalidModel if what is there has another shape.
[[nodiscard]] Rows TakeMatrix(std::string_view& file, std::optional<Eigen::Index> rows,
                              Eigen::Index columns);
[[nodiscard]] Pca TakePca(std::string_view& file, Eigen::Index columns);

}  // namespace likeness
