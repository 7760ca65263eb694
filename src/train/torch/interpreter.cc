#include "train/torch/interpreter.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/batch_norm.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/max_pool2d.h>

#include <algorithm>
#include <ranges>

#include "likeness/error.h"

namespace likeness {
namespace {

// Of an attribute that gives a measure for rows, and the same for columns.
std::int64_t Measure(const Graph::Node& node, const std::string& name, std::int64_t otherwise) {
  const auto found = node.attributes.find(name);
  if (found == node.attributes.end()) return otherwise;
  const auto* list = std::get_if<Shape>(&found->second);
  return list == nullptr ? std::get<std::int64_t>(found->second) : list->at(0);
}

at::Tensor Apply(const Graph::Node& node, const std::vector<at::Tensor>& in,
                 bool batch_statistics) {
  const std::string& type = node.type;
  const at::Tensor& x = in.at(0);
  const at::Tensor bias = in.size() > 2 ? in[2] : at::Tensor();
  const std::int64_t window = Measure(node, "kernel_shape", 1);
  const std::int64_t stride = Measure(node, "strides", 1);
  const std::int64_t padding = Measure(node, "pads", 0);
  if (type == "Conv")
    return at::conv2d(x, in.at(1), bias, stride, padding, 1, Measure(node, "group", 1));
  if (type == "Gemm") return at::linear(x, in.at(1), bias);
  if (type == "MatMul") return x.matmul(in.at(1));
  if (type == "BatchNormalization")
    return at::batch_norm(x, in.at(1), bias, in.at(3), in.at(4), batch_statistics, 0.1, 1e-5,
                          false);
  if (type == "Relu") return x.relu();
  if (type == "PRelu") return x.prelu(in.at(1).flatten());
  if (type == "Sigmoid") return x.sigmoid();
  if (type == "MaxPool") return at::max_pool2d(x, window, stride, padding);
  if (type == "AveragePool") return at::avg_pool2d(x, window, stride, padding, false, false);
  if (type == "GlobalAveragePool") return x.mean({2, 3}, true);
  if (type == "Add") return x + in.at(1);
  if (type == "Mul") return x * in.at(1);
  if (type == "Flatten") return x.flatten(1);
  if (type == "LpNormalization") return Unit(x);
  if (type == "Pad") {
    // ONNX lists each axis's start and then each end; LibTorch both of each, last axis first.
    const at::Tensor pads = in.at(1).view({2, -1}).t().flip(0).flatten();
    return at::constant_pad_nd(x, at::IntArrayRef(pads.data_ptr<std::int64_t>(), pads.numel()));
  }
  throw Error(ErrorCode::kInvalidModel,
              "the operator '" + type + "' cannot be trained. Start from a built-in pack.");
}

}  // namespace

at::Tensor View(std::span<const float> values, const Shape& shape) {
  return at::from_blob(const_cast<float*>(values.data()), std::ssize(values)).view(shape).detach();
}

at::Tensor Unit(const at::Tensor& rows) { return rows / rows.norm(2, 1, true).clamp_min(1e-12); }

Interpreter::Interpreter(Graph& graph, std::optional<int> layers) : graph_(graph) {
  for (auto& [name, shape, values] : graph.constants()) {
    auto* integers = std::get_if<Shape>(&values);
    constants_[name] = integers == nullptr ? View(std::get<std::vector<float>>(values), shape)
                                           : at::from_blob(integers->data(), shape, at::kLong);
  }
  int seen = 0;
  for (const Graph::Node& node : graph.nodes() | std::views::reverse) {
    if (seen == layers) break;
    if (node.type == "Conv" || node.type == "Gemm" || node.type == "MatMul") ++seen;
    // Any further inputs are batch statistics.
    for (const std::string& input : node.inputs | std::views::take(3)) {
      const auto constant = constants_.find(input);
      if (constant != constants_.end() && constant->second.is_floating_point())
        parameters_.push_back(constant->second.requires_grad_());
    }
  }
  std::ranges::reverse(parameters_);
}

at::Tensor Interpreter::Run(std::span<const float> inputs, bool batch_statistics) const {
  Shape shape = graph_.input();
  shape.front() = -1;
  at::Tensor top = View(inputs, shape);
  // oneDNN's convolutions then need not reorder their data at every layer.
  if (top.dim() == 4) top = top.contiguous(at::MemoryFormat::ChannelsLast);

  std::map<std::string, const Graph::Node*> last_use;
  for (const Graph::Node& node : graph_.nodes()) {
    for (const std::string& input : node.inputs) last_use[input] = &node;
  }
  std::map<std::string, at::Tensor> tensors = constants_;
  tensors[Graph::kInput] = top;
  for (const Graph::Node& node : graph_.nodes()) {
    std::vector<at::Tensor> operands;
    operands.reserve(node.inputs.size());
    for (const std::string& input : node.inputs) operands.push_back(tensors.at(input));
    for (const std::string& input : node.inputs) {
      if (last_use[input] == &node) tensors.erase(input);
    }
    top = tensors[node.output] = Apply(node, operands, batch_statistics);
  }
  return top;
}

}  // namespace likeness
