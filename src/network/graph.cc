#include "network/graph.h"

#include <string_view>
#include <utility>

namespace likeness {
namespace {

// Writes protobuf fields. ONNX's own library cannot be installed beside the other dependencies, and
// ONNX Runtime's model editor saves files that fail ONNX's checker.
class Message {
 public:
  Message& Integer(unsigned field, std::int64_t value) {
    Varint(field << 3U);
    Varint(static_cast<std::uint64_t>(value));
    return *this;
  }
  Message& Integers(unsigned field, const Shape& values) {
    for (const std::int64_t value : values) Integer(field, value);
    return *this;
  }
  Message& Bytes(unsigned field, std::string_view value) {
    Varint((field << 3U) | 2U);
    Varint(value.size());
    bytes_ += value;
    return *this;
  }
  Message& Nested(unsigned field, const Message& value) { return Bytes(field, value.bytes_); }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  void Varint(std::uint64_t value) {
    for (; value >= 0x80U; value >>= 7U) bytes_ += static_cast<char>(value | 0x80U);
    bytes_ += static_cast<char>(value);
  }

  std::string bytes_;
};

// Numbers from onnx.proto.
namespace onnx {
constexpr int kFloat = 1, kInt64 = 7;          // TensorProto.DataType
constexpr int kOneInteger = 2, kIntegers = 7;  // AttributeProto.AttributeType
constexpr int kFileVersion = 7, kOperatorSet = 13;
}  // namespace onnx

Message ValueInfo(std::string_view name, const Shape& shape) {
  Message dimensions;
  for (const std::int64_t size : shape) dimensions.Nested(1, Message().Integer(1, size));
  const Message tensor = Message().Integer(1, onnx::kFloat).Nested(2, dimensions);
  return Message().Bytes(1, name).Nested(2, Message().Nested(1, tensor));
}

Message Attribute(std::string_view name, const std::variant<std::int64_t, Shape>& value) {
  Message attribute;
  attribute.Bytes(1, name);
  if (const auto* one = std::get_if<std::int64_t>(&value)) {
    return attribute.Integer(3, *one).Integer(20, onnx::kOneInteger);
  }
  return attribute.Integers(8, std::get<Shape>(value)).Integer(20, onnx::kIntegers);
}

template <class T>
Message Tensor(std::string_view name, const Shape& shape, const std::vector<T>& values) {
  return Message()
      .Integers(1, shape)
      .Integer(2, std::is_same_v<T, float> ? onnx::kFloat : onnx::kInt64)
      .Bytes(8, name)
      .Bytes(9, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

}  // namespace

Graph::Graph(Shape input, Shape output) : input_(std::move(input)), output_(std::move(output)) {}

std::string Graph::NextName() const {
  return "t" + std::to_string(constants_.size() + nodes_.size());
}

std::string Graph::AddWeights(Shape shape, std::vector<float> values) {
  return constants_.emplace_back(NextName(), std::move(shape), std::move(values)).name;
}

std::string Graph::AddIntegers(Shape values) {
  Shape shape = {std::ssize(values)};
  return constants_.emplace_back(NextName(), std::move(shape), std::move(values)).name;
}

std::string Graph::AddNode(std::string type, std::vector<std::string> inputs,
                           Attributes attributes) {
  return nodes_.emplace_back(std::move(type), std::move(inputs), NextName(), std::move(attributes))
      .output;
}

std::string Graph::ToOnnx() const {
  Message graph;
  for (const Node& node : nodes_) {
    Message message;
    for (const std::string& input : node.inputs) message.Bytes(1, input);
    message.Bytes(2, node.output).Bytes(4, node.type);
    for (const auto& [name, value] : node.attributes) message.Nested(5, Attribute(name, value));
    graph.Nested(1, message);
  }
  graph.Bytes(2, "likeness");
  for (const Constant& constant : constants_) {
    const auto write = [&](const auto& values) {
      return Tensor(constant.name, constant.shape, values);
    };
    graph.Nested(5, std::visit(write, constant.values));
  }
  graph.Nested(11, ValueInfo(kInput, input_)).Nested(12, ValueInfo(nodes_.back().output, output_));
  return Message()
      .Integer(1, onnx::kFileVersion)
      .Nested(7, graph)
      .Nested(8, Message().Integer(2, onnx::kOperatorSet))
      .bytes();
}

}  // namespace likeness
