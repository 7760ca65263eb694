#include <nanobind/eigen/dense.h>

#include "bindings.h"
#include "evaluate/folds.h"
#include "likeness/metric_learning.h"
#include "match/learned.h"

namespace likeness::python {
namespace {

// Two rows of the points, and whether they are of one person.
using PairList = std::vector<std::tuple<std::size_t, std::size_t, bool>>;

std::vector<LabelledPair> Labelled(const PairList& pairs) {
  std::vector<LabelledPair> labelled;
  for (const auto& [a, b, same] : pairs) labelled.emplace_back(a, b, same);
  return labelled;
}

PairList Deal(const std::vector<std::string>& names, std::size_t seed) {
  Dataset dataset;
  for (const std::string& name : names) dataset.items.push_back({.person = name});
  std::mt19937 random = SeededRandom(seed);
  PairList pairs;
  for (const auto& [a, b, same] : DealToLearn(People::Of(dataset), random))
    pairs.emplace_back(a, b, same);
  return pairs;
}

void Calibrate(MetricModel& model, const Rows& points, const PairList& list) {
  const std::vector<LabelledPair> pairs = Labelled(list);
  model.fusion = FitFusion(MetricModel::Of(model.parts.at(0).metric).Score(points, pairs), pairs);
}

// Also the number of iterations, and whether it converged.
std::tuple<MetricModel, int, bool> Learn(const Matrix& points, const PairList& pairs,
                                         const MetricOptions& options) {
  const MetricFit fit = FitMetric(points, Labelled(pairs), options);
  MetricModel model = MetricModel::Of(fit.metric);
  Calibrate(model, points.cast<float>(), pairs);
  return {std::move(model), fit.iterations, fit.converged};
}

}  // namespace

void BindLearning(nb::module_& module) {
  nb::class_<MetricModel>(module, "LearnedMetric", "What the estimators of likeness.learn hold.")
      .def_prop_ro("distance",
                   [](const MetricModel& model) { return model.parts.at(0).metric.distance; })
      .def(
          "score",
          [](const MetricModel& model, const Rows& points, const PairList& pairs) {
            return model.Score(points, Labelled(pairs));
          },
          Unlocked())
      .def("calibrate", Calibrate, Unlocked())
      .def("__getstate__",
           [](const MetricModel& model) {
             const std::string bytes = ToBytes(model);
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__", [](MetricModel& model, const nb::bytes& bytes) {
        new (&model) MetricModel(ParseMetricModel({bytes.c_str(), bytes.size()}));
      });

  module.def("deal_pairs", Deal, Unlocked());
  module.def(
      "fit_itml",
      [](const Matrix& points, const PairList& pairs, double slack_weight,
         std::optional<std::pair<double, double>> bounds, double tolerance, int most) {
        return Learn(points, pairs,
                     {.learner = MetricLearner::kItml,
                      .itml = {slack_weight, bounds, tolerance},
                      .max_iterations = most});
      },
      "points"_a, "pairs"_a, "slack_weight"_a, "bounds"_a.none(), "tolerance"_a, "max_iterations"_a,
      Unlocked());
  module.def(
      "fit_sub_sml",
      [](const Matrix& points, const PairList& pairs, double regularization,
         std::optional<double> shrinkage, double tolerance, int most) {
        return Learn(points, pairs,
                     {.sub_sml = {regularization, tolerance},
                      .shrinkage = shrinkage,
                      .max_iterations = most});
      },
      "points"_a, "pairs"_a, "regularization"_a, "shrinkage"_a.none(), "tolerance"_a,
      "max_iterations"_a, Unlocked());
}

}  // namespace likeness::python
