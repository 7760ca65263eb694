#pragma once

#include <opencv2/core/mat.hpp>

#include <functional>
#include <vector>

#include "image/picture.h"
#include "models/pack.h"

namespace likeness {

[[nodiscard]] Landmarks PatternOf(const AlignmentSpec& alignment);

// Turns a face into features with a pack's network, or its descriptors. Safe on several threads.
class Embedder {
 public:
  explicit Embedder(const Pack& pack);

  // Where the landmarks belong in an aligned face.
  [[nodiscard]] const Landmarks& pattern() const { return pattern_; }

  [[nodiscard]] int side() const { return side_; }

  // The square of RGB pixels that the network expects.
  [[nodiscard]] cv::Mat Align(const Picture& picture, const Landmarks& landmarks) const;

  // Throws kInvalidModel if the network gives nothing that can be compared.
  [[nodiscard]] std::vector<float> Embed(const cv::Mat& aligned) const;

  // The mean of `embedding`, which is that of `aligned`, and that of its mirror image: steadier,
  // and in the same space.
  [[nodiscard]] std::vector<float> AddMirror(const cv::Mat& aligned,
                                             const std::vector<float>& embedding) const;

 private:
  int dimensions_;
  int side_;
  Landmarks pattern_;
  std::function<std::vector<float>(const cv::Mat& aligned)> features_;
  // Whether a mirror image has the same features.
  bool symmetric_;
};

}  // namespace likeness
