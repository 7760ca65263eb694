#pragma once

#include <opencv2/core/mat.hpp>

#include <filesystem>

#include "likeness/engine.h"

namespace likeness::test {

// RGB.
[[nodiscard]] cv::Mat Pixels(const Photo& photo);
[[nodiscard]] cv::Mat Scaled(const cv::Mat& pixels, double factor);
[[nodiscard]] Photo AsPhoto(const cv::Mat& pixels);

// The head and shoulders of each portrait, 256 pixels square, with faces of about one size.
[[nodiscard]] cv::Mat AstronautHead();
[[nodiscard]] cv::Mat HopperHead();
// The two side by side, the astronaut on the left.
[[nodiscard]] cv::Mat Couple();
// The astronaut mirrored, tilted and dimmed.
[[nodiscard]] cv::Mat AlteredAstronaut();

// A JPEG that stores `upright` turned, with the EXIF orientation that turns it back.
[[nodiscard]] std::string StoredTurned(const cv::Mat& upright, int orientation);

[[nodiscard]] Engine MakeEngine(const std::string& pack, const std::filesystem::path& gallery = {});

}  // namespace likeness::test
