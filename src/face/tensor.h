#pragma once

#include <opencv2/core/mat.hpp>

#include <vector>

#include "likeness/models.h"

namespace likeness {

inline constexpr Preprocessing kRawBgr = {.bgr = true, .mean = {0, 0, 0}, .deviation = {1, 1, 1}};

// RGB pixels as a network's input: a plane for each channel, unless `channels_last`.
[[nodiscard]] std::vector<float> ToTensor(const cv::Mat& rgb, const Preprocessing& preprocessing,
                                          bool channels_last = false);

}  // namespace likeness
