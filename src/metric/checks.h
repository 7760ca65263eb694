#pragma once

#include <algorithm>
#include <format>
#include <span>
#include <string>

#include "likeness/error.h"
#include "likeness/metric_learning.h"

namespace likeness {

inline void RequireOption(bool holds, const std::string& message) {
  if (!holds) throw Error(ErrorCode::kInvalidArgument, message);
}

inline void RequireData(bool holds, const std::string& message) {
  if (!holds) throw Error(ErrorCode::kInvalidData, message);
}

void RequireFinite(const auto& matrix) {
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    if (matrix.row(i).allFinite()) continue;
    throw Error(ErrorCode::kInvalidData,
                std::format("row {} holds a value that is not a number. Fill it in, or leave the "
                            "row out.",
                            i + 1));
  }
}

inline void RequireBothKinds(std::span<const LabelledPair> pairs) {
  const auto same = std::ranges::count(pairs, true, &LabelledPair::same);
  RequireData(
      same > 0 && same < std::ssize(pairs),
      std::format("there are {} true pairs and {} false ones to learn from. Give both kinds.", same,
                  std::ssize(pairs) - same));
}

}  // namespace likeness
