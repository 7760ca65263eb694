#pragma once

#include <opencv2/core/mat.hpp>

#include <filesystem>
#include <memory>
#include <string>

#include "likeness/photo.h"

namespace likeness {

// Upright 8-bit RGB pixels of a photo, perhaps reduced.
struct Raster {
  cv::Mat pixels;
  // How many pixels of the full-size photo each of these spans, each way.
  int shrink = 1;
  // Where their top-left corner lies in the full-size photo.
  cv::Point origin;
};

// An image file whose header has been read and checked.
class EncodedImage {
 public:
  // Throws kUnreadableImage, or kImageTooLarge past the photo's limit.
  explicit EncodedImage(const Photo& photo);

  // Of the upright photo.
  [[nodiscard]] cv::Size size() const { return size_; }
  // Whether it is a GIF of several frames, of which Decode gives the first.
  [[nodiscard]] bool animated() const { return animated_; }

  // Reduces by up to `shrink`, a power of two, where the format makes that cheaper. Throws
  // kUnreadableImage if the file is cut off or damaged.
  [[nodiscard]] Raster Decode(int shrink = 1) const;

 private:
  std::string name_;
  std::shared_ptr<const std::string> bytes_;
  std::string loader_;  // libvips's name for the format; empty for BMP.
  int orientation_ = 1;
  bool animated_ = false;
  bool decoded_ = false;  // The bytes are pixels.
  cv::Size size_;
};

// Whether the file has the signature of an image format that can be read.
[[nodiscard]] bool HasImageContent(const std::filesystem::path& file);

// With no metadata.
[[nodiscard]] std::string EncodeJpeg(const cv::Mat& rgb);

}  // namespace likeness
