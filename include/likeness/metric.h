#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace likeness {

// Plain ways to compare two embeddings, for experiments. Those with L2 first scale each embedding
// to unit length, which changes nothing for a cosine.
enum class Metric : std::uint8_t {
  kCosine,
  kCosineL2,
  kEuclidean,
  kEuclideanL2,
  kManhattan,
  kManhattanL2,
};

inline constexpr std::array kAllMetrics = {Metric::kCosine,    Metric::kCosineL2,
                                           Metric::kEuclidean, Metric::kEuclideanL2,
                                           Metric::kManhattan, Metric::kManhattanL2};

// The stable spelling, such as "euclidean_l2".
[[nodiscard]] std::string_view ToString(Metric metric);
// Throws kInvalidArgument.
[[nodiscard]] Metric ParseMetric(std::string_view text);

// Whether lower is more alike. No metric stands for a pack's own score, which is no distance.
[[nodiscard]] constexpr bool IsDistance(std::optional<Metric> metric) {
  return metric >= Metric::kEuclidean;
}

// Scores are higher for faces that are more alike, so a distance scores its negative. This turns
// either into the other.
[[nodiscard]] constexpr float Oriented(std::optional<Metric> metric, float value) {
  return IsDistance(metric) ? 0 - value : value;
}

// The cosine or the distance. Throws kInvalidArgument unless the two have one length.
[[nodiscard]] float Measure(Metric metric, std::span<const float> a, std::span<const float> b);

// A threshold that is given and not derived, so it promises no error rate.
struct RawThreshold {
  // By default the pack's own score.
  std::optional<Metric> metric;
  float value = 0;

  // A distance matches at or under the threshold; anything else at or over it.
  [[nodiscard]] bool Accepts(float measured) const {
    return Oriented(metric, measured) >= Oriented(metric, value);
  }
};

// How a metric is learned from pairs; see metric_learning.h. The first two learn nothing.
enum class MetricLearner : std::uint8_t { kEuclidean, kCosine, kKissme, kItml, kSubSml };

// The stable spelling, such as "sub-sml". ParseLearner throws kInvalidArgument.
[[nodiscard]] std::string_view ToString(MetricLearner learner);
[[nodiscard]] MetricLearner ParseLearner(std::string_view text);

}  // namespace likeness
