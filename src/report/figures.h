#pragma once

#include <string>

#include "likeness/evaluation.h"

namespace likeness {

// The histograms, the ROC and DET curves, and errors against the gallery's size, as HTML.
[[nodiscard]] std::string Figures(const Evaluation& evaluation);

}  // namespace likeness
