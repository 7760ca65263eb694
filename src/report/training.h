#pragma once

#include <string>
#include <vector>

#include "likeness/train.h"
#include "report/tables.h"

namespace likeness {

// A few sentences, for a terminal or a page.
[[nodiscard]] std::vector<std::string> Headlines(const TrainingSummary& summary);
// A network's checks, or a metric's parts.
[[nodiscard]] TextTable Table(const TrainingSummary& summary);

}  // namespace likeness
