#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "likeness/engine.h"
#include "likeness/parallel.h"

namespace likeness {

struct CalibrateOptions {
  // Measures, and stores nothing.
  bool dry_run = false;
};

struct CalibrationReport {
  // Two people with photos so alike that they seem to be one, and were not counted as strangers.
  struct SetAside {
    std::filesystem::path a;
    std::filesystem::path b;
    float score = 0;
  };
  struct Setting {
    Threshold threshold;
    // The share of these photos' true pairs that reach it. None if nobody has two.
    std::optional<double> true_accepts;
  };
  struct Change {
    // Of a search among so many people; 0 for a verification.
    std::size_t people = 0;
    // None for a pack that had no calibration.
    std::optional<Setting> before;
    Setting after;
  };

  std::size_t people = 0;
  std::size_t photos = 0;
  std::vector<PhotoFailure> failures;
  std::vector<SetAside> set_aside;
  bool for_pack = false;
  bool for_gallery = false;
  // The rarest rate of one comparison that the photos could show.
  double supported_rate = 0;
  // The verification comes first.
  std::vector<Change> changes;
};

// Measures how strangers score in a site's photos. That is stored with the engine's gallery, which
// is made if need be, and holds from the next decision. A pack from ModelLibrary::Add gets it too,
// if it has no calibration or the engine has no gallery; engines made afterwards decide with that.
// Throws kInvalidData for fewer than 5 people, or 30 for a pack, or too many doubtful labels.
CalibrationReport Calibrate(const Engine& engine, std::span<const PersonPhotos> people,
                            const CalibrateOptions& options = {}, const Progress& progress = {});

// Returns the gallery to its pack's own thresholds. False if it had no calibration.
bool ResetCalibration(const Engine& engine);

}  // namespace likeness
