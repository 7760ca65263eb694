#include "face/hog_scanner.h"

#include <dlib/opencv/cv_image.h>
#include <dlib/opencv/to_open_cv.h>

#include <algorithm>
#include <functional>

#include "face/gradients.h"
#include "likeness/error.h"

namespace likeness {
namespace {

constexpr int kFilters = 5;
constexpr int kFilterSide = 10;  // In cells.
constexpr int kFeatures = 31;
constexpr int kLeastSide = 64;

// Five channels would leave most of each vector idle. So each filter is there at nine places, three
// by three, and the window moves by three.
constexpr int kShifts = 3;
constexpr int kWindowSide = kFilterSide + kShifts - 1;
constexpr int kChannels = kShifts * kShifts * kFilters;

dlib::point ShiftOf(int channel) {
  return {channel / kFilters % kShifts, channel / kFilters / kShifts};
}

// A window may hang half over the edge.
void DescribeLevel(const cv::Mat& grey, layers::Tensor& features) {
  const auto padded = [](int pixels) {
    return ((CellsIn(pixels) + kShifts - 1) / kShifts * kShifts) + kFilterSide - 1;
  };
  features.Resize(padded(grey.rows), padded(grey.cols), kCellDepth);
  std::fill_n(features.values, features.size(), 0.0F);
  DescribeGradients(grey, features, (kFilterSide - 1) / 2);
}

}  // namespace

HogScanner::HogScanner(const dlib::frontal_face_detector& detector)
    : overlap_(detector.get_overlap_tester()) {
  constexpr int kTaps = kFeatures * kFilterSide * kFilterSide;
  if (detector.num_detectors() != kFilters || detector.get_w().size() != kTaps + 1)
    throw Error(ErrorCode::kInvalidModel,
                "the pack's HOG detector is not dlib's frontal one. Install the pack again.");
  std::vector<float> weights(std::size_t{kChannels} * kFeatures * kWindowSide * kWindowSide);
  layers::Ending ending(kChannels);
  for (int channel = 0; channel < kChannels; ++channel) {
    const auto& filter = detector.get_w(channel % kFilters);
    for (int tap = 0; tap < kTaps; ++tap) {
      const int plane = (channel * kFeatures) + (tap / (kFilterSide * kFilterSide));
      const dlib::point at =
          dlib::point(tap % kFilterSide, tap / kFilterSide % kFilterSide) + ShiftOf(channel);
      weights[(((std::int64_t{plane} * kWindowSide) + at.y()) * kWindowSide) + at.x()] =
          static_cast<float>(filter(tap));
    }
    ending.bias[channel] = static_cast<float>(-filter(kTaps));
  }
  filters_ = layers::Convolution(weights, {kWindowSide, kWindowSide, kShifts}, kCellDepth, ending);
}

std::vector<dlib::rect_detection> HogScanner::Scan(const cv::Mat& grey, double least_score) const {
  const dlib::pyramid_down<6> pyramid;
  std::vector<dlib::rect_detection> found;
  layers::Tensor features;
  layers::Tensor scores;
  layers::Scratch scratch;
  dlib::array2d<unsigned char> image;
  dlib::assign_image(image, dlib::cv_image<unsigned char>(grey));
  dlib::rectangle extent = dlib::get_rect(image);
  for (unsigned level = 0; level == 0 || std::min(extent.width(), extent.height()) >= kLeastSide;
       ++level) {
    if (level > 0) pyramid(image);
    extent = pyramid.rect_down(extent);
    const cv::Mat pixels = dlib::toMat(image);
    const dlib::rectangle places(CellsIn(pixels.cols), CellsIn(pixels.rows));
    if (places.is_empty()) break;
    DescribeLevel(pixels, features);
    filters_({features, nullptr, scores, scratch});
    for (int pixel = 0; pixel < scores.height * scores.width; ++pixel) {
      for (int channel = 0; channel < kChannels; ++channel) {
        const float score = scores.At(0, pixel)[channel];
        if (score < least_score) continue;
        const dlib::point place =
            (dlib::point(pixel % scores.width, pixel / scores.width) * kShifts) + ShiftOf(channel);
        const dlib::rectangle face =
            dlib::translate_rect(dlib::rectangle(kFilterSide, kFilterSide), place);
        if (places.contains(place))
          found.push_back(
              {score, 0,
               pyramid.rect_up(dlib::fhog_to_image(face, kCellSide, kFilterSide, kFilterSide),
                               level)});
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(), &dlib::rect_detection::detection_confidence);
  std::vector<dlib::rect_detection> kept;
  for (const dlib::rect_detection& one : found) {
    if (std::ranges::none_of(kept,
                             [&](const auto& better) { return overlap_(better.rect, one.rect); }))
      kept.push_back(one);
  }
  return kept;
}

}  // namespace likeness
