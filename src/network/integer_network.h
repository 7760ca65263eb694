#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "network/graph.h"
#include "network/layers.h"

namespace likeness {

// Runs a convolutional network with its products in 16-bit integers, of which a CPU does twice as
// many as of floats. docs/performance.md compares the results. Safe to share between threads.
class IntegerNetwork {
 public:
  // Null for a graph that has an operator, or a use of one, that this does not.
  [[nodiscard]] static std::unique_ptr<IntegerNetwork> Compile(const Graph::Foreign& graph);

  // As Network::Run, for one image in NCHW. Throws std::invalid_argument.
  [[nodiscard]] std::vector<std::vector<float>> Run(std::span<const float> input,
                                                    const Shape& shape) const;

 private:
  class Compiler;

  // Tensors go by the number of the slot that holds them. The input is in the first.
  struct Step {
    layers::Layer layer;
    int first;
    std::optional<int> second;
    int output;
  };
  struct Output {
    int slot;
    int channels;
    bool sigmoid;
  };
  struct Workspace {
    std::vector<layers::Tensor> slots;
    layers::Scratch scratch;
  };

  std::vector<Step> steps_;
  std::vector<Output> outputs_;
  int slots_ = 1;

  mutable std::mutex mutex_;
  mutable std::vector<Workspace> idle_;
};

}  // namespace likeness
