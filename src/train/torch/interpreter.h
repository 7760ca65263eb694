#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "network/graph.h"

namespace likeness {

// A tensor over memory that someone else owns.
[[nodiscard]] at::Tensor View(std::span<const float> values, const Shape& shape);

// Each row at unit length.
[[nodiscard]] at::Tensor Unit(const at::Tensor& rows);

// Runs a Graph with LibTorch's operators, so that one description of a network serves both for
// training and for export. Its tensors are views of the graph's own weights.
class Interpreter {
 public:
  // Only the last `layers` convolutions and dense layers, and what follows them, get gradients.
  Interpreter(Graph& graph, std::optional<int> layers);

  // From the input to the output.
  [[nodiscard]] const std::vector<at::Tensor>& parameters() const { return parameters_; }

  // With `batch_statistics`, batch normalisation uses those of `inputs`, and updates its own.
  [[nodiscard]] at::Tensor Run(std::span<const float> inputs, bool batch_statistics) const;

 private:
  const Graph& graph_;
  std::map<std::string, at::Tensor> constants_;
  std::vector<at::Tensor> parameters_;
};

}  // namespace likeness
