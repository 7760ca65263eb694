#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "likeness/engine.h"
#include "likeness/parallel.h"

namespace likeness {

struct PhotoPair {
  std::filesystem::path a;
  std::filesystem::path b;
  bool same = false;
  // From 0.
  int fold = 0;
};

// Reads a list in the form of LFW's pairs.txt, whose photos are images/Name/Name_0001.jpg. A list
// with no folds of its own is dealt into ten. Throws kInvalidData, naming the line.
[[nodiscard]] std::vector<PhotoPair> ReadPairs(const std::filesystem::path& list,
                                               const std::filesystem::path& images);

struct PairsReport {
  struct Fold {
    double accuracy = 0;
    // The best on the other folds.
    float threshold = 0;
  };
  // What Engine::Verify accepts, at its own threshold.
  struct Decisions {
    Threshold threshold;
    std::size_t true_accepts = 0;
    std::size_t false_accepts = 0;
  };

  // The mean over the folds, and its standard error.
  double accuracy = 0;
  double standard_error = 0;
  std::vector<Fold> folds;
  std::size_t same_pairs = 0;
  std::size_t different_pairs = 0;
  // Pairs with a photo in `failures`. Each counts as a wrong answer.
  std::size_t failed_pairs = 0;
  std::vector<PhotoFailure> failures;
  // None where the pack is not calibrated, or no pair could be compared.
  std::optional<Decisions> decisions;
};

// LFW's protocol, on each photo's main face. Needs two folds or more.
[[nodiscard]] PairsReport EvaluatePairs(const Engine& engine, std::span<const PhotoPair> pairs,
                                        const Progress& progress = {});

struct LivenessReport {
  struct Tally {
    std::size_t photos = 0;
    // As live. A photo with no face, or with one that is too close, is not.
    std::size_t accepted = 0;
    std::size_t without_face = 0;
    std::size_t too_close = 0;
  };
  Tally live;
  // By the name of their folder.
  std::map<std::string, Tally> attacks;
  // Files that could not be read, which count as having no face.
  std::vector<PhotoFailure> failures;
};

// Checks the main face of each photo in folder/live and folder/attack. docs/liveness.md lists other
// names for the two. Throws kNoLivenessModel or kInvalidData.
[[nodiscard]] LivenessReport EvaluateLiveness(const Engine& engine,
                                              const std::filesystem::path& folder,
                                              const Progress& progress = {});

struct CalibrationReport {
  std::size_t people = 0;
  std::size_t photos = 0;
  std::vector<PhotoFailure> failures;
  // Of a verification, by default.
  Threshold threshold;
};

// Measures how strangers score under a pack from ModelLibrary::Add, and stores that with the pack.
// Engines made afterwards can decide with it. Needs faces of 30 people or more.
CalibrationReport Calibrate(const Engine& engine, std::span<const PersonPhotos> people,
                            const Progress& progress = {});

}  // namespace likeness
