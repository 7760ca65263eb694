#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "likeness/dataset.h"
#include "likeness/engine.h"
#include "likeness/evaluation.h"
#include "likeness/metric.h"
#include "likeness/parallel.h"

namespace likeness {

struct EvaluateOptions {
  // Scores by this, and not as the pack does.
  std::optional<Metric> metric;
  // A raw threshold to judge as well.
  std::optional<float> threshold;
  // How many photos of each person searches enrol, unless the data set says which.
  std::size_t samples = 1;
  // Keeps embeddings in this folder between runs. Empty for none.
  std::filesystem::path cache;
  // 0 for one a core.
  int threads = 0;
};

// Measures a pack on each photo's main face, or scores ready embeddings as the pack would. Throws
// kInvalidData unless there are pairs of both kinds.
[[nodiscard]] Evaluation Evaluate(const Engine& engine, const Dataset& dataset,
                                  const EvaluateOptions& options = {},
                                  const Progress& progress = {});

// Ready embeddings from any source, by default by their cosine.
[[nodiscard]] Evaluation Evaluate(const Dataset& dataset, const EvaluateOptions& options = {},
                                  const Progress& progress = {});

// One page that needs no other file. It shows faces, so only its owner may read it.
void WriteReport(const Evaluation& evaluation, const Dataset& dataset,
                 const std::filesystem::path& file);

// Throws unless it ends in .html, so that a report never goes over the user's data. Call it before
// the long work.
void CheckReportFile(const std::filesystem::path& file);

// likeness/ in the user's cache folder.
[[nodiscard]] std::filesystem::path DefaultCacheFolder();
// Deletes the embeddings in a cache. Returns their size in bytes.
std::size_t ClearCache(const std::filesystem::path& folder);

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

}  // namespace likeness
