#pragma once

#include <opencv2/core/mat.hpp>

#include <cstdint>

#include "train/random.h"

namespace likeness {

// The square of `side` pixels in the middle of a larger one.
[[nodiscard]] cv::Mat Middle(const cv::Mat& rgb, int side);

// Smoothing between pixels would take away the grain that gives a print away.
enum class Grain : std::uint8_t { kSmoothed, kKept };

// That square as another photo might show it: cropped, shifted, turned and mirrored; lit otherwise;
// and now and then blurred or compressed.
[[nodiscard]] cv::Mat Augmented(const cv::Mat& rgb, int side, Grain grain, Random& random);

}  // namespace likeness
