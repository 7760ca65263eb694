#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "likeness/metric_learning.h"
#include "match/comparator.h"

namespace likeness {

// A MetricModel as a dot product with biases: x'(G + 2M)t - x'Mx - t'Mt, with its parts end to end.
class Quadratic final : public Comparator {
 public:
  // Throws kInvalidData if the model's sizes do not fit each other.
  explicit Quadratic(const MetricModel& model, ScoreScale scale = {});
  [[nodiscard]] Templates Prepare(const Rows& features, Side side) const override;
  [[nodiscard]] ScoreScale scale() const override { return scale_; }

 private:
  struct Part {
    Eigen::Index columns;
    bool unit_features;
    std::optional<Pca> pca;
    Rows transform;
    bool unit_points;
    // These two are times the part's weight.
    Rows crossed;  // G + 2M
    Rows distance;
  };

  std::vector<Part> parts_;
  Eigen::Index columns_ = 0;
  Eigen::Index width_ = 0;
  float offset_;
  ScoreScale scale_;
};

// No two faces score above it.
[[nodiscard]] float HighestScore(const MetricModel& model);

// As a pack stores it. Throws kInvalidModel.
[[nodiscard]] std::string ToBytes(const MetricModel& model);
[[nodiscard]] MetricModel ParseMetricModel(std::string_view bytes);

}  // namespace likeness
