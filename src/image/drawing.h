#pragma once

#include <opencv2/core/mat.hpp>

#include <span>

#include "likeness/annotate.h"

namespace likeness {

// Draws boxes and labels on RGB pixels.
void Draw(std::span<const Annotation> annotations, cv::Mat& canvas);

}  // namespace likeness
