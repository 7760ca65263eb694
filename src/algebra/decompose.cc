#include "algebra/decompose.h"

// Else the header defines the macro I, for C's complex numbers.
#include <complex>
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

#include <algorithm>
#include <vector>

#include "likeness/error.h"

namespace likeness {
namespace {

void Require(bool succeeded) {
  if (succeeded) return;
  throw Error(ErrorCode::kInvalidData,
              "the features are too large or too small to compute with. Scale them to about 1.");
}

}  // namespace

// LAPACK's columns are these rows.
Spectrum Decompose(Matrix symmetric, std::optional<Eigen::Index> count) {
  const auto size = static_cast<lapack_int>(symmetric.rows());
  const auto wanted = std::min(size, static_cast<lapack_int>(count.value_or(size)));
  Eigen::VectorXd values(size);
  Matrix vectors(wanted, size);
  std::vector<lapack_int> support(std::size_t{2} * size);
  lapack_int found = 0;
  Require(symmetric.allFinite() &&
          LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', size, symmetric.data(), size, 0, 0,
                         size - wanted + 1, size, 0, &found, values.data(), vectors.data(), size,
                         support.data()) == 0 &&
          found == wanted);
  return {values.head(wanted).reverse(), vectors.colwise().reverse()};
}

Rows Orthonormal(Rows rows) {
  const auto count = static_cast<lapack_int>(rows.rows());
  const auto length = static_cast<lapack_int>(rows.cols());
  std::vector<float> reflections(count);
  Require(LAPACKE_sgeqrf(LAPACK_COL_MAJOR, length, count, rows.data(), length,
                         reflections.data()) == 0 &&
          LAPACKE_sorgqr(LAPACK_COL_MAJOR, length, count, count, rows.data(), length,
                         reflections.data()) == 0);
  return rows;
}

}  // namespace likeness
