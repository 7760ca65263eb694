#include "face/embedder.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>

#include "face/tensor.h"

namespace likeness {

Landmarks PatternOf(const AlignmentSpec& alignment) {
  Landmarks pattern;
  std::ranges::transform(alignment.points, pattern.begin(), [](const auto& point) {
    return Point{static_cast<float>(point[0]), static_cast<float>(point[1])};
  });
  return pattern;
}

Embedder::Embedder(const Pack& pack)
    : spec_(pack.manifest().embedder),
      side_(pack.manifest().alignment.size),
      pattern_(PatternOf(pack.manifest().alignment)),
      network_(pack.Read(spec_.file), pack.Info().folder / spec_.file),
      shape_(network_.ImageShape(side_)) {}

cv::Mat Embedder::Align(const Picture& picture, const Landmarks& landmarks) const {
  return picture.Cut(Similarity(landmarks, pattern_), {side_, side_});
}

std::vector<float> Embedder::Embed(const cv::Mat& aligned) const {
  std::vector<float> input = ToTensor(aligned, spec_.preprocessing, shape_.back() == 3);
  std::vector<float> features = std::move(network_.Run(input, shape_).front());
  if (std::ssize(features) != spec_.dimensions ||
      !std::isnormal(static_cast<float>(cv::norm(features, cv::NORM_L2SQR)))) {
    throw Error(
        ErrorCode::kInvalidModel,
        "the embedder gave values that cannot be compared. Check the pack's preprocessing.");
  }
  return features;
}

std::vector<float> Embedder::AddMirror(const cv::Mat& aligned,
                                       const std::vector<float>& embedding) const {
  cv::Mat mirrored;
  cv::flip(aligned, mirrored, 1);
  std::vector<float> mean;
  cv::addWeighted(embedding, 0.5, Embed(mirrored), 0.5, 0, mean);
  return mean;
}

}  // namespace likeness
