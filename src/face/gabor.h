#pragma once

#include <opencv2/core/mat.hpp>

#include <vector>

namespace likeness {

inline constexpr int kGaborFilters = 40;

// How strongly a square of 112 float pixels answers each filter, of five wavelengths and eight
// directions: a map of 28 x 28 for each.
[[nodiscard]] std::vector<cv::Mat> GaborMagnitudes(const cv::Mat& image);

}  // namespace likeness
