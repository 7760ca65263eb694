#include "train/architectures.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "face/liveness.h"

namespace likeness {
namespace {

constexpr std::int64_t kCompactValues = 128;
constexpr std::int64_t kKochValues = 4096;

// Stacks layers on a square colour image.
class Layers {
 public:
  Layers(std::int64_t side, std::int64_t outputs, Random& random)
      : graph_({1, 3, side, side}, {1, outputs}), random_(random), side_(side) {}

  Layers& Convolve(std::int64_t filters, std::int64_t size, std::int64_t padding = 0,
                   std::int64_t stride = 1) {
    side_ = 1 + ((side_ + (2 * padding) - size) / stride);
    return Linear("Conv", {filters, channels_, size, size},
                  {{"pads", Shape(4, padding)}, {"strides", Shape(2, stride)}});
  }

  Layers& Dense(std::int64_t outputs) {
    const std::int64_t side = std::exchange(side_, 1);
    return Then("Flatten").Linear("Gemm", {outputs, channels_ * side * side}, {{"transB", 1}});
  }

  Layers& Pool() {
    side_ /= 2;
    return Then("MaxPool", {}, {{"kernel_shape", Shape(2, 2)}, {"strides", Shape(2, 2)}});
  }

  Layers& Average() {
    side_ = 1;
    return Then("GlobalAveragePool");
  }

  Layers& Normalize() {
    return Then("BatchNormalization", {Filled(1), Filled(0), Filled(0), Filled(1)});
  }

  Layers& Activate() { return Normalize().Then("Relu"); }

  Layers& Then(const char* type, std::vector<std::string> weights = {},
               Graph::Attributes attributes = {}) {
    weights.insert(weights.begin(), top_);
    top_ = graph_.AddNode(type, std::move(weights), std::move(attributes));
    return *this;
  }

  // Layers from here on start with weights that keep the signal's size through a ReLU, and have
  // biases, as those need that no normalisation follows.
  Layers& Unnormalized() {
    normalized_ = false;
    return *this;
  }

  Graph Finish() { return std::move(graph_); }

 private:
  Layers& Linear(const char* type, const Shape& shape, Graph::Attributes attributes) {
    channels_ = shape.front();
    std::vector<float> values(std::ranges::fold_left(shape, 1, std::multiplies()));
    const double inputs = static_cast<double>(values.size()) / static_cast<double>(channels_);
    const double reach = std::sqrt((normalized_ ? 1 : 6) / inputs);
    for (float& value : values) value = static_cast<float>(Within(reach, random_));
    std::vector<std::string> weights = {graph_.AddWeights(shape, std::move(values))};
    if (!normalized_) weights.push_back(Filled(0));
    return Then(type, std::move(weights), std::move(attributes));
  }

  std::string Filled(float value) {
    return graph_.AddWeights({channels_}, std::vector(channels_, value));
  }

  Graph graph_;
  Random& random_;
  std::string top_ = Graph::kInput;
  std::int64_t channels_ = 3;
  std::int64_t side_;
  bool normalized_ = true;
};

// Pooling comes first in each block, which leaves the rest a quarter of the pixels.
Layers& Compact(Layers& layers) {
  layers.Convolve(32, 5, 0, 2).Pool().Activate();
  layers.Convolve(64, 3, 1).Pool().Activate();
  layers.Convolve(96, 3, 1).Pool().Activate();
  return layers.Convolve(128, 3, 1).Activate().Dense(kCompactValues).Normalize();
}

}  // namespace

Graph KochNetwork(Random random) {
  Layers layers(kTwinSide, kKochValues, random);
  layers.Unnormalized();
  layers.Convolve(64, 10).Pool().Then("Relu");
  layers.Convolve(128, 7).Pool().Then("Relu");
  layers.Convolve(128, 4).Pool().Then("Relu");
  layers.Convolve(256, 4).Then("Relu");
  return layers.Dense(kKochValues).Then("Sigmoid").Finish();
}

Graph CompactNetwork(Random random) {
  Layers layers(kTwinSide, kCompactValues, random);
  return Compact(layers).Then("LpNormalization").Finish();
}

Graph CompactClassifier(std::int64_t classes, Random random) {
  Layers layers(kTwinSide, classes, random);
  return Compact(layers).Unnormalized().Dense(classes).Finish();
}

Graph LivenessNetwork(Random random) {
  Layers layers(kLivenessSide, 2, random);
  layers.Normalize();
  for (const std::int64_t filters : {16, 32, 48}) layers.Convolve(filters, 3, 1).Pool().Activate();
  return layers.Convolve(64, 3, 1).Activate().Average().Unnormalized().Dense(2).Finish();
}

}  // namespace likeness
