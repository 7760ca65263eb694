#pragma once

#include <span>
#include <string>

#include "likeness/metric_learning.h"
#include "train/face_file.h"

// The hand-crafted descriptors of many photos.
namespace likeness {

// Cuts each face out as the descriptors take it, for a pack that finds faces as `engine` does.
[[nodiscard]] FaceFile FindFacesToDescribe(const std::filesystem::path& file,
                                           std::span<const std::filesystem::path> photos,
                                           const Engine& engine, const Progress& progress);

// A row for each photo. That of a missed face means nothing.
[[nodiscard]] Rows DescribeFaces(const FaceFile& faces, const std::string& descriptor, int threads,
                                 const Progress& progress);

}  // namespace likeness
