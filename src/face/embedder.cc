#include "face/embedder.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <format>
#include <memory>

#include "algebra/matrix_file.h"
#include "face/descriptors.h"
#include "face/tensor.h"
#include "network/network.h"

namespace likeness {
namespace {

using Features = std::function<std::vector<float>(const cv::Mat& aligned)>;

Features ByNetwork(const Pack& pack) {
  const EmbedderSpec& spec = pack.manifest().embedder;
  const auto network = std::make_shared<Network>(
      pack.Read(spec.file), pack.Info().folder / spec.file, Arithmetic::kIntegerIfOwn);
  return [network, shape = network->ImageShape(pack.manifest().alignment.size),
          preprocessing = spec.preprocessing](const cv::Mat& aligned) {
    std::vector<float> input = ToTensor(aligned, preprocessing, shape.back() == 3);
    return std::move(network->Run(input, shape).front());
  };
}

Features ByDescriptors(const Pack& pack) {
  const std::string file = pack.Read(pack.manifest().embedder.file);
  std::string_view rest = file;
  std::vector<std::pair<std::string, Pca>> parts;
  for (const std::string& name : pack.manifest().descriptors)
    parts.emplace_back(name, TakePca(rest, DescriptorSize(name)));
  return [parts = std::move(parts)](const cv::Mat& aligned) {
    std::vector<float> features;
    for (const auto& [name, pca] : parts) {
      const Rows projected = pca.Project(DescribeFace(name, aligned));
      features.append_range(projected.row(0));
    }
    return features;
  };
}

Features ByNothing(const Pack& pack) {
  return [name = pack.Info().name](const cv::Mat& /*aligned*/) -> std::vector<float> {
    throw Error(ErrorCode::kInvalidModel,
                std::format("the pack '{}' was trained on ready features, and cannot make them "
                            "from a photo. Give it features, as in `likeness evaluate "
                            "--embeddings`; or train it with --from the pack that made them.",
                            name));
  };
}

}  // namespace

Landmarks PatternOf(const AlignmentSpec& alignment) {
  Landmarks pattern;
  std::ranges::transform(alignment.points, pattern.begin(), [](const auto& point) {
    return Point{static_cast<float>(point[0]), static_cast<float>(point[1])};
  });
  return pattern;
}

Embedder::Embedder(const Pack& pack)
    : dimensions_(pack.manifest().embedder.dimensions),
      side_(pack.manifest().alignment.size),
      pattern_(PatternOf(pack.manifest().alignment)),
      symmetric_(!pack.manifest().descriptors.empty()) {
  if (pack.manifest().embedder.file.empty()) {
    features_ = ByNothing(pack);
  } else {
    features_ = symmetric_ ? ByDescriptors(pack) : ByNetwork(pack);
  }
}

cv::Mat Embedder::Align(const Picture& picture, const Landmarks& landmarks) const {
  return picture.Cut(Similarity(landmarks, pattern_), {side_, side_});
}

std::vector<float> Embedder::Embed(const cv::Mat& aligned) const {
  std::vector<float> features = features_(aligned);
  if (std::ssize(features) != dimensions_ ||
      !std::isnormal(static_cast<float>(cv::norm(features, cv::NORM_L2SQR)))) {
    throw Error(
        ErrorCode::kInvalidModel,
        "the embedder gave values that cannot be compared. Check the pack's preprocessing.");
  }
  return features;
}

std::vector<float> Embedder::AddMirror(const cv::Mat& aligned,
                                       const std::vector<float>& embedding) const {
  if (symmetric_) return embedding;
  cv::Mat mirrored;
  cv::flip(aligned, mirrored, 1);
  std::vector<float> mean;
  cv::addWeighted(embedding, 0.5, Embed(mirrored), 0.5, 0, mean);
  return mean;
}

}  // namespace likeness
