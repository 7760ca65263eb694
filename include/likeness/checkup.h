#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "likeness/engine.h"
#include "likeness/parallel.h"

namespace likeness {

// What an operator should know about a gallery.
struct Checkup {
  struct LookAlikes {
    Person a;
    Person b;
    float score = 0;
  };
  struct Sample {
    Person person;
    // With no crop.
    SampleInfo sample;
    // Of a misfit: its best against the samples that do fit.
    float score = 0;
  };
  struct Calibration {
    std::string fitted_at;
    std::size_t people = 0;
    std::size_t photos = 0;
  };

  // Those who have a photo.
  std::size_t people = 0;
  std::size_t samples = 0;
  // Today's, for a search and for two photos.
  Threshold search;
  Threshold verification;
  std::optional<Calibration> calibration;
  // Pairs who pass either threshold as each other, the most alike first.
  std::vector<LookAlikes> look_alikes;
  std::vector<Sample> poor;
  std::vector<Sample> misfits;
};

// Compares every sample with every other, and changes nothing.
[[nodiscard]] Checkup CheckGallery(const Engine& engine, const Progress& progress = {});

}  // namespace likeness
