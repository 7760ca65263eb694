#include "face/descriptors.h"

#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <format>
#include <functional>
#include <numbers>
#include <ranges>
#include <span>

#include "face/gabor.h"
#include "likeness/error.h"

namespace likeness {
namespace {

// The crop, and every size below, were chosen on LFW's development pairs.
constexpr int kSide = 112;
constexpr int kLeft = 6;
constexpr int kTop = 10;
constexpr int kCell = 14;
constexpr int kCells = (kSide / kCell) * (kSide / kCell / 2);
constexpr int kUniformCodes = 59;
constexpr std::array kLbpRadii = {1, 2, 4, 7};
// Its histograms are centred on every third block of 4 x 4 pixels, from the second.
constexpr int kBlock = 4;
constexpr int kBlocks = kSide / kBlock;
constexpr int kLbpCells = 9 * 5;
constexpr std::array kHsvBins = {16, 8, 16};
// Of the grid that SIFT and Gabor filters are sampled on.
constexpr int kStep = 8;
constexpr int kGridPoints = (kSide / kStep) * (kSide / kStep / 2);
constexpr std::string_view kRoot = "sqrt-";

using Values = std::vector<float>;

// Of each cell in the left half, whose codes are below `bins`.
void AddHistograms(const cv::Mat& codes, int bins, Values& values) {
  for (int y = 0; y < kSide; y += kCell) {
    for (int x = 0; x < kSide / 2; x += kCell) {
      cv::Mat_<float> counts;
      cv::calcHist(std::vector{codes({x, y, kCell, kCell})}, {0}, cv::noArray(), counts, {bins},
                   {0, static_cast<float>(bins)});
      for (const float count : counts) values.push_back(count / (kCell * kCell));
    }
  }
}

// The same for cells that overlap and fade at their edges, so that a small shift changes little.
void AddSoftHistograms(const cv::Mat_<uchar>& codes, int bins, Values& values) {
  cv::Mat counts = cv::Mat::zeros(kBlocks, kBlocks, CV_32FC(bins));
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x)
      counts.ptr<float>(y / kBlock, x / kBlock)[codes(y, x)] += 1.0F / (kBlock * kBlock);
  }
  cv::GaussianBlur(counts, counts, {}, 1.25);
  for (int y = 1; y < kBlocks; y += 3) {
    for (int x = 1; x < kBlocks / 2; x += 3)
      values.append_range(std::span(counts.ptr<float>(y, x), bins));
  }
}

// `image` as seen from eight places on a circle around each pixel, at whole pixels.
std::array<cv::Mat, 8> Ring(const cv::Mat& image, int radius) {
  cv::Mat padded;
  cv::copyMakeBorder(image, padded, radius, radius, radius, radius, cv::BORDER_REFLECT_101);
  std::array<cv::Mat, 8> ring;
  for (const auto [i, view] : std::views::enumerate(ring)) {
    const double angle = static_cast<double>(i) * std::numbers::pi / 4;
    const cv::Point step(cvRound(radius * std::cos(angle)), cvRound(radius * std::sin(angle)));
    view = padded(cv::Rect(cv::Point(radius, radius) + step, image.size()));
  }
  return ring;
}

// For each pixel, a byte whose bit i is set where the mask `holds(i)` is.
cv::Mat Codes(const auto& holds) {
  cv::Mat codes = cv::Mat::zeros(kSide, kSide, CV_8U);
  for (unsigned i = 0; i < 8; ++i) codes += cv::Mat(holds(i)) & (1U << i);
  return codes;
}

cv::Mat Grey(const cv::Mat& rgb, int type) {
  cv::Mat grey;
  cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
  grey.convertTo(grey, type);
  return grey;
}

Values Hsv(const cv::Mat& rgb) {
  cv::Mat hsv;
  cv::cvtColor(rgb, hsv, cv::COLOR_RGB2HSV_FULL);
  std::array<cv::Mat, 3> channels;
  cv::split(hsv, channels.data());
  Values values;
  for (const auto [channel, bins] : std::views::zip(channels, kHsvBins)) {
    const int levels = 256 / bins;
    AddHistograms((channel & (256 - levels)) / levels, bins, values);
  }
  return values;
}

// Ojala, Pietikainen and Maenpaa. Codes with more than two changes around the circle share a bin.
Values Lbp(const cv::Mat& rgb) {
  static constexpr auto kBins = [] {
    std::array<uchar, 256> bins{};
    for (uchar next = 0; const unsigned code : std::views::iota(0U, 256U)) {
      const unsigned changes = code ^ std::rotr(static_cast<uchar>(code), 1);
      bins.at(code) = std::popcount(changes) <= 2 ? next++ : kUniformCodes - 1;
    }
    return bins;
  }();
  const cv::Mat grey = Grey(rgb, CV_32F);
  Values values;
  for (const int radius : kLbpRadii) {
    cv::Mat smooth;
    cv::GaussianBlur(grey, smooth, {}, 0.2 * radius);
    const auto ring = Ring(smooth, radius);
    // The allowance keeps a flat patch's code from depending on how this CPU rounds.
    const cv::Mat centre = smooth - 1e-3;
    cv::Mat bins;
    cv::LUT(Codes([&](unsigned i) { return ring.at(i) >= centre; }), kBins, bins);
    AddSoftHistograms(bins, kUniformCodes, values);
  }
  return values;
}

