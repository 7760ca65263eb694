#pragma once

#include "cli/console.h"
#include "likeness/dataset.h"
#include "likeness/evaluation.h"

namespace likeness::cli {

// docs/evaluate.md lists the fields.
[[nodiscard]] Json ToJson(const Evaluation& evaluation, const Dataset& dataset);

}  // namespace likeness::cli
