#include <algorithm>
#include <cmath>
#include <random>

#include "algebra/decompose.h"
#include "algebra/product.h"
#include "algebra/projection.h"
#include "likeness/error.h"
#include "metric/checks.h"

namespace likeness {
namespace {

using View = Eigen::Ref<const Rows>;

// Of a covariance matrix that is decomposed as it is.
constexpr Eigen::Index kWidestCovariance = 2048;
constexpr int kRefinements = 3;
// A direction with less of the largest variance than this is the rounding of floats.
constexpr double kLeastVariance = 1e-11;

Eigen::RowVectorXf Mean(const View& features) {
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(features.cols());
  for (const auto row : features.rowwise()) sum += row.cast<double>();
  return (sum / static_cast<double>(features.rows())).cast<float>();
}

Spectrum OfCovariance(const View& features, const Eigen::RowVectorXf& mean, Eigen::Index count) {
  Matrix covariance = Matrix::Zero(features.cols(), features.cols());
  ForEachCentred(features, mean, [&](Eigen::Index /*first*/, const Rows& block) {
    AddSquares(covariance, 1 / static_cast<double>(features.rows() - 1), block.cast<double>());
  });
  return Decompose(std::move(covariance), count);
}

// `width` orthonormal directions that hold nearly all of the largest ones: random mixtures of the
// rows, multiplied a few times by the covariance (Halko, Martinsson and Tropp).
Rows Subspace(const View& features, const Eigen::RowVectorXf& mean, Eigen::Index width) {
  std::mt19937 random(width);
  std::uniform_real_distribution<float> share(-1, 1);
  Rows basis;
  for (int round = 0; round <= kRefinements; ++round) {
    Rows mixtures = Rows::Zero(width, features.cols());
    ForEachCentred(features, mean, [&](Eigen::Index /*first*/, const Rows& block) {
      const Rows shares =
          round == 0 ? Rows::NullaryExpr(block.rows(), width, [&] { return share(random); })
                     : Product(block, basis, Transposed::kSecond);
      AddProduct(mixtures, shares, block);
    });
    basis = Orthonormal(std::move(mixtures));
  }
  return basis;
}

}  // namespace

Pca FitPca(const View& features, const PcaOptions& options) {
  RequireOption(options.dimensions >= 1, "PCA needs 1 dimension or more.");
  RequireData(features.rows() >= 2 && features.cols() >= 1, "PCA needs two rows of features.");
  RequireFinite(features);
  const Eigen::Index wanted = options.dimensions;
  const Eigen::Index width = wanted + std::max<Eigen::Index>(wanted / 4, 32);
  Pca pca = {Mean(features), {}};
  Spectrum spectrum;
  if (features.cols() <= std::max(kWidestCovariance, 3 * width)) {
    spectrum = OfCovariance(features, pca.mean, wanted);
    pca.components = spectrum.vectors.cast<float>();
  } else {
    pca.components = features.rows() <= 3 * width ? Orthonormal(features.rowwise() - pca.mean)
                                                  : Subspace(features, pca.mean, width);
    spectrum = OfCovariance(pca.Project(features), Eigen::RowVectorXf::Zero(pca.components.rows()),
                            wanted);
    pca.components = Product(spectrum.vectors.cast<float>(), pca.components);
  }

  const Eigen::VectorXd& variances = spectrum.values;
  RequireData(variances[0] > 0, "every face has the same features. Check how they were made.");
  const Eigen::Index kept =
      std::min(features.rows() - 1, (variances.array() > kLeastVariance * variances[0]).count());
  pca.components.conservativeResize(kept, Eigen::NoChange);
  for (Eigen::Index i = 0; i < kept; ++i) {
    auto component = pca.components.row(i);
    // Its sign is arbitrary, so the largest entry is made positive.
    if (component.maxCoeff() < -component.minCoeff()) component *= -1;
    if (options.whiten) component /= static_cast<float>(std::sqrt(variances[i]));
  }
  return pca;
}

}  // namespace likeness
