#pragma once

#include <opencv2/core/mat.hpp>

#include <string>
#include <vector>

#include "likeness/metric_learning.h"

// Hand-crafted features; docs/metric-learning.md lists them. Packs and galleries hold what they
// give, so a name must keep its meaning.
namespace likeness {

// Of the aligned face that they take.
inline constexpr int kDescribedSide = 124;

[[nodiscard]] std::vector<std::string> DescriptorNames();

// Both throw kInvalidArgument for a name that is none of those.
[[nodiscard]] Eigen::Index DescriptorSize(const std::string& name);
// The same for a face and its mirror image.
[[nodiscard]] Eigen::RowVectorXf DescribeFace(const std::string& name, const cv::Mat& aligned);

}  // namespace likeness
