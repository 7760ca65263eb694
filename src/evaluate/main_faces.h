#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "likeness/dataset.h"
#include "likeness/engine.h"
#include "likeness/parallel.h"
#include "match/comparator.h"

namespace likeness {

// An entry or row for each photo. The rows of a face that was not found mean nothing.
struct MainFaces {
  struct Entry {
    bool found = false;
    Face face;
    Flaw flaw = Flaw::kNone;
  };
  std::vector<Entry> entries;
  Rows plain;
  Rows with_mirror;
  std::vector<PhotoFailure> failures;  // A photo with no face is one.
  std::size_t cached = 0;
  std::string cache_problem;
};

[[nodiscard]] Error NoFaceIn(const std::filesystem::path& photo);

// Of a data set that has embeddings. Throws kInvalidData.
[[nodiscard]] MainFaces ReadyFaces(const Dataset& dataset);

// `cache` is a folder, or empty.
[[nodiscard]] MainFaces EmbedMainFaces(const Engine& engine,
                                       std::span<const std::filesystem::path> photos,
                                       const std::filesystem::path& cache,
                                       const Progress& progress);

}  // namespace likeness
