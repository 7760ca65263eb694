#pragma once

#include <Eigen/Core>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "likeness/metric.h"

// Learns how to compare features from any source; docs/metric-learning.md gives the formulas. Each
// fit is deterministic. It throws kInvalidData for input that it cannot use, such as a value that
// is not a number, and kInvalidArgument for a bad option.
namespace likeness {

// One row for each face.
using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Of two rows.
struct LabelledPair {
  std::size_t a = 0;
  std::size_t b = 0;
  bool same = false;
};

struct PcaOptions {
  // Fewer are given where the features vary in fewer directions.
  int dimensions = 400;
  // Scales each direction to unit variance.
  bool whiten = false;
};

struct Pca {
  Eigen::RowVectorXf mean;
  // One a row, that of the most variance first.
  Rows components;

  [[nodiscard]] Rows Project(const Eigen::Ref<const Rows>& features) const;
};

// Exact for up to 2,048 columns, or about four times as many rows as dimensions; else by randomised
// subspace iteration, in time that grows with rows x columns. It makes no copy of `features`.
[[nodiscard]] Pca FitPca(const Eigen::Ref<const Rows>& features, const PcaOptions& options = {});

// Two points score x'Gt - (x - t)'M(x - t), after each has gone through `transform` and, if `unit`,
// been scaled to unit length. All three matrices are square.
struct LearnedMetric {
  Matrix transform;
  bool unit = false;
  Matrix similarity;  // G
  Matrix distance;    // M
};

struct ItmlOptions {
  // The price of moving a pair's bound. Lower it for noisy labels.
  double slack_weight = 1;
  // The squared distances that true pairs should lie below, and false ones above. By default the
  // 5th and 95th percentile of the pairs'.
  std::optional<std::pair<double, double>> bounds;
  // Of the change in the dual variables over one sweep.
  double tolerance = 1e-3;
};

struct SubSmlOptions {
  // How strongly G and M are held to the identity.
  double regularization = 10;
  // Of the duality gap, as a share of the objective.
  double tolerance = 1e-4;
};

struct MetricOptions {
  MetricLearner learner = MetricLearner::kSubSml;
  ItmlOptions itml;
  SubSmlOptions sub_sml;
  // Of KISSME and Sub-SML: how far the pairs' covariances are moved towards a sphere, from 0 to 1.
  // By default the further, the fewer the pairs.
  std::optional<double> shrinkage;
  // Of ITML's sweeps, or Sub-SML's steps.
  int max_iterations = 1000;
  // Asked before each but the first. False ends the fit with what it has.
  std::function<bool()> go_on;

  // Throws kInvalidArgument, naming the first bad field.
  void Check() const;
};

struct MetricFit {
  LearnedMetric metric;
  int iterations = 0;
  bool converged = true;
  // What was last compared with the tolerance.
  double residual = 0;
};

// Needs both kinds of pair. ITML takes them in the order given, and leaves out those of two equal
// points.
[[nodiscard]] MetricFit FitMetric(const Matrix& points, std::span<const LabelledPair> pairs,
                                  const MetricOptions& options = {});

// offset + weights . scores is the log-odds that a pair is of one person, were both kinds equally
// common. So pairs are classified by a threshold of 0.
struct Fusion {
  // None is negative.
  Eigen::VectorXd weights;
  double offset = 0;
};

// `scores` has a row for each pair, and a column for each metric. Give pairs that the metrics were
// not fitted on.
[[nodiscard]] Fusion FitFusion(const Matrix& scores, std::span<const LabelledPair> pairs);

// Metrics on parts of a row of features, and their fusion: what a pack compares by.
struct MetricModel {
  struct Part {
    // Its columns follow those of the part before.
    Eigen::Index columns = 0;
    // These two come before the metric, in this order.
    bool unit = false;
    std::optional<Pca> pca;
    LearnedMetric metric;
  };
  std::vector<Part> parts;
  Fusion fusion;

  // One metric on whole rows.
  [[nodiscard]] static MetricModel Of(LearnedMetric metric);

  [[nodiscard]] Eigen::VectorXd Score(const Rows& features,
                                      std::span<const LabelledPair> pairs) const;
};

// Names a face by the vote of its k nearest samples under a model. Safe on several threads.
class NearestNeighbours {
 public:
  NearestNeighbours(const MetricModel& model, const Rows& samples,
                    std::span<const std::string> people);

  // Only samples that score `threshold` or more may vote, and a tie goes to the nearest. Nothing
  // stands for "unknown".
  [[nodiscard]] std::optional<std::string> Classify(const Eigen::RowVectorXf& features, int k,
                                                    float threshold) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace likeness
