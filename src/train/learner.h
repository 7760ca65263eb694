#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "network/graph.h"
#include "train/lesson.h"

namespace likeness {

// What is learned, and how freely.
struct Student {
  Graph network;
  // Of a Siamese head: the logarithm of each weight, and then of the bias.
  std::vector<float> head;
  bool unit_head = false;
  // How many times the network's learning rate the head has.
  double head_pace = 1;
  double weight_decay = 0;
  // A pretrained network keeps its batch statistics. Its layers differ widely in scale, so each
  // learns at a rate in proportion to its weights, and the slower the later it comes.
  bool pretrained = false;
  // Only the last so many convolutions and dense layers learn.
  std::optional<int> layers;

  // Every number that training may change.
  [[nodiscard]] std::vector<std::span<float>> Values();
};

// Changes a Student's values in place, by AdamW. Inputs and outputs are batches, end to end.
class Learner {
 public:
  using Teacher = std::function<Lesson(std::span<const float> outputs)>;

  virtual ~Learner() = default;

  // As the exported network would.
  [[nodiscard]] virtual std::vector<float> Run(std::span<const float> inputs) = 0;
  [[nodiscard]] virtual double Loss(std::span<const float> outputs, const Lesson& lesson) = 0;
  // Returns the loss before the change. Steps count from 0.
  virtual double Step(std::span<const float> inputs, const Teacher& teach, std::size_t step,
                      double rate) = 0;
  // The optimiser's state.
  [[nodiscard]] virtual std::vector<std::span<float>> Moments() = 0;
};

// LibTorch is linked into a module of its own, which only those who train need to have.
class Torch {
 public:
  // Throws kTrainingUnavailable.
  [[nodiscard]] static Torch& Load();

  virtual ~Torch() = default;

  // The student must outlive it. With 0 threads, one a core.
  [[nodiscard]] virtual std::unique_ptr<Learner> Teach(Student& student, int threads) = 0;
};

}  // namespace likeness
