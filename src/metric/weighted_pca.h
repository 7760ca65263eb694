#pragma once

#include <span>

#include "likeness/metric_learning.h"

namespace likeness {

// A PCA of the rows that `pairs` name. If `weighted`, each feature is first scaled by how well it
// alone tells people apart: else most of a descriptor's variance is light and background. The
// scales are part of the components.
[[nodiscard]] Pca FitPcaOfPairs(const Rows& features, std::span<const LabelledPair> pairs,
                                const PcaOptions& options, bool weighted);

}  // namespace likeness
