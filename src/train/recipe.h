#pragma once

#include <nlohmann/json_fwd.hpp>

#include "likeness/metric_learning.h"
#include "likeness/train.h"

namespace likeness {

[[nodiscard]] MetricOptions OptionsOf(const MetricRecipe& recipe);

// The fields that are set, each under its option's name.
[[nodiscard]] nlohmann::json ToJson(const TrainingRecipe& recipe);

// `given`, with what it leaves unset taken from `saved`. Throws kInvalidArgument where it would
// make the run another one.
[[nodiscard]] TrainingRecipe Resumed(TrainingRecipe given, const nlohmann::json& saved);

}  // namespace likeness
