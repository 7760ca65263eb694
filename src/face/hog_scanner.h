#pragma once

#include <dlib/image_processing/frontal_face_detector.h>
#include <opencv2/core/mat.hpp>

#include <vector>

#include "network/layers.h"

namespace likeness {

// Finds what dlib's detector finds, with its filters as one integer convolution. Safe on several
// threads.
class HogScanner {
 public:
  // Throws kInvalidModel for any but the frontal face detector's shape.
  explicit HogScanner(const dlib::frontal_face_detector& detector);

  // The best first, with none that overlaps a better one.
  [[nodiscard]] std::vector<dlib::rect_detection> Scan(const cv::Mat& grey,
                                                       double least_score) const;

 private:
  layers::Layer filters_;
  dlib::test_box_overlap overlap_;
};

}  // namespace likeness
