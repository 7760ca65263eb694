#pragma once

#include <filesystem>

#include "likeness/dataset.h"
#include "train/course.h"

namespace likeness {

// Fits a metric, and writes its pack as `folder`. The job's photos are the items of `dataset`.
[[nodiscard]] TrainingSummary TrainMetric(const Job& job, const Dataset& dataset,
                                          const std::filesystem::path& folder,
                                          const Progress& fitting);

}  // namespace likeness