// Wolf, Hassner and Taigman: which of two patches on a circle is more like the one in its middle.
Values ThreePatchLbp(const cv::Mat& rgb) {
  const cv::Mat grey = Grey(rgb, CV_32F);
  std::array<cv::Mat, 8> distances = Ring(grey, 3);
  for (cv::Mat& patch : distances) {
    const cv::Mat difference = patch - grey;
    patch.release();
    cv::boxFilter(difference.mul(difference), patch, -1, {3, 3}, {-1, -1}, false);
  }
  Values values;
  AddHistograms(Codes([&](unsigned i) { return distances.at(i) > distances.at((i + 2) % 8); }), 256,
                values);
  return values;
}

// Upright, on a grid.
Values DenseSift(const cv::Mat& rgb) {
  constexpr float kSize = 5;  // Each covers 30 pixels each way.
  constexpr float kMiddle = (kStep - 1) / 2.0F;
  std::vector<cv::KeyPoint> grid;
  for (int y = 0; y < kSide; y += kStep) {
    for (int x = 0; x < kSide / 2; x += kStep)
      grid.emplace_back(static_cast<float>(x) + kMiddle, static_cast<float>(y) + kMiddle, kSize,
                        0.0F);
  }
  cv::Mat descriptors;
  cv::SIFT::create()->compute(Grey(rgb, CV_8U), grid, descriptors);
  return cv::Mat(descriptors.reshape(1, 1) / 512);
}

// Of the logarithm, and as shares of the answers nearby, so that shadows change little.
Values Gabor(const cv::Mat& rgb) {
  cv::Mat logarithm;
  cv::log(Grey(rgb, CV_32F) + 20, logarithm);
  const std::vector<cv::Mat> maps = GaborMagnitudes(logarithm);
  cv::Mat nearby = cv::Mat::zeros(maps[0].size(), CV_32F);
  for (const cv::Mat& map : maps) nearby += map / kGaborFilters;
  cv::GaussianBlur(nearby, nearby, {}, 2);
  nearby += 0.003;
  Values values;
  for (const cv::Mat& map : maps) {
    cv::Mat_<float> shares;
    cv::resize(map / nearby, shares, {kSide / kStep, kSide / kStep}, 0, 0, cv::INTER_AREA);
    for (int y = 0; y < shares.rows; ++y)
      values.append_range(std::span(shares[y], shares.cols / 2));
  }
  return values;
}

struct Kind {
  std::string_view name;
  int size;
  Values (*of_left_half)(const cv::Mat& rgb);
};

constexpr auto kKinds = std::to_array<Kind>({
    {"hsv", kCells * std::ranges::fold_left(kHsvBins, 0, std::plus()), Hsv},
    {"lbp", kLbpCells * kUniformCodes * static_cast<int>(kLbpRadii.size()), Lbp},
    {"tplbp", kCells * 256, ThreePatchLbp},
    {"sift", kGridPoints * 128, DenseSift},
    {"gabor", kGridPoints * kGaborFilters, Gabor},
});

const Kind& KindOf(std::string_view name) {
  const auto* kind = std::ranges::find(
      kKinds, name.starts_with(kRoot) ? name.substr(kRoot.size()) : name, &Kind::name);
  if (kind != kKinds.end()) return *kind;
  throw Error(ErrorCode::kInvalidArgument,
              std::format("'{}' is not a descriptor. Give one of {:n:s}; each may begin with {}.",
                          name, kKinds | std::views::transform(&Kind::name), kRoot));
}

}  // namespace

std::vector<std::string> DescriptorNames() {
  std::vector<std::string> names;
  for (const Kind& kind : kKinds)
    names.insert(names.end(), {std::string(kind.name), std::format("{}{}", kRoot, kind.name)});
  return names;
}

Eigen::Index DescriptorSize(const std::string& name) { return KindOf(name).size; }

// A face's two halves differ mostly by light and pose, so their mean is the steadier, at half the
// length.
Eigen::RowVectorXf DescribeFace(const std::string& name, const cv::Mat& aligned) {
  const Kind& kind = KindOf(name);
  cv::Mat face = aligned({kLeft, kTop, kSide, kSide}).clone();
  Eigen::RowVectorXf mean = Eigen::RowVectorXf::Zero(kind.size);
  for (int half = 0; half < 2; ++half) {
    mean += Eigen::RowVectorXf::Map(kind.of_left_half(face).data(), kind.size) / 2;
    cv::flip(face, face, 1);
  }
  return name.starts_with(kRoot) ? mean.cwiseSqrt() : mean;
}

}  // namespace likeness
