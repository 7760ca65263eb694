#include "image/picture.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <condition_variable>
#include <mutex>

namespace likeness {
namespace {

using Complex = std::complex<double>;

Complex ToComplex(Point point) { return {point.x, point.y}; }

// z -> factor * (z - from) + to
cv::Matx23d ToMatrix(Complex factor, Complex from, Complex to) {
  const Complex shift = to - (factor * from);
  return {factor.real(), -factor.imag(), shift.real(), factor.imag(), factor.real(), shift.imag()};
}

// Photos up to kLargePhoto are limited by the number of threads alone.
constexpr std::int64_t kLargePhoto = 16'000'000;
constexpr std::int64_t kPixelBudget = 110'000'000;

struct Budget {
  std::mutex mutex;
  std::condition_variable released;
  std::int64_t free = kPixelBudget;
};

Budget& TheBudget() {
  static Budget budget;
  return budget;
}

// Below this a second, finer decoding would cost more than the first one saves.
constexpr int kAlwaysDecodedWhole = 700'000;
constexpr int kSmallestLevel = 32;

Raster Halve(const Raster& raster) {
  const cv::Size half = raster.pixels.size() / 2;
  Raster halved{.pixels = {}, .shrink = raster.shrink * 2, .origin = raster.origin};
  cv::resize(raster.pixels(cv::Rect({}, half * 2)), halved.pixels, half, 0, 0, cv::INTER_AREA);
  return halved;
}

cv::Mat Warp(const Raster& level, const Similarity& view, cv::Size size) {
  // Only the part under the patch goes to the warp, which takes no side over 32,767 pixels.
  const double step = level.shrink;
  const cv::Point2d first_centre = cv::Point2d(level.origin) + cv::Point2d(step - 1, step - 1) / 2;
  std::vector<cv::Point> corners;
  for (const int x : {0, size.width}) {
    for (const int y : {0, size.height}) {
      const Point corner = view.ToPhoto({static_cast<float>(x), static_cast<float>(y)});
      corners.emplace_back((cv::Point2d(corner.x, corner.y) - first_centre) / step);
    }
  }
  const cv::Rect part = (cv::boundingRect(corners) - cv::Point(2, 2) + cv::Size(4, 4)) &
                        cv::Rect({}, level.pixels.size());
  if (part.empty()) return cv::Mat::zeros(size, CV_8UC3);

  const cv::Point2d start = first_centre + cv::Point2d(part.tl()) * step;
  const cv::Matx33d part_to_photo(step, 0, start.x, 0, step, start.y, 0, 0, 1);
  const cv::Matx23d warp = view.matrix() * part_to_photo;
  const cv::Point shift(cvRound(warp(0, 2)), cvRound(warp(1, 2)));
  cv::Mat patch;
  // A tile of a scan is mostly a piece of one level, and a copy costs far less.
  if (cv::norm(warp - cv::Matx23d(1, 0, shift.x, 0, 1, shift.y)) < 1e-6) {
    patch = cv::Mat::zeros(size, CV_8UC3);
    const cv::Rect shown = cv::Rect(shift, part.size()) & cv::Rect({}, size);
    if (!shown.empty()) level.pixels(part)(shown - shift).copyTo(patch(shown));
  } else {
    cv::warpAffine(level.pixels(part), patch, warp, size);
  }
  return patch;
}

}  // namespace

Point Centroid(const Landmarks& points) {
  const auto count = static_cast<float>(points.size());
  Point mean;
  for (const auto [x, y] : points) mean = {mean.x + (x / count), mean.y + (y / count)};
  return mean;
}

Similarity::Similarity(Point from, Point to, double scale, double angle)
    : matrix_(ToMatrix(std::polar(scale, -angle), ToComplex(from), ToComplex(to))) {}

Similarity::Similarity(const Landmarks& from, const Landmarks& to) {
  const Complex from_centre = ToComplex(Centroid(from));
  const Complex to_centre = ToComplex(Centroid(to));
  Complex covariance;
  double variance = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const Complex offset = ToComplex(from[i]) - from_centre;
    covariance += std::conj(offset) * (ToComplex(to[i]) - to_centre);
    variance += std::norm(offset);
  }
  matrix_ = ToMatrix(covariance / variance, from_centre, to_centre);
}

double Similarity::scale() const { return std::hypot(matrix_(0, 0), matrix_(1, 0)); }

Point Similarity::ToPatch(Point in_photo) const {
  const cv::Vec2f point = matrix_ * cv::Vec3d(in_photo.x, in_photo.y, 1);
  return {point[0], point[1]};
}

Point Similarity::ToPhoto(Point in_patch) const {
  const Complex point = (ToComplex(in_patch) - Complex(matrix_(0, 2), matrix_(1, 2))) /
                        Complex(matrix_(0, 0), matrix_(1, 0));
  return {static_cast<float>(point.real()), static_cast<float>(point.imag())};
}

PixelReservation::PixelReservation(std::int64_t pixels)
    : share_(pixels > kLargePhoto ? std::min(pixels, kPixelBudget) : 0) {
  Budget& budget = TheBudget();
  std::unique_lock lock(budget.mutex);
  budget.released.wait(lock, [&] { return budget.free >= share_; });
  budget.free -= share_;
}

PixelReservation::~PixelReservation() {
  Budget& budget = TheBudget();
  const std::scoped_lock lock(budget.mutex);
  budget.free += share_;
  budget.released.notify_all();
}

Picture::Picture(const Photo& photo)
    : file_(photo), size_(file_->size()), reservation_(size_.area()) {}

Picture::Picture(const cv::Mat& rgb) : size_(rgb.size()), reservation_(0) { BuildLevels({rgb}); }

void Picture::Resolve(double scale) {
  const auto coarsest = static_cast<unsigned>(std::clamp(1 / scale, 1.0, 1024.0));
  const int shrink =
      size().area() <= kAlwaysDecodedWhole ? 1 : static_cast<int>(std::bit_floor(coarsest));
  if (!file_ || (!levels_.empty() && levels_.front().shrink <= shrink)) return;
  levels_.clear();
  BuildLevels(file_->Decode(shrink));
}

void Picture::BuildLevels(Raster finest) {
  levels_.push_back(std::move(finest));
  while (std::min(levels_.back().pixels.cols, levels_.back().pixels.rows) >= 2 * kSmallestLevel) {
    levels_.push_back(Halve(levels_.back()));
  }
}

cv::Mat Picture::Cut(const Similarity& view, cv::Size size) const {
  // The coarsest level that needs no enlarging, so that the warp reduces by less than two.
  std::size_t index = 0;
  while (index + 1 < levels_.size() && levels_[index + 1].shrink * view.scale() <= 1.001) ++index;
  return Warp(levels_.at(index), view, size);
}

cv::Mat Picture::Sample(const Similarity& view, cv::Size size) const {
  return Warp(levels_.at(0), view, size);
}

}  // namespace likeness
