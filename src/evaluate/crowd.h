#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "likeness/engine.h"
#include "likeness/parallel.h"
#include "match/comparator.h"

namespace likeness {

// The main faces of many people, with an entry or row for each face that was found.
struct Crowd {
  Rows plain;
  Rows with_mirror;
  std::vector<std::size_t> owners;  // Counting from 0, and rising.
  std::vector<std::filesystem::path> photos;
  std::vector<PhotoFailure> failures;

  [[nodiscard]] std::size_t people() const { return owners.empty() ? 0 : owners.back() + 1; }
};

// Takes a few photos of each person, and a few thousand in all: more would add little but time.
[[nodiscard]] std::vector<PersonPhotos> SampleCrowd(std::span<const PersonPhotos> people);

// `cache` is a folder, or empty.
[[nodiscard]] Crowd EmbedCrowd(const Engine& engine, std::span<const PersonPhotos> people,
                               const Progress& progress, const std::filesystem::path& cache = {});

}  // namespace likeness
