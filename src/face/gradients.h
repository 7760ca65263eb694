#pragma once

#include <opencv2/core/mat.hpp>

#include "network/kernels.h"

namespace likeness {

inline constexpr int kCellSide = 8;
// A cell has 31 features, and one place that stays empty.
inline constexpr int kCellDepth = 32;

// How many cells of features a side of so many pixels gives.
[[nodiscard]] inline int CellsIn(int pixels) {
  return std::max(((pixels + (kCellSide / 2)) / kCellSide) - 2, 0);
}

// The histograms of gradients of Felzenszwalb, Girshick, McAllester and Ramanan (2010), in the
// order that dlib's filters expect. They go into `features` from row and column `offset`.
void DescribeGradients(const cv::Mat& grey, kernels::Planes<float> features, int offset);

}  // namespace likeness
