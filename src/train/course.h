#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "likeness/train.h"
#include "match/comparator.h"
#include "train/learner.h"
#include "train/random.h"

namespace likeness {

struct LabelledPhotos {
  std::vector<std::filesystem::path> photos;
  // For liveness, the name of the folder inside live/ or attack/; empty for a loose photo.
  std::vector<std::string> people;
  // For liveness alone.
  std::vector<bool> live;
};

// What every part of a run is given.
struct Job {
  const TrainOptions& options;
  const LabelledPhotos& data;
  // Of the pack that is built on.
  const Engine& base;
  std::filesystem::path workshop;
  // Each throws kInterrupted when the user has had enough.
  const Progress& finding;
  const Progress& measuring;

  [[nodiscard]] int seed() const { return options.recipe.seed.value_or(1); }
  // For the base's embeddings.
  [[nodiscard]] std::filesystem::path cache() const {
    return options.cache.empty() ? workshop : options.cache;
  }
  // With a pack that is not yet installed.
  [[nodiscard]] Engine Open(const std::filesystem::path& pack) const {
    return Engine({.model = pack.filename(),
                   .models_folder = pack.parent_path(),
                   .threads = options.threads});
  }
};

struct Batch {
  std::vector<float> inputs;
  // People, or classes.
  std::vector<std::int64_t> labels;

  void Add(const std::vector<float>& input, std::int64_t label) {
    inputs.append_range(input);
    labels.push_back(label);
  }
};

// What one method of training has of its own. Safe on several threads.
class Course {
 public:
  struct Pace {
    // These two are for a recipe that says nothing.
    std::size_t steps = 0;
    double rate = 0;
    // A later check, being further trained, wins if its error is less than this above the lowest.
    double chance = 0;
  };

  virtual ~Course() = default;

  [[nodiscard]] virtual Student Untrained() const = 0;
  [[nodiscard]] virtual Pace pace() const = 0;

  [[nodiscard]] virtual Batch Draw(Random& random) const = 0;
  [[nodiscard]] virtual Lesson Teach(const Batch& batch, const Rows& outputs,
                                     Random& random) const = 0;

  // Of the validation people, as they are.
  [[nodiscard]] virtual Batch Exam() const = 0;
  [[nodiscard]] virtual double ErrorOn(const Batch& exam, const Rows& outputs,
                                       const Student& student) const = 0;

  // Writes the pack as `folder`, and adds its people and its measurements to `summary`.
  virtual void Deliver(const Student& student, const std::string& onnx,
                       const std::filesystem::path& folder, TrainingSummary& summary) const = 0;
};

// Each finds the faces and deals the people. Throws kInvalidData if they are too few.
[[nodiscard]] std::unique_ptr<Course> PrepareRecognition(const Job& job);
[[nodiscard]] std::unique_ptr<Course> PrepareLiveness(const Job& job);

}  // namespace likeness
