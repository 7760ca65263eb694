#pragma once

#include <span>
#include <vector>

#include "likeness/evaluate.h"
#include "match/comparator.h"
#include "match/impostor_curve.h"

namespace likeness {

// The main faces of many people.
struct Crowd {
  Rows features;
  std::vector<std::size_t> owners;  // For each row, counting from 0 and rising.
  std::size_t people = 0;
  std::vector<PhotoFailure> failures;
};

// Takes a few photos of each person, and a few thousand in all: more would add little but time.
[[nodiscard]] Crowd EmbedCrowd(const Engine& engine, std::span<const PersonPhotos> people,
                               const Progress& progress);

// From all pairs of different people. Throws kInvalidData if they are too few.
[[nodiscard]] ImpostorCurve FitImpostors(const Comparator& comparator, const Crowd& crowd);

}  // namespace likeness
