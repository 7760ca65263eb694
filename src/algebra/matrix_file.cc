#include "algebra/matrix_file.h"

#include <array>
#include <bit>
#include <cstdint>

#include "core/files.h"

namespace likeness {
namespace {

using Head = std::array<std::int64_t, 2>;

}  // namespace

void AppendMatrix(std::string& file, const Eigen::Ref<const Rows>& matrix) {
  file.append_range(
      std::bit_cast<std::array<char, sizeof(Head)>>(Head{matrix.rows(), matrix.cols()}));
  for (Eigen::Index i = 0; i < matrix.rows(); ++i)
    file += BytesOf({matrix.row(i).data(), static_cast<std::size_t>(matrix.cols())});
}

void AppendPca(std::string& file, const Pca& pca) {
  AppendMatrix(file, pca.mean);
  AppendMatrix(file, pca.components);
}

Rows TakeMatrix(std::string_view& file, std::optional<Eigen::Index> rows, Eigen::Index columns) {
  Head head = {};
  file.remove_prefix(file.copy(reinterpret_cast<char*>(head.data()), sizeof head));
  const auto values_left = static_cast<std::int64_t>(file.size() / sizeof(float));
  if (head != Head{rows.value_or(head[0]), columns} || head[0] < 1 || columns < 1 ||
      head[0] > values_left / columns) {
    throw Error(ErrorCode::kInvalidModel,
                "a pack's matrices do not fit its manifest. Train the pack again.");
  }
  Rows matrix(head[0], columns);
  file.remove_prefix(
      file.copy(reinterpret_cast<char*>(matrix.data()), matrix.size() * sizeof(float)));
  return matrix;
}

Pca TakePca(std::string_view& file, Eigen::Index columns) {
  return {TakeMatrix(file, 1, columns), TakeMatrix(file, std::nullopt, columns)};
}

}  // namespace likeness
