#pragma once

#include <optional>

#include "evaluate/subject.h"

namespace likeness {

// One-shot and open-set rates. Nothing with fewer than two people to enrol, or no known probe.
[[nodiscard]] std::optional<SearchRates> MeasureSearches(const Subject& subject,
                                                         float fixed_threshold);

}  // namespace likeness
