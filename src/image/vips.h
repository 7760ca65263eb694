#pragma once

#define VIPS_DISABLE_COMPAT  // Its old macros, such as Rect, collide with OpenCV's names.

#include <opencv2/core/mat.hpp>
#include <vips/vips8>

namespace likeness {

// Starts libvips, with only the loaders of photo formats, and keeps it and OpenCV from starting
// threads of their own. Call it before any other use of either.
void StartImageLibraries();

// Computes `image`, which has three 8-bit bands.
[[nodiscard]] cv::Mat ToMat(const vips::VImage& image);

// A view of continuous RGB pixels, which must outlive it.
[[nodiscard]] vips::VImage ToVips(const cv::Mat& rgb);

}  // namespace likeness
