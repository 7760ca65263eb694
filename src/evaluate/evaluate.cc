#include "likeness/evaluate.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "engine/parts.h"
#include "evaluate/pairs.h"
#include "evaluate/searches.h"

namespace likeness {
namespace {

// The work grows with the square of this.
constexpr std::size_t kMostItemsPaired = 100'000;

[[noreturn]] void RefuseDataset(const std::string& message) {
  throw Error(ErrorCode::kInvalidData, message);
}

void CheckShape(const Dataset& dataset, const EvaluateOptions& options) {
  const std::size_t count = dataset.items.size();
  const auto chosen = std::ranges::count_if(
      dataset.items, [](const auto& item) { return item.enrolled.has_value(); });
  if (count == 0 || dataset.embeddings.size() % count != 0 ||
      (chosen != 0 && chosen != std::ssize(dataset.items)) ||
      std::ranges::any_of(dataset.pairs,
                          [&](const auto& pair) { return std::max(pair.a, pair.b) >= count; })) {
    RefuseDataset(
        "the data set is empty, or its parts do not fit its items. See likeness/dataset.h.");
  }
  if (dataset.pairs.empty() && count > kMostItemsPaired) {
    RefuseDataset(
        std::format("there are {} photos, and all pairs of at most {} are compared. Take a sample, "
                    "or list the pairs.",
                    count, kMostItemsPaired));
  }
  if (options.samples == 0 || !std::isfinite(options.threshold.value_or(0))) {
    throw Error(ErrorCode::kInvalidArgument,
                "give 1 sample or more, and a threshold that is a number.");
  }
}

// Before any photo is embedded.
People CheckedPeople(const Dataset& dataset, const EvaluateOptions& options) {
  CheckShape(dataset, options);
  People people = People::Of(dataset);
  const auto listed = [&](bool same) {
    return std::ranges::contains(dataset.pairs, same, &Dataset::Pair::same);
  };
  if (dataset.pairs.empty() ? people.size() == dataset.items.size() : !listed(true)) {
    RefuseDataset(
        "no two photos are of one person, so there are no true pairs. Add more photos of each "
        "person, as in Name/*.jpg, or check the labels.");
  }
  if (dataset.pairs.empty() ? people.size() == 1 : !listed(false)) {
    RefuseDataset(
        "no pair is of two people, so there are no strangers. Add more people, or check the "
        "labels.");
  }
  return people;
}

// The strictest that the pairs can show of 1e-2 and 1e-3.
float FixedThreshold(const VerificationRates& rates) {
  return rates.points.at(rates.points.at(1).extrapolated ? 0 : 1).threshold;
}

Evaluation Run(const Subject& subject, const Progress& progress) {
  Evaluation result = {.metric = subject.options.metric,
                       .people = subject.people.size(),
                       .failures = subject.faces.failures,
                       .cached_photos = subject.faces.cached,
                       .cache_problem = subject.faces.cache_problem};
  if (result.failures.size() == subject.dataset.items.size()) {
    RefuseDataset(std::format("none of the {} photos could be used; for one, {}",
                              result.failures.size(), result.failures.front().error.what()));
  }
  MeasurePairs(subject, progress, result);
  if (subject.dataset.pairs.empty())
    result.search = MeasureSearches(subject, FixedThreshold(result.verification));
  for (const MainFaces::Entry& entry : subject.faces.entries) {
    if (subject.dataset.embeddings.empty()) result.boxes.push_back(entry.face.box);
  }
  return result;
}

}  // namespace

Evaluation Evaluate(const Engine& engine, const Dataset& dataset, const EvaluateOptions& options,
                    const Progress& progress) {
  People people = CheckedPeople(dataset, options);
  const ModelInfo& model = engine.model();
  std::optional<ThresholdRule> rule;
  if (model.calibrated && !options.metric) rule = engine.parts().roster.Rule();
  std::vector<std::filesystem::path> photos(dataset.items.size());
  std::ranges::transform(dataset.items, photos.begin(), &Dataset::Item::photo);
  MainFaces faces = dataset.embeddings.empty()
                        ? EmbedMainFaces(engine, photos, options.cache, progress)
                        : ReadyFaces(dataset);
  if (faces.plain.cols() != model.dimensions) {
    throw Error(ErrorCode::kModelMismatch,
                std::format("the embeddings have {} values, and those of the pack '{}' {}. Leave "
                            "out --model to score them by their cosine.",
                            faces.plain.cols(), model.name, model.dimensions));
  }
  const PlainMetric plain(options.metric.value_or(Metric::kCosine));
  const Comparator& comparator = options.metric ? plain : engine.parts().judge.comparator();
  Evaluation result = Run({dataset, options, std::move(people), std::move(faces), comparator, rule,
                           engine.options().false_accept_rate},
                          progress);
  result.model = model.name;
  return result;
}

Evaluation Evaluate(const Dataset& dataset, const EvaluateOptions& options,
                    const Progress& progress) {
  if (dataset.embeddings.empty())
    throw Error(ErrorCode::kInvalidArgument, "photos need a pack. Give an engine.");
  People people = CheckedPeople(dataset, options);
  EvaluateOptions chosen = options;
  const PlainMetric plain(chosen.metric.emplace(options.metric.value_or(Metric::kCosine)));
  return Run({dataset, chosen, std::move(people), ReadyFaces(dataset), plain}, progress);
}

}  // namespace likeness
