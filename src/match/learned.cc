#include "match/learned.h"

#include <algorithm>
#include <ranges>

#include "algebra/decompose.h"
#include "algebra/matrix_file.h"
#include "algebra/product.h"
#include "algebra/projection.h"
#include "likeness/error.h"

namespace likeness {
namespace {

// The columns of the file's first matrix, which has a row for each part.
enum Field : std::uint8_t {
  kColumns,
  kUnitFeatures,
  kHasPca,
  kUnitPoints,
  kWeight,
  kOffset,
  kFields
};

Eigen::Index WidthOf(const MetricModel::Part& part) {
  return part.pca ? part.pca->components.rows() : part.columns;
}

bool IsSound(const MetricModel::Part& part) {
  const auto square = [&](const Matrix& matrix) {
    return matrix.rows() == WidthOf(part) && matrix.cols() == WidthOf(part);
  };
  return square(part.metric.transform) && square(part.metric.similarity) &&
         square(part.metric.distance);
}

}  // namespace

Quadratic::Quadratic(const MetricModel& model, ScoreScale scale)
    : offset_(static_cast<float>(model.fusion.offset)), scale_(scale) {
  if (model.fusion.weights.size() != std::ssize(model.parts) ||
      !std::ranges::all_of(model.parts, IsSound)) {
    throw Error(ErrorCode::kInvalidData,
                "a metric model needs a weight for each part, and square matrices of that part's "
                "size. See likeness/metric_learning.h.");
  }
  for (const auto& [part, weight] : std::views::zip(model.parts, model.fusion.weights)) {
    const auto& [transform, unit, similarity, distance] = part.metric;
    parts_.push_back({part.columns, part.unit, part.pca, transform.cast<float>(), unit,
                      (weight * (similarity + (2 * distance))).cast<float>(),
                      (weight * distance).cast<float>()});
    columns_ += part.columns;
    width_ += WidthOf(part);
  }
}

Templates Quadratic::Prepare(const Rows& features, Side side) const {
  RequireColumns(features, columns_);
  Templates templates = {Rows(features.rows(), width_),
                         Eigen::VectorXf::Constant(features.rows(), offset_ / 2)};
  Eigen::Index read = 0;
  Eigen::Index written = 0;
  for (const Part& part : parts_) {
    Rows points = features.middleCols(read, part.columns);
    if (part.unit_features) points = UnitRows(std::move(points));
    if (part.pca) points = part.pca->Project(points);
    points = Product(points, part.transform, Transposed::kSecond);
    if (part.unit_points) points = UnitRows(std::move(points));
    templates.biases -=
        Product(points, part.distance, Transposed::kSecond).cwiseProduct(points).rowwise().sum();
    templates.vectors.middleCols(written, points.cols()) =
        side == Side::kProbe ? points : Product(points, part.crossed, Transposed::kSecond);
    read += part.columns;
    written += points.cols();
  }
  return templates;
}

// For s = x + t and v = x - t, a score is s'Gs / 4 - v'(G / 4 + M)v, and at unit length s's + v'v
// is 4. A metric whose points have any length is a distance, whose best is 0.
float HighestScore(const MetricModel& model) {
  double highest = model.fusion.offset;
  for (const auto& [part, weight] : std::views::zip(model.parts, model.fusion.weights)) {
    const auto& [transform, unit, similarity, distance] = part.metric;
    if (!unit) continue;
    highest += weight * std::max(Decompose(similarity, 1).values[0],
                                 Decompose(-similarity - (4 * distance), 1).values[0]);
  }
  return static_cast<float>(highest);
}

std::string ToBytes(const MetricModel& model) {
  Matrix table(model.parts.size(), static_cast<int>(kFields));
  std::string matrices;
  for (const auto& [i, part] : std::views::enumerate(model.parts)) {
    table.row(i) << static_cast<double>(part.columns), part.unit ? 1 : 0, part.pca ? 1 : 0,
        part.metric.unit ? 1 : 0, model.fusion.weights[i], model.fusion.offset;
    if (part.pca) AppendPca(matrices, *part.pca);
    for (const Matrix* matrix :
         {&part.metric.transform, &part.metric.similarity, &part.metric.distance}) {
      AppendMatrix(matrices, matrix->cast<float>());
    }
  }
  std::string bytes;
  AppendMatrix(bytes, table.cast<float>());
  return bytes + matrices;
}

MetricModel ParseMetricModel(std::string_view bytes) {
  const Matrix table = TakeMatrix(bytes, std::nullopt, kFields).cast<double>();
  MetricModel model = {.fusion = {table.col(kWeight), table(0, static_cast<int>(kOffset))}};
  for (const auto fields : table.rowwise()) {
    MetricModel::Part& part = model.parts.emplace_back(static_cast<Eigen::Index>(fields[kColumns]),
                                                       fields[kUnitFeatures] != 0);
    if (fields[kHasPca] != 0) part.pca = TakePca(bytes, part.columns);
    const auto square = [&]() -> Matrix {
      return TakeMatrix(bytes, WidthOf(part), WidthOf(part)).cast<double>();
    };
    part.metric = {square(), fields[kUnitPoints] != 0, square(), square()};
  }
  return model;
}

}  // namespace likeness
