#include "train/recipe.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <format>

#include "face/descriptors.h"
#include "metric/checks.h"

namespace likeness {
namespace {

// The last argument of `visit` says whether the field may change in a resumed run.
void ForEachField(auto& recipe, const auto& visit) {
  visit("--from", recipe.from, false);
  visit("--network", recipe.network, false);
  visit("--layers", recipe.layers, false);
  visit("--mining", recipe.mining, false);
  visit("--margin", recipe.margin, false);
  visit("--people", recipe.people, false);
  visit("--photos", recipe.photos, false);
  visit("--no-augment", recipe.augment, false);
  visit("--alone", recipe.alone, false);
  visit("--seed", recipe.seed, false);
  visit("--steps", recipe.steps, false);
  visit("--minutes", recipe.minutes, true);
  visit("--learning-rate", recipe.learning_rate, true);
  visit("--patience", recipe.patience, true);
}

template <class T>
void RequireWithin(const char* option, std::optional<T> value, T least, T most) {
  RequireOption(!value || (*value >= least && *value <= most),
                std::format("{} is out of range. Give {} to {}.", option, least, most));
}

void CheckMetric(const TrainOptions& options) {
  const MetricRecipe& metric = options.metric;
  ForEachField(options.recipe, [](std::string_view option, const auto& value, bool /*may_change*/) {
    RequireOption(!value || option == "--from" || option == "--seed" || option == "--minutes",
                  std::format("{} is for networks. Leave it out.", option));
  });
  RequireOption(!options.resume, "a metric is fitted in one go, and has no checkpoint to resume.");
  RequireWithin("--dimensions", std::optional(metric.dimensions), 1, 4096);
  RequireOption(!metric.slack_weight || metric.learner == MetricLearner::kItml,
                "--slack-weight is for ITML. Add --learner itml.");
  RequireOption(!metric.regularization || metric.learner == MetricLearner::kSubSml,
                "--regularization is for Sub-SML. Leave it out.");
  OptionsOf(metric).Check();
  for (const std::string& name : metric.descriptors) {
    std::ignore = DescriptorSize(name);
    RequireOption(std::ranges::count(metric.descriptors, name) == 1,
                  std::format("the descriptor '{}' is named twice. Remove one.", name));
  }
}

}  // namespace

void TrainOptions::Check() const {
  using enum TrainingMethod;
  RequireWithin("--layers", recipe.layers, 1, 1000);
  RequireWithin("--margin", recipe.margin, 0.01, 2.0);
  RequireWithin("--people", recipe.people, 2, 128);
  RequireWithin("--photos", recipe.photos, 2, 64);
  RequireWithin("--seed", recipe.seed, 0, 2'000'000'000);
  RequireWithin("--steps", recipe.steps, 0, 10'000'000);
  RequireWithin("--minutes", recipe.minutes, 0.01, 100'000.0);
  RequireWithin("--patience", recipe.patience, 1, 100'000);
  RequireOption(
      recipe.learning_rate.value_or(1) > 0 && std::isfinite(recipe.learning_rate.value_or(1)),
      "--learning-rate must be above 0. Give one such as 0.001.");
  RequireOption(!recipe.from || !recipe.from->empty(),
                "--from is empty. Give a pack, such as standard.");
  RequireOption(!recipe.network || (method == kSiamese && !recipe.from),
                "--network is for a Siamese network from scratch. Leave it out, or --from.");
  RequireOption(!recipe.layers || (method == kTriplet && (recipe.from || resume)),
                "--layers is for fine-tuning by triplets. Add --from PACK.");
  RequireOption(method == kTriplet || (!recipe.mining && !recipe.margin),
                "--mining and --margin are for triplets. Leave them out.");
  RequireOption(method == kLiveness ? !recipe.people && !recipe.photos : !recipe.alone,
                "--alone is for liveness, and --people and --photos are not. Leave it out.");
  if (method == kMetric) CheckMetric(*this);
}

MetricOptions OptionsOf(const MetricRecipe& recipe) {
  // ITML takes hundreds to converge, and on LFW's development pairs gains nothing after twenty.
  constexpr int kSweeps = 25;
  MetricOptions options = {recipe.learner};
  if (recipe.learner == MetricLearner::kItml) options.max_iterations = kSweeps;
  if (recipe.iterations) options.max_iterations = *recipe.iterations;
  if (recipe.slack_weight) options.itml.slack_weight = *recipe.slack_weight;
  if (recipe.regularization) options.sub_sml.regularization = *recipe.regularization;
  return options;
}

nlohmann::json ToJson(const TrainingRecipe& recipe) {
  nlohmann::json json = nlohmann::json::object();
  ForEachField(recipe, [&](const char* option, const auto& value, bool /*may_change*/) {
    if (value) json[option] = *value;
  });
  return json;
}

TrainingRecipe Resumed(TrainingRecipe given, const nlohmann::json& saved) {
  ForEachField(given, [&]<class T>(const char* option, std::optional<T>& value, bool may_change) {
    const auto before =
        saved.contains(option) ? std::optional(saved[option].template get<T>()) : std::nullopt;
    RequireOption(
        !value || may_change || value == before,
        std::format("{} is not as it was when the run began. Leave it out to resume the run.",
                    option));
    if (!value) value = before;
  });
  return given;
}

}  // namespace likeness
