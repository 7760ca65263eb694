#pragma once

#include <cstdint>

#include "likeness/metric_learning.h"

// Large products on OpenBLAS, which chooses its kernels for the CPU as the program runs.
namespace likeness {

enum class Transposed : std::uint8_t { kNeither, kFirst, kSecond };

[[nodiscard]] Rows Product(const Eigen::Ref<const Rows>& a, const Eigen::Ref<const Rows>& b,
                           Transposed which = Transposed::kNeither);
[[nodiscard]] Matrix Product(const Eigen::Ref<const Matrix>& a, const Eigen::Ref<const Matrix>& b,
                             Transposed which = Transposed::kNeither);

// sum += a'b
void AddProduct(Rows& sum, const Eigen::Ref<const Rows>& a, const Eigen::Ref<const Rows>& b);
void AddProduct(Matrix& sum, const Eigen::Ref<const Matrix>& a, const Eigen::Ref<const Matrix>& b);

// sum += weight x rows'rows, for a symmetric sum.
void AddSquares(Matrix& sum, double weight, const Eigen::Ref<const Matrix>& rows);

// For the calling thread's products; 0 leaves them one a core.
void UseThreads(int threads);

// A row of zeros stays as it is.
template <class Dense>
[[nodiscard]] Dense UnitRows(Dense rows) {
  for (auto row : rows.rowwise()) row.stableNormalize();
  return rows;
}

}  // namespace likeness
