#include "algebra/product.h"

#include <cblas.h>

#include <type_traits>

namespace likeness {
namespace {

blasint Int(Eigen::Index size) { return static_cast<blasint>(size); }

template <class Dense>
void Accumulate(Dense& sum, const Eigen::Ref<const Dense>& a, const Eigen::Ref<const Dense>& b,
                Transposed which) {
  const auto turn = [&](Transposed one) { return which == one ? CblasTrans : CblasNoTrans; };
  const auto run = [&](const auto& gemm) {
    gemm(CblasRowMajor, turn(Transposed::kFirst), turn(Transposed::kSecond), Int(sum.rows()),
         Int(sum.cols()), Int(which == Transposed::kFirst ? a.rows() : a.cols()), 1, a.data(),
         Int(a.outerStride()), b.data(), Int(b.outerStride()), 1, sum.data(), Int(sum.cols()));
  };
  if (a.size() == 0 || b.size() == 0) return;
  if constexpr (std::is_same_v<Dense, Rows>) {
    run(cblas_sgemm);
  } else {
    run(cblas_dgemm);
  }
}

template <class Dense>
Dense Multiply(const Eigen::Ref<const Dense>& a, const Eigen::Ref<const Dense>& b,
               Transposed which) {
  Dense result = Dense::Zero(which == Transposed::kFirst ? a.cols() : a.rows(),
                             which == Transposed::kSecond ? b.rows() : b.cols());
  // One person's faces stay on the caller's thread.
  constexpr Eigen::Index kFewRows = 4;
  if (which == Transposed::kSecond && a.rows() <= kFewRows) {
    for (Eigen::Index i = 0; i < a.rows(); ++i) result.row(i).noalias() = a.row(i) * b.transpose();
  } else {
    Accumulate(result, a, b, which);
  }
  return result;
}

}  // namespace

Rows Product(const Eigen::Ref<const Rows>& a, const Eigen::Ref<const Rows>& b, Transposed which) {
  return Multiply<Rows>(a, b, which);
}

Matrix Product(const Eigen::Ref<const Matrix>& a, const Eigen::Ref<const Matrix>& b,
               Transposed which) {
  return Multiply<Matrix>(a, b, which);
}

void AddProduct(Rows& sum, const Eigen::Ref<const Rows>& a, const Eigen::Ref<const Rows>& b) {
  Accumulate(sum, a, b, Transposed::kFirst);
}

void AddProduct(Matrix& sum, const Eigen::Ref<const Matrix>& a, const Eigen::Ref<const Matrix>& b) {
  Accumulate(sum, a, b, Transposed::kFirst);
}

void AddSquares(Matrix& sum, double weight, const Eigen::Ref<const Matrix>& rows) {
  if (rows.size() == 0) return;
  cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, Int(sum.rows()), Int(rows.rows()), weight,
              rows.data(), Int(rows.outerStride()), 1, sum.data(), Int(sum.cols()));
  sum.triangularView<Eigen::StrictlyLower>() = sum.transpose();
}

void UseThreads(int threads) {
  if (threads > 0) openblas_set_num_threads(threads);
}

}  // namespace likeness
