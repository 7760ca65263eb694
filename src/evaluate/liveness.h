#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "likeness/evaluate.h"

// The two halves of EvaluateLiveness.
namespace likeness {

struct LivenessPhoto {
  std::filesystem::path photo;
  // The name of its folder, such as "attack".
  std::string kind;
  bool live = false;
};

[[nodiscard]] std::vector<LivenessPhoto> ListLivenessPhotos(const std::filesystem::path& folder);

[[nodiscard]] LivenessReport MeasureLiveness(const Engine& engine,
                                             std::span<const LivenessPhoto> photos,
                                             const Progress& progress);

}  // namespace likeness
