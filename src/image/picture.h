#pragma once

#include <opencv2/core/mat.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "image/codec.h"
#include "likeness/face.h"

namespace likeness {

[[nodiscard]] Point Centroid(const Landmarks& points);

// A turn, a uniform scaling and a shift, from the photo to a patch of it. In both, a pixel's centre
// has whole coordinates.
class Similarity {
 public:
  // Takes `from` to `to`, scaling by `scale` around it and levelling a line at `angle` radians.
  Similarity(Point from, Point to, double scale, double angle = 0);

  // The least-squares fit.
  Similarity(const Landmarks& from, const Landmarks& to);

  [[nodiscard]] double scale() const;
  [[nodiscard]] const cv::Matx23d& matrix() const { return matrix_; }
  [[nodiscard]] Point ToPatch(Point in_photo) const;
  [[nodiscard]] Point ToPhoto(Point in_patch) const;

 private:
  cv::Matx23d matrix_;
};

// Holds a share of the pixels that large photos may have in memory at once, in the whole process.
class PixelReservation {
 public:
  // Waits until the share is free.
  explicit PixelReservation(std::int64_t pixels);
  PixelReservation(const PixelReservation&) = delete;
  PixelReservation& operator=(const PixelReservation&) = delete;
  ~PixelReservation();

 private:
  std::int64_t share_;
};

// A photo, decoded no finer than has been asked for, from which patches are cut at any scale. Let a
// thread hold one at a time, since a large one may wait for others to go.
class Picture {
 public:
  explicit Picture(const Photo& photo);

  // Of RGB pixels, such as a video's frame. These wait for no others, and need no Resolve.
  explicit Picture(const cv::Mat& rgb);

  [[nodiscard]] cv::Size size() const { return size_; }
  // The finest pixels that have been decoded.
  [[nodiscard]] const cv::Mat& pixels() const { return levels_.at(0).pixels; }

  // Decodes enough for patches with `scale` pixels to each of the photo's, unless that is done.
  void Resolve(double scale);

  // RGB, and black outside the photo. Needs an earlier Resolve. Safe on several threads.
  [[nodiscard]] cv::Mat Cut(const Similarity& view, cv::Size size) const;
  // The same without smoothing, which would take away the grain that gives a print away.
  [[nodiscard]] cv::Mat Sample(const Similarity& view, cv::Size size) const;

 private:
  void BuildLevels(Raster finest);

  std::optional<EncodedImage> file_;
  cv::Size size_;
  PixelReservation reservation_;
  std::vector<Raster> levels_;  // Each is half the size of the one before.
};

}  // namespace likeness
