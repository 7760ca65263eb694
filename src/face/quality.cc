#include "face/quality.h"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <format>

#include "face/detector.h"
#include "face/geometry.h"

namespace likeness {
namespace {

// Light and blur are judged on the middle of the face, in grey, at one scale. Each limit lies about
// where two strangers with that flaw begin to score above the threshold.
constexpr int kPatchSide = 40;
constexpr double kPatchExtent = 64;
constexpr double kSideOnTurn = 0.27;

cv::Mat Smooth(const cv::Mat& grey, double sigma) {
  cv::Mat smooth;
  grey.convertTo(smooth, CV_32F);
  cv::GaussianBlur(smooth, smooth, {}, sigma);
  return smooth;
}

double Deviation(const cv::Mat& values) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(values, mean, deviation);
  return deviation[0];
}

bool IsBadlyLit(const cv::Mat& grey) {
  const double white = cv::countNonZero(grey > 245) / static_cast<double>(grey.total());
  const double contrast = Deviation(Smooth(grey, 1.4) - Smooth(grey, 4));
  return cv::mean(grey)[0] < 25 || white > 0.6 || contrast < 2.5;
}

// Fine detail against coarse, which does not depend on contrast. A shake blurs in one direction
// only.
bool IsBlurred(const cv::Mat& grey) {
  const cv::Mat smooth = Smooth(grey, 0.7);
  const cv::Rect middle(4, 4, kPatchSide - 8, kPatchSide - 8);
  const auto curvature = [&](cv::Point step) {
    return Deviation(smooth(middle - step) + smooth(middle + step) - 2 * smooth(middle));
  };
  const auto detail = [&](cv::Point step) { return curvature(step) / curvature(step * 3); };
  return std::min(detail({1, 0}), detail({0, 1})) < 0.15 ||
         std::min(detail({1, 1}), detail({1, -1})) < 0.175;
}

// No turn or scaling brings a profile's landmarks onto a frontal face's.
double Turn(const Landmarks& landmarks, const Landmarks& pattern) {
  const Similarity fit(landmarks, pattern);
  const Point centre = Centroid(pattern);
  double misfit = 0;
  double size = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    misfit += std::pow(Distance(fit.ToPatch(landmarks.at(i)), pattern.at(i)), 2);
    size += std::pow(Distance(centre, pattern.at(i)), 2);
  }
  return std::sqrt(misfit / size);
}

}  // namespace

Flaw FindFlaw(const Picture& picture, const Face& face, const Landmarks& pattern) {
  const cv::Rect2f photo({}, cv::Size2f(picture.size()));
  const auto inside = [&](Point point) { return photo.contains(cv::Point2f(point.x, point.y)); };
  if (!std::ranges::all_of(face.landmarks, inside)) return Flaw::kCutOff;
  if (std::round(face.box.width) < kSmallestSample) return Flaw::kTiny;
  cv::Mat grey;
  cv::cvtColor(picture.Cut(Centred(face.box, kPatchSide, kPatchExtent), {kPatchSide, kPatchSide}),
               grey, cv::COLOR_RGB2GRAY);
  if (IsBadlyLit(grey)) return Flaw::kBadlyLit;
  if (Turn(face.landmarks, pattern) > kSideOnTurn) return Flaw::kSideOn;
  if (IsBlurred(grey)) return Flaw::kBlurred;
  return face.confidence < kClearFace ? Flaw::kUnclear : Flaw::kNone;
}

float Quality(const Face& face, const Landmarks& pattern) {
  constexpr float kAmpleWidth = 100;
  const double turn = std::min(Turn(face.landmarks, pattern) / (2 * kSideOnTurn), 1.0);
  return face.confidence * std::min(face.box.width / kAmpleWidth, 1.0F) *
         static_cast<float>(1 - (turn * turn));
}

std::string_view ToString(Flaw flaw) {
  constexpr std::array kWords = {"",        "too_small", "cut_off", "badly_lit",
                                 "side_on", "blurred",   "unclear", "too_close"};
  return kWords.at(static_cast<std::size_t>(flaw));
}

std::string Explain(Flaw flaw, const Face& face, const std::string& photo) {
  const std::string subject = std::format("the face in '{}' is ", photo);
  switch (flaw) {
    case Flaw::kTiny:
      return subject + std::format(
                           "too small: {:.0f} pixels wide, and {:.0f} are needed. Move "
                           "closer, or use the full-size photo.",
                           face.box.width, kSmallestSample);
    case Flaw::kCutOff:
      return subject + "cut off by the edge. Use a photo of the whole face.";
    case Flaw::kBadlyLit:
      return subject + "too dark or washed out. Take it again in even light.";
    case Flaw::kSideOn:
      return subject + "side-on. Use a photo in which the person faces the camera.";
    case Flaw::kBlurred:
      return subject + "blurred. Use a sharp photo, and hold the camera still.";
    case Flaw::kUnclear:
      return subject +
             "unclear. Use a clean photo of a whole, uncovered face that faces the camera.";
    case Flaw::kTooClose:
      return subject + "too close for liveness, which needs room around it. Step back.";
    case Flaw::kNone:
      break;
  }
  return subject + "good.";
}

}  // namespace likeness
