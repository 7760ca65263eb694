// An .espdl file is a 16-byte header and a FlatBuffer shaped like ONNX, with NHWC activations.

#include <flatbuffers/flatbuffers.h>

#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>

#include "likeness/error.h"
#include "network/importers.h"

namespace likeness {
namespace {

namespace fb = flatbuffers;

constexpr std::size_t kHeaderBytes = 16;
constexpr std::int64_t kBlock = 16;  // Output channels are interleaved in blocks of this many.

// Field numbers.
constexpr int kModelGraph = 7;
constexpr int kGraphNodes = 0, kGraphTensors = 2;
constexpr int kNodeInputs = 0, kNodeOutputs = 1, kNodeType = 3, kNodeAttributes = 5;
constexpr int kAttributeName = 0, kAttributeIntegers = 11;
constexpr int kTensorShape = 0, kTensorType = 1, kTensorName = 6, kTensorBytes = 8,
              kTensorExponents = 13;
constexpr int kInt8 = 3;  // The other type in use is int32.

template <class T>
const T& Field(const fb::Table& table, int number) {
  return *table.GetPointer<const T*>(fb::FieldIndexToOffset(number));
}

template <class T>
const fb::Vector<fb::Offset<T>>& List(const fb::Table& table, int number) {
  return Field<fb::Vector<fb::Offset<T>>>(table, number);
}

Shape Integers(const fb::Table& table, int number) {
  const auto& list = Field<fb::Vector<std::int64_t>>(table, number);
  Shape values(list.size());
  std::memcpy(values.data(), list.Data(), values.size() * sizeof values[0]);
  return values;
}

Shape ListAttribute(const fb::Table& node, std::string_view name) {
  for (const fb::Table* attribute : List<fb::Table>(node, kNodeAttributes)) {
    if (Field<fb::String>(*attribute, kAttributeName).string_view() == name) {
      return Integers(*attribute, kAttributeIntegers);
    }
  }
  throw Error(ErrorCode::kInvalidModel, "an .espdl node lacks '" + std::string(name) + "'.");
}

struct Tensor {
  Shape shape;
  std::vector<float> values;  // In the file's order.
};

Tensor Dequantize(const fb::Table& table) {
  Tensor tensor{.shape = Integers(table, kTensorShape), .values = {}};
  tensor.values.resize(
      std::reduce(tensor.shape.begin(), tensor.shape.end(), std::int64_t{1}, std::multiplies()));
  const bool narrow = table.GetField<std::int32_t>(fb::FieldIndexToOffset(kTensorType), 0) == kInt8;
  const int exponent = static_cast<int>(Integers(table, kTensorExponents).front());
  const std::uint8_t* bytes = Field<fb::Vector<std::uint8_t>>(table, kTensorBytes).Data();
  for (std::size_t i = 0; i < tensor.values.size(); ++i) {
    const double integer = narrow ? fb::ReadScalar<std::int8_t>(bytes + i)
                                  : fb::ReadScalar<std::int32_t>(bytes + (4 * i));
    tensor.values[i] = static_cast<float>(std::ldexp(integer, exponent));
  }
  return tensor;
}

// From [outputs / 16][taps][inputs][16] to ONNX's [outputs][inputs][taps].
std::vector<float> Unblock(const std::vector<float>& blocked, std::int64_t outputs,
                           std::int64_t inputs) {
  const std::int64_t taps = std::ssize(blocked) / (outputs * inputs);
  std::vector<float> plain;
  plain.reserve(blocked.size());
  for (std::int64_t output = 0; output < outputs; ++output) {
    for (std::int64_t input = 0; input < inputs; ++input) {
      for (std::int64_t tap = 0; tap < taps; ++tap) {
        const std::int64_t row = ((((output / kBlock) * taps) + tap) * inputs) + input;
        plain.push_back(blocked[(row * kBlock) + (output % kBlock)]);
      }
    }
  }
  return plain;
}

// A Conv or a Gemm. The file gives a kernel's shape as [height, width, inputs, outputs], and a
// depthwise one's as [height, width, channels, 1].
std::string AddLinear(Graph& graph, const fb::Table& node, const std::string& input,
                      const Tensor& kernel, const Tensor& bias) {
  const bool depthwise = kernel.shape[3] == 1;
  const std::int64_t outputs = bias.shape[0];
  const std::int64_t inputs = depthwise ? 1 : kernel.shape[2];
  const bool dense = Field<fb::String>(node, kNodeType).string_view() == "Gemm";
  const Shape shape =
      dense ? Shape{outputs, inputs} : Shape{outputs, inputs, kernel.shape[0], kernel.shape[1]};
  const std::vector operands = {input,
                                graph.AddWeights(shape, Unblock(kernel.values, outputs, inputs)),
                                graph.AddWeights(bias.shape, bias.values)};
  if (dense) return graph.AddNode("Gemm", operands, {{"transB", 1}});
  return graph.AddNode("Conv", operands,
                       {{"group", depthwise ? outputs : 1},
                        {"pads", ListAttribute(node, "pads")},
                        {"strides", ListAttribute(node, "strides")}});
}

}  // namespace

Graph ImportEspdl(const std::string& file) {
  const auto& source =
      Field<fb::Table>(*fb::GetRoot<fb::Table>(file.data() + kHeaderBytes), kModelGraph);
  std::map<std::string, Tensor> tensors;
  for (const fb::Table* tensor : List<fb::Table>(source, kGraphTensors)) {
    tensors[Field<fb::String>(*tensor, kTensorName).str()] = Dequantize(*tensor);
  }

  Graph graph({1, 3, 112, 112}, {1, 512});
  const auto& nodes = List<fb::Table>(source, kGraphNodes);
  std::map<std::string, std::string> renamed = {
      {List<fb::String>(*nodes[0], kNodeInputs)[0]->str(), Graph::kInput}};
  for (const fb::Table* node : nodes) {
    const auto operand = [&](int i) { return List<fb::String>(*node, kNodeInputs)[i]->str(); };
    const std::string type = Field<fb::String>(*node, kNodeType).str();
    const std::string input = renamed.at(operand(0));
    std::string& output = renamed[List<fb::String>(*node, kNodeOutputs)[0]->str()];
    if (type == "Conv" || type == "Gemm") {
      output = AddLinear(graph, *node, input, tensors.at(operand(1)), tensors.at(operand(2)));
    } else if (type == "PRelu") {
      const Tensor& slope = tensors.at(operand(1));
      output = graph.AddNode(type, {input, graph.AddWeights(slope.shape, slope.values)});
    } else if (type == "Add") {
      output = graph.AddNode(type, {input, renamed.at(operand(1))});
    } else if (type == "Flatten") {
      output = graph.AddNode(type, {input});
    } else if (type == "Transpose") {
      output = input;  // It only leads to NCHW, which this graph has throughout.
    } else {
      throw Error(ErrorCode::kInvalidModel, "the .espdl operator '" + type + "' is not known.");
    }
  }
  return graph;
}

}  // namespace likeness
