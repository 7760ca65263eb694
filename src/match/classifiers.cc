// A MetricModel's answers, for callers who have no pack.

#include <format>
#include <map>
#include <ranges>

#include "algebra/projection.h"
#include "likeness/error.h"
#include "match/index.h"
#include "match/learned.h"

namespace likeness {

MetricModel MetricModel::Of(LearnedMetric metric) {
  const Eigen::Index columns = metric.transform.cols();
  return {{{.columns = columns, .metric = std::move(metric)}}, {Eigen::VectorXd::Ones(1)}};
}

Eigen::VectorXd MetricModel::Score(const Rows& features,
                                   std::span<const LabelledPair> pairs) const {
  RequirePairsWithin(pairs, features.rows());
  const Quadratic comparator(*this);
  const auto prepared = [&](std::size_t LabelledPair::* end, Side side) {
    const std::vector rows(std::from_range, pairs | std::views::transform(end));
    return comparator.Prepare(features(rows, Eigen::placeholders::all), side);
  };
  const Templates a = prepared(&LabelledPair::a, Side::kProbe);
  const Templates b = prepared(&LabelledPair::b, Side::kEnrolled);
  return (a.vectors.cwiseProduct(b.vectors).rowwise().sum() + a.biases + b.biases).cast<double>();
}

struct NearestNeighbours::State {
  Quadratic comparator;
  Index index;
};

NearestNeighbours::NearestNeighbours(const MetricModel& model, const Rows& samples,
                                     std::span<const std::string> people)
    : state_(std::make_shared<State>(Quadratic(model))) {
  if (std::ssize(people) != samples.rows() || !samples.allFinite()) {
    throw Error(ErrorCode::kInvalidData,
                "give one name for each sample, and only numbers as its features.");
  }
  const Templates all = state_->comparator.Prepare(samples, Side::kEnrolled);
  std::map<std::string, std::vector<Eigen::Index>> rows_of;
  for (const auto& [row, person] : std::views::enumerate(people)) rows_of[person].push_back(row);
  for (const auto& [person, rows] : rows_of)
    state_->index.Set(person, {all.vectors(rows, Eigen::placeholders::all), all.biases(rows)});
}

std::optional<std::string> NearestNeighbours::Classify(const Eigen::RowVectorXf& features, int k,
                                                       float threshold) const {
  if (k < 1) throw Error(ErrorCode::kInvalidArgument, std::format("k is {}. Give 1 or more.", k));
  return state_->index.Vote(state_->comparator.Prepare(features, Side::kProbe), k, threshold)
      .best.transform([](const Candidate& winner) { return winner.person; });
}

}  // namespace likeness
