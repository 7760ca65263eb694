#pragma once

#include "likeness/dataset.h"
#include "likeness/evaluation.h"
#include "wire/results.h"

namespace likeness {

// docs/evaluate.md lists the fields.
[[nodiscard]] Json ToJson(const Evaluation& evaluation, const Dataset& dataset);

}  // namespace likeness
