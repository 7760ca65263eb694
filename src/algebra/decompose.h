#pragma once

#include "likeness/metric_learning.h"

// On LAPACK.
namespace likeness {

struct Spectrum {
  // Largest first, with a row of `vectors` for each.
  Eigen::VectorXd values;
  Matrix vectors;
};

// The largest `count` eigenvalues, or all. Throws kInvalidData if the matrix is not finite.
[[nodiscard]] Spectrum Decompose(Matrix symmetric, std::optional<Eigen::Index> count = {});

// Orthonormal rows that span those given, which are no more than the columns.
[[nodiscard]] Rows Orthonormal(Rows rows);

}  // namespace likeness
