#pragma once

#include <string>
#include <vector>

#include "likeness/train.h"

namespace likeness {

// A few sentences, for a terminal or a page.
[[nodiscard]] std::vector<std::string> Headlines(const TrainingSummary& summary);

}  // namespace likeness
