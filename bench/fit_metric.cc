// Fits one learner to pairs that are rows 0 and 1, 2 and 3, and so on, of a .npy file. It prints
// one JSON object; bench/metric_speed.py runs it.

#include <nlohmann/json.hpp>

#include <chrono>

#include "likeness/dataset.h"
#include "match/comparator.h"
#include "tool.h"

namespace likeness {
namespace {

void Fit(std::span<char*> words) {
  const Dataset dataset = ReadDataset(words[0], {.labels = words[1]});
  const Matrix points =
      ToRows(dataset.embeddings, std::ssize(dataset.embeddings) / std::ssize(dataset.items))
          .cast<double>();
  std::vector<LabelledPair> pairs;
  for (std::size_t i = 0; i + 1 < dataset.items.size(); i += 2)
    pairs.push_back({i, i + 1, dataset.items[i].person == dataset.items[i + 1].person});
  MetricOptions options = {ParseLearner(words[2])};
  options.itml.bounds = {std::stod(words[3]), std::stod(words[4])};
  options.max_iterations = std::stoi(words[5]);

  const auto start = std::chrono::steady_clock::now();
  const MetricFit fit = FitMetric(points, pairs, options);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  const Matrix& matrix = fit.metric.distance;
  std::cout << nlohmann::json{{"seconds", time.count()},
                              {"iterations", fit.iterations},
                              {"residual", fit.residual},
                              {"distance",
                               std::vector(matrix.data(), matrix.data() + matrix.size())}}
            << '\n';
}

}  // namespace
}  // namespace likeness

int main(int argc, char** argv) {
  return likeness::RunTool(argc, argv,
                           "fit_metric POINTS.npy LABELS.npy LEARNER UPPER LOWER ITERATIONS", 6,
                           likeness::Fit);
}
