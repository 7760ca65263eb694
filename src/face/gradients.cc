#include "face/gradients.h"

#include <Eigen/Core>

#include <cmath>
#include <numbers>
#include <vector>

namespace likeness {
namespace {

constexpr int kGradientBins = 18;

// A pixel lies between the centres of four cells, and votes in each. Its four votes are added at
// once, to the square between those centres: for its top left, top right, bottom left and bottom
// right.
using Square = Eigen::Array<float, 4, kGradientBins>;
using Histogram = Eigen::Array<float, kGradientBins, 1>;

// The nearest of the directions, which are 20 degrees apart. It has no branch, so that it
// vectorises.
inline int Direction(float x, float y) {
  const auto past = [&](float tangent) {
    return static_cast<int>(std::abs(y) > std::abs(x) * tangent);
  };
  const int steps =
      past(0.176327F) + past(std::numbers::inv_sqrt3_v<float>) + past(1.191754F) + past(2.747477F);
  const int lower = static_cast<int>(y < 0);
  const int leftward = static_cast<int>(x * static_cast<float>(1 - (2 * lower)) < 0);
  const int direction = steps + (-leftward & (9 - (2 * steps))) + (-lower & 9);
  return direction == kGradientBins ? 0 : direction;
}

std::vector<Square> Vote(const cv::Mat& grey, cv::Size cells) {
  const int width = std::min(grey.cols, cells.width * kCellSide) - 1;
  const int height = std::min(grey.rows, cells.height * kCellSide) - 1;
  constexpr int kHalf = kCellSide / 2;
  const auto share = [](int place) {
    return (static_cast<float>(place % kCellSide) + 0.5F) / kCellSide;
  };
  std::vector<Square> squares((cells + cv::Size(1, 1)).area(), Square::Zero());
  // Both begin half a cell before the first pixel.
  Eigen::ArrayXf strength = Eigen::ArrayXf::Zero(Eigen::Index{cells.width + 1} * kCellSide);
  std::vector<int> direction(strength.size());
  for (int y = 1; y < height; ++y) {
    const auto* above = grey.ptr<std::uint8_t>(y - 1);
    const auto* row = grey.ptr<std::uint8_t>(y);
    const auto* below = grey.ptr<std::uint8_t>(y + 1);
    float* __restrict strengths = &strength[kHalf];
    int* __restrict directions = &direction[kHalf];
    for (int x = 1; x < width; ++x) {
      const auto dx = static_cast<float>(row[x + 1] - row[x - 1]);
      const auto dy = static_cast<float>(below[x] - above[x]);
      strengths[x] = (dx * dx) + (dy * dy);
      directions[x] = Direction(dx, dy);
    }
    strength = strength.sqrt();
    const float down = share(y + kHalf);
    Square* line = &squares[std::size_t{1} * ((y + kHalf) / kCellSide) * (cells.width + 1)];
    // Across the squares first, so that no vote waits for the one before.
    for (int place = 0; place < kCellSide; ++place) {
      const float right = share(place);
      const Eigen::Array4f shares((1 - down) * (1 - right), (1 - down) * right, down * (1 - right),
                                  down * right);
      for (int square = 0, x = place; square <= cells.width; ++square, x += kCellSide)
        line[square].col(direction[x]) += shares * strength[x];
    }
  }
  return squares;
}

}  // namespace

void DescribeGradients(const cv::Mat& grey, kernels::Planes<float> features, int offset) {
  const cv::Size cells(CellsIn(grey.cols) + 2, CellsIn(grey.rows) + 2);
  const std::vector<Square> squares = Vote(grey, cells);
  std::vector<Histogram> histograms;
  histograms.reserve(cells.area());
  Eigen::ArrayXXf energy(cells.height, cells.width);
  for (int y = 0; y < cells.height; ++y) {
    const Square* upper = &squares[std::size_t{1} * y * (cells.width + 1)];
    const Square* lower = upper + cells.width + 1;
    for (int x = 0; x < cells.width; ++x) {
      const Histogram& cell = histograms.emplace_back(
          (upper[x].row(3) + upper[x + 1].row(2) + lower[x].row(1) + lower[x + 1].row(0))
              .transpose());
      energy(y, x) = (cell.head<9>() + cell.tail<9>()).square().sum();
    }
  }
  const auto shifted = [&](int y, int x) {
    return energy.block(y, x, cells.height - 1, cells.width - 1);
  };
  const Eigen::ArrayXXf scales =
      (shifted(0, 0) + shifted(0, 1) + shifted(1, 0) + shifted(1, 1) + 1e-4F).sqrt().inverse();

  // Each cell is scaled by the four blocks that hold it, and clipped.
  for (int y = 1; y + 1 < cells.height; ++y) {
    for (int x = 1; x + 1 < cells.width; ++x) {
      const Histogram& cell = histograms[(y * cells.width) + x];
      Eigen::Array<float, 28, 1> plain;
      plain << cell, cell.head<9>() + cell.tail<9>(), 0;
      Eigen::Array<float, 28, 1> sum = Eigen::Array<float, 28, 1>::Zero();
      float* output = features.At(y - 1 + offset, x - 1 + offset);
      Eigen::Array4f textures;
      for (int block = 0; block < 4; ++block) {
        const Eigen::Array<float, 28, 1> clipped =
            (plain * scales(y - (block % 2), x - (block / 2))).min(0.2F);
        sum += clipped;
        textures[block] = 0.2357F * clipped.head<kGradientBins>().sum();
      }
      Eigen::Array<float, 28, 1>::Map(output) = sum / 2;
      Eigen::Array4f::Map(output + 27) = textures;
    }
  }
}

}  // namespace likeness
