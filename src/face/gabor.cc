#include "face/gabor.h"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <array>
#include <cmath>
#include <numbers>
#include <ranges>

namespace likeness {
namespace {

constexpr int kPadding = 8;
constexpr int kPadded = 128;
// A filter passes only frequencies near its own, and shifting them changes no magnitude. So the
// inverse transform is of a window around them, which gives every second pixel.
constexpr int kWindow = 64;
constexpr std::array kWavelengths = {4.0, 5.7, 8.0, 11.3, 16.0};
constexpr int kDirections = kGaborFilters / kWavelengths.size();

struct Filter {
  // In a spectrum that is repeated once each way.
  cv::Rect window;
  cv::Mat gains;
};

// An octave wide, and blind to a constant.
Filter MakeFilter(double wavelength, double angle) {
  const cv::Point2d peak = cv::Point2d(std::cos(angle), std::sin(angle)) / wavelength;
  const cv::Point corner = cv::Point(peak * kPadded) - cv::Point(kWindow / 2, kWindow / 2);
  const auto bell = [&](cv::Point2d from_peak) {
    return std::exp(-2 * std::pow(std::numbers::pi * 0.56 * wavelength, 2) *
                    from_peak.dot(from_peak));
  };
  cv::Mat_<cv::Vec2f> gains(kWindow, kWindow);
  for (auto gain = gains.begin(); gain != gains.end(); ++gain) {
    const cv::Point2d frequency = cv::Point2d(corner + gain.pos()) / kPadded;
    const double passed = bell(frequency - peak) - (bell(peak) * bell(frequency));
    *gain = cv::Vec2f::all(static_cast<float>(passed / (kPadded * kPadded)));
  }
  return {{(corner.x + kPadded) % kPadded, (corner.y + kPadded) % kPadded, kWindow, kWindow},
          gains};
}

std::vector<Filter> MakeFilters() {
  std::vector<Filter> filters;
  for (const auto [wavelength, direction] :
       std::views::cartesian_product(kWavelengths, std::views::iota(0, kDirections))) {
    filters.push_back(MakeFilter(wavelength, direction * std::numbers::pi / kDirections));
  }
  return filters;
}

}  // namespace

std::vector<cv::Mat> GaborMagnitudes(const cv::Mat& image) {
  static const std::vector<Filter> kFilters = MakeFilters();
  cv::Mat spectrum;
  cv::copyMakeBorder(image, spectrum, kPadding, kPadding, kPadding, kPadding,
                     cv::BORDER_REFLECT_101);
  cv::dft(spectrum, spectrum, cv::DFT_COMPLEX_OUTPUT);
  spectrum = cv::repeat(spectrum, 2, 2);

  std::vector<cv::Mat> maps;
  cv::Mat answer;
  std::array<cv::Mat, 2> parts;
  for (const auto& [window, gains] : kFilters) {
    cv::idft(spectrum(window).mul(gains), answer);
    cv::split(answer({cv::Point(kPadding, kPadding) / 2, image.size() / 2}), parts.data());
    cv::magnitude(parts[0], parts[1], parts[0]);
    cv::resize(parts[0], maps.emplace_back(), image.size() / 4, 0, 0, cv::INTER_AREA);
  }
  return maps;
}

}  // namespace likeness
