#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "likeness/metric_learning.h"
#include "match/score_scale.h"

namespace likeness {

// What two vectors add to a score: their dot product, or the negative of their distance.
enum class Kernel : std::uint8_t { kDot, kEuclidean, kManhattan };

// Faces in the form in which they are scored: a vector and a bias for each.
struct Templates {
  Rows vectors;
  Eigen::VectorXf biases;
  Kernel kernel = Kernel::kDot;

  [[nodiscard]] Templates Slice(Eigen::Index first, Eigen::Index count) const {
    return {vectors.middleRows(first, count), biases.segment(first, count), kernel};
  }
};

enum class Side : std::uint8_t { kProbe, kEnrolled };

// Turns features into templates. The index, the threshold rule and the engine see nothing else of
// how a pack compares faces. Safe on several threads.
class Comparator {
 public:
  virtual ~Comparator() = default;
  [[nodiscard]] virtual Templates Prepare(const Rows& features, Side side) const = 0;
  [[nodiscard]] virtual ScoreScale scale() const { return {}; }
  // Whether a score is just the cosine of the features.
  [[nodiscard]] virtual bool is_cosine() const { return false; }
};

// A row for each probe and a column for each enrolled face: the kernel plus both biases.
[[nodiscard]] Rows Score(const Templates& probes, const Eigen::Ref<const Rows>& vectors,
                         const Eigen::Ref<const Eigen::VectorXf>& biases);
[[nodiscard]] Rows Score(const Templates& probes, const Templates& enrolled);

// From features to scores, laid out as by Score.
[[nodiscard]] Rows Compare(const Comparator& comparator, const Rows& probes, const Rows& enrolled);
// The same on the comparator's scale, for measuring how strangers score.
[[nodiscard]] Rows CompareStretched(const Comparator& comparator, const Rows& probes,
                                    const Rows& enrolled);

// The templates that stand for one person: one for each sample and, of several, one for their mean,
// which is steadier than any of them.
[[nodiscard]] Templates PreparePerson(const Comparator& comparator, const Rows& samples);

// Features that lie end to end, `dimensions` values each.
[[nodiscard]] Rows ToRows(std::span<const float> values, Eigen::Index dimensions);

class Cosine final : public Comparator {
 public:
  explicit Cosine(ScoreScale scale = {}) : scale_(scale) {}
  [[nodiscard]] Templates Prepare(const Rows& features, Side side) const override;
  [[nodiscard]] ScoreScale scale() const override { return scale_; }
  [[nodiscard]] bool is_cosine() const override { return true; }

 private:
  ScoreScale scale_;
};

// What a Siamese network has after its twins.
struct SiameseHead {
  // All above 0, so that no difference can make two faces more alike.
  std::vector<float> weights;
  float bias = 0;
  // Whether the features are first scaled to unit length.
  bool unit = false;
};

// bias - sum of weight x |a - b|, whose sigmoid is the head's belief that two faces are one person.
class WeightedL1 final : public Comparator {
 public:
  explicit WeightedL1(SiameseHead head) : head_(std::move(head)) {}
  [[nodiscard]] Templates Prepare(const Rows& features, Side side) const override;
  [[nodiscard]] ScoreScale scale() const override { return {head_.bias}; }

 private:
  SiameseHead head_;
};

class PlainMetric final : public Comparator {
 public:
  explicit PlainMetric(Metric metric) : metric_(metric) {}
  [[nodiscard]] Templates Prepare(const Rows& features, Side side) const override;

 private:
  Metric metric_;
};

// The cosine of centred features, less half of each side's mean cosine with its nearest members of
// a cohort. A face that resembles everyone then has to resemble its match by more.
class CohortAdjusted final : public Comparator {
 public:
  CohortAdjusted(Eigen::RowVectorXf centre, Rows cohort, int neighbours);
  [[nodiscard]] Templates Prepare(const Rows& features, Side side) const override;

 private:
  Eigen::RowVectorXf centre_;
  Rows cohort_;
  int neighbours_;
};

}  // namespace likeness
