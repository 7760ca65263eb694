#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "models/manifest.h"
#include "train/course.h"

namespace likeness {

// The network that turns a face into features, and the faces in the form in which it takes them.
class Twin {
 public:
  struct Defaults {
    std::size_t people = 0;
    std::size_t photos = 0;
    double rate = 0;
    // The steps are those of so many passes over the photos, within these bounds.
    std::size_t passes = 0;
    std::size_t fewest_steps = 0;
    std::size_t most_steps = 0;
    // Of triplets.
    double margin = 0.2;
  };

  // As the job's recipe asks. Finds the faces. Throws kInvalidModel for a pack that cannot be
  // fine-tuned.
  [[nodiscard]] static std::unique_ptr<Twin> Prepare(const Job& job);

  virtual ~Twin() = default;

  [[nodiscard]] virtual Defaults defaults() const = 0;
  [[nodiscard]] virtual Student Untrained() const = 0;
  // Of the new pack, but for its weights.
  [[nodiscard]] virtual Manifest manifest() const = 0;

  [[nodiscard]] virtual bool Has(std::size_t photo) const = 0;
  // Augmented, where there is a generator.
  [[nodiscard]] virtual std::vector<float> Input(std::size_t photo, Random* random) const = 0;
  [[nodiscard]] virtual const std::vector<PhotoFailure>& failures() const = 0;
};

}  // namespace likeness
