#pragma once

#include <opencv2/core/types.hpp>

#include <cmath>
#include <vector>

#include "image/picture.h"
#include "likeness/face.h"

namespace likeness {

[[nodiscard]] inline cv::Rect2f ToRect(const Box& box) {
  return {box.x, box.y, box.width, box.height};
}

[[nodiscard]] inline Point Centre(const Box& box) {
  return {box.x + (box.width / 2), box.y + (box.height / 2)};
}

// The side of a square of equal area.
[[nodiscard]] inline float Extent(const Box& box) { return std::sqrt(box.width * box.height); }

[[nodiscard]] inline float Distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

// Intersection over union.
[[nodiscard]] inline float Overlap(const Box& a, const Box& b) {
  return 1 - static_cast<float>(cv::jaccardDistance(ToRect(a), ToRect(b)));
}

// Of the line between two points, in radians.
[[nodiscard]] inline double Slope(Point left, Point right) {
  return std::atan2(right.y - left.y, right.x - left.x);
}

// Puts `box` in the middle of a square patch, with an extent of `extent` pixels.
[[nodiscard]] Similarity Centred(const Box& box, int patch_side, double extent, double angle = 0);

// A face that was found in a patch, in the photo's coordinates.
[[nodiscard]] Face ToPhoto(const Face& in_patch, const Similarity& view);

[[nodiscard]] bool OnTopOfEachOther(const Box& a, const Box& b);

// The most confident of each set of faces that lie on top of each other.
[[nodiscard]] std::vector<Face> Distinct(std::vector<Face> faces);

}  // namespace likeness
