#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "likeness/engine.h"
#include "likeness/parallel.h"

namespace likeness {

struct MainFaces {
  std::vector<std::optional<EmbeddedFace>> faces;  // One for each photo; none for a failure.
  std::vector<PhotoFailure> failures;              // A photo with no face is one.
};

[[nodiscard]] MainFaces EmbedMainFaces(const Engine& engine,
                                       std::span<const std::filesystem::path> photos,
                                       const Progress& progress);

}  // namespace likeness
