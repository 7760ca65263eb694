#include "train/augment.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <vector>

#include "image/picture.h"

namespace likeness {
namespace {

// The most of each change, either way.
constexpr double kTurn = 0.12;  // Radians.
constexpr double kZoom = 0.07;
constexpr double kShift = 0.03;  // Of the side.
constexpr double kContrast = 0.3;
constexpr double kTint = 0.06;
constexpr double kBrightness = 32;

// One face in so many is blurred, and one in so many compressed.
constexpr std::size_t kNowAndThen = 8;

cv::Mat Moved(const cv::Mat& rgb, int side, Grain grain, Random& random) {
  const auto centre = static_cast<float>(rgb.cols - 1) / 2;
  const auto shifted = [&] {
    return static_cast<float>(((side - 1) / 2.0) + Within(kShift * side, random));
  };
  const Similarity view{
      {centre, centre}, {shifted(), shifted()}, 1 + Within(kZoom, random), Within(kTurn, random)};
  cv::Mat moved;
  cv::warpAffine(rgb, moved, view.matrix(), {side, side},
                 grain == Grain::kKept ? cv::INTER_NEAREST : cv::INTER_LINEAR,
                 cv::BORDER_REFLECT_101);
  if (Below(2, random) == 0) cv::flip(moved, moved, 1);
  return moved;
}

void Relight(cv::Mat& rgb, Random& random) {
  const double contrast = 1 + Within(kContrast, random);
  const double middle = 127.5 + Within(kBrightness, random);
  cv::Matx34f lighting;
  for (int channel = 0; channel < 3; ++channel) {
    const double gain = contrast * (1 + Within(kTint, random));
    lighting(channel, channel) = static_cast<float>(gain);
    lighting(channel, 3) = static_cast<float>(middle - (127.5 * gain));
  }
  cv::transform(rgb, rgb, lighting);
}

}  // namespace

cv::Mat Middle(const cv::Mat& rgb, int side) {
  const int margin = (rgb.cols - side) / 2;
  return rgb({margin, margin, side, side});
}

cv::Mat Augmented(const cv::Mat& rgb, int side, Grain grain, Random& random) {
  cv::Mat face = Moved(rgb, side, grain, random);
  Relight(face, random);
  if (Below(kNowAndThen, random) == 0)
    cv::GaussianBlur(face, face, {5, 5}, 1 + Within(0.5, random));
  if (Below(kNowAndThen, random) == 0) {
    std::vector<uchar> jpeg;
    cv::imencode(".jpg", face, jpeg,
                 {cv::IMWRITE_JPEG_QUALITY, static_cast<int>(60 + Within(30, random))});
    face = cv::imdecode(jpeg, cv::IMREAD_COLOR);
  }
  return face;
}

}  // namespace likeness
