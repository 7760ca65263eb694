#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "likeness/engine.h"
#include "likeness/evaluation.h"

// From labelled photos to a model pack; docs/training.md gives the methods and the defaults.
namespace likeness {

enum class TrainingMethod : std::uint8_t { kSiamese, kTriplet, kLiveness, kMetric };
enum class Architecture : std::uint8_t { kCompact, kKoch };
enum class Mining : std::uint8_t { kRandom, kSemiHard, kBatchHard };

// What is left unset takes its default or, in a resumed run, the value that it had.
struct TrainingRecipe {
  // The pack to build on: the frozen twin, the network to fine-tune, or that which gets liveness.
  std::optional<std::string> from;
  // Of a Siamese network from scratch.
  std::optional<Architecture> network;
  // Fine-tunes only the last so many layers.
  std::optional<int> layers;
  // Of triplets.
  std::optional<Mining> mining;
  std::optional<double> margin;
  // A batch holds so many people, with so many photos each.
  std::optional<int> people;
  std::optional<int> photos;
  std::optional<bool> augment;
  // Of liveness: leaves out the pack's own networks.
  std::optional<bool> alone;
  std::optional<int> seed;
  std::optional<int> steps;
  // These three may change when a run is resumed. The minutes are those of training alone, and the
  // patience is how many checks may pass with no gain.
  std::optional<double> minutes;
  std::optional<double> learning_rate;
  std::optional<int> patience;
};

// Of kMetric, which takes only `from`, `seed` and `minutes` from the TrainingRecipe. With `from`,
// the features are that pack's embeddings.
struct MetricRecipe {
  MetricLearner learner = MetricLearner::kSubSml;
  // Such as "lbp" or "sqrt-sift"; by default DefaultDescriptors.
  std::vector<std::string> descriptors;
  // Of each one's PCA.
  int dimensions = 400;
  bool whiten = false;
  // Else each value of a descriptor is first weighted by how well it tells people apart.
  bool plain_pca = false;
  // Of ITML, and of Sub-SML: see metric_learning.h.
  std::optional<double> slack_weight;
  std::optional<double> regularization;
  // The most for either; by default 25 for ITML.
  std::optional<int> iterations;
};

[[nodiscard]] const std::vector<std::string>& DefaultDescriptors();

struct TrainOptions {
  TrainingMethod method = TrainingMethod::kTriplet;
  // Of the new pack.
  std::string name;
  TrainingRecipe recipe;
  MetricRecipe metric;
  // Goes on from the checkpoint of an unfinished run of this name.
  bool resume = false;
  // These two are as in DatasetOptions.
  std::filesystem::path images;
  std::filesystem::path labels;
  // Keeps the embeddings of `from` between runs, as in EvaluateOptions.
  std::filesystem::path cache;
  // These three are as in EngineOptions. Without `from`, the model's detector finds the faces.
  std::string model;
  std::filesystem::path models_folder;
  int threads = 0;

  // Throws kInvalidArgument, naming the first bad field.
  void Check() const;
};

// One look at the validation people.
struct TrainingCheck {
  std::size_t step = 0;
  // The mean since the check before; 0 at step 0.
  double training_loss = 0;
  double validation_loss = 0;
  // How often a false pair outscores a true one. For liveness, the mean of APCER and BPCER.
  double validation_error = 0;
};

struct TrainingProgress {
  enum class Stage : std::uint8_t { kFindingFaces, kTraining, kMeasuring };
  Stage stage = Stage::kFindingFaces;
  // Photos, or steps; for a metric, descriptors.
  std::size_t done = 0;
  std::size_t total = 0;
  // While training.
  std::optional<double> seconds_left;
  // Set once for each check, when its checkpoint is safe.
  std::optional<TrainingCheck> check;
};

// Called often, from one thread at a time. Returns false to stop the run.
using TrainingObserver = std::function<bool(const TrainingProgress&)>;

// Under this share of true pairs, people would stand at a door trying again.
inline constexpr double kAcceptedAtADoor = 0.6;

struct TrainingSummary {
  enum class Ending : std::uint8_t { kFinished, kNoGain, kOutOfTime };
  struct Part {
    std::vector<std::string> people;
    std::size_t photos = 0;
  };
  struct Calibration {
    Threshold threshold;
    // Of the true pairs of the validation and held-out people.
    double true_accepts = 0;
  };
  struct MetricPart {
    // Of the descriptor, or the pack.
    std::string name;
    // Before and after PCA.
    int values = 0;
    int dimensions = 0;
    // In the fusion, for a score of unit deviation.
    double weight = 0;
    int iterations = 0;
    bool converged = true;
  };

  TrainingMethod method = TrainingMethod::kTriplet;
  ModelInfo pack;
  // The pack that `before` is of.
  std::string base;
  // No person is in two.
  Part training;
  Part validation;
  Part held_out;
  std::vector<PhotoFailure> failures;

  int seed = 0;
  // The same seed and planned steps give the same pack, on one machine with as many threads.
  std::size_t planned_steps = 0;
  std::size_t steps = 0;
  // Whose weights the pack has.
  std::size_t best_step = 0;
  Ending ending = Ending::kFinished;
  std::vector<TrainingCheck> checks;
  double seconds = 0;
  // While stepping, waits for data included.
  double images_per_second = 0;
  // Between the outputs of the exported network and LibTorch's. None for a frozen twin.
  std::optional<double> export_difference;
  // A metric has these two in place of steps and checks.
  std::vector<MetricPart> parts;
  std::size_t pairs = 0;

  // On the held-out people: the equal error rate; for liveness, the mean of APCER and BPCER. There
  // is no `before` for a network from scratch, or a pack that had no liveness.
  std::optional<double> error_before;
  double error_after = 0;
  // None for liveness, which keeps the calibration of its base.
  std::optional<Calibration> calibration;
  // Of liveness: whether a face must pass the base's own networks too.
  bool keeps_base_liveness = false;

  [[nodiscard]] bool worse() const { return error_before && error_after > *error_before; }
};

// Trains, exports, calibrates and installs a pack. `source` is a folder per person or a list of
// photos, as for ReadDataset; for a metric, anything that that reads; for liveness, a folder as for
// EvaluateLiveness. Throws kTrainingUnavailable for a network without LibTorch, and kInvalidData
// for too few people or photos. After kTrainingDiverged or kInterrupted, the last good checkpoint
// can be resumed.
TrainingSummary Train(const std::filesystem::path& source, const TrainOptions& options,
                      const TrainingObserver& observer = {});

// One page with the loss curves, which needs no other file and shows nobody's face or name.
void WriteReport(const TrainingSummary& summary, const std::filesystem::path& file);

}  // namespace likeness
