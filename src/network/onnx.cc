// A Graph as an ONNX file, and back.

#include <cstring>
#include <string_view>
#include <utility>

#include "likeness/error.h"
#include "network/graph.h"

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

// Reads protobuf fields, and passes over those of a fixed size. Throws std::out_of_range.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {
    while (!rest_.empty()) {
      const std::uint64_t key = Varint();
      if ((key & 1U) != 0) {
        rest_ = rest_.substr((key & 7U) == 1 ? 8 : 4);
        continue;
      }
      const std::uint64_t value = Varint();
      if ((key & 7U) == 0) {
        integers_[key >> 3U].push_back(static_cast<std::int64_t>(value));
      } else {
        bytes_[key >> 3U].push_back(rest_.substr(0, value));
        rest_ = rest_.substr(value);
      }
    }
  }

  const Shape& Integers(unsigned field) { return integers_[field]; }
  const std::vector<std::string_view>& All(unsigned field) { return bytes_[field]; }
  std::string Text(unsigned field) { return std::string(All(field).at(0)); }
  Fields Nested(unsigned field) { return Fields(All(field).at(0)); }

 private:
  std::uint64_t Varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.at(0));
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80U) break;
    }
    return value;
  }

  std::string_view rest_;
  std::map<std::uint64_t, Shape> integers_;
  std::map<std::uint64_t, std::vector<std::string_view>> bytes_;
};

// Numbers from onnx.proto.
namespace onnx {
constexpr int kFloat = 1, kInt64 = 7;                     // TensorProto.DataType
constexpr int kOneInteger = 2, kText = 3, kIntegers = 7;  // AttributeProto.AttributeType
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
Message TensorMessage(std::string_view name, const Shape& shape, const std::vector<T>& values) {
  return Message()
      .Integers(1, shape)
      .Integer(2, std::is_same_v<T, float> ? onnx::kFloat : onnx::kInt64)
      .Bytes(8, name)
      .Bytes(9, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

Shape ReadShape(Fields value_info) {
  Fields dimensions = value_info.Nested(2).Nested(1).Nested(2);
  Shape shape;
  for (const std::string_view size : dimensions.All(1)) {
    const Shape fixed = Fields(size).Integers(1);
    shape.push_back(fixed.empty() ? -1 : fixed.front());
  }
  return shape;
}

template <class T>
std::vector<T> ReadValues(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

Graph::Constant ReadConstant(Fields tensor) {
  Graph::Constant constant = {tensor.Text(8), tensor.Integers(1), {}};
  if (const std::string_view bytes = tensor.All(9).at(0);
      tensor.Integers(2).at(0) == onnx::kFloat) {
    constant.values = ReadValues<float>(bytes);
  } else {
    constant.values = ReadValues<std::int64_t>(bytes);
  }
  return constant;
}

Graph::Node ReadNode(Fields fields) {
  Graph::Node node = {
      fields.Text(4), {fields.All(1).begin(), fields.All(1).end()}, fields.Text(2), {}};
  for (const std::string_view bytes : fields.All(5)) {
    Fields attribute(bytes);
    const std::int64_t kind = attribute.Integers(20).at(0);
    std::string name = attribute.Text(1);
    if (kind != onnx::kOneInteger && kind != onnx::kIntegers)
      name += '=' + (kind == onnx::kText ? attribute.Text(4) : "?");
    auto& value = node.attributes[name] = attribute.Integers(8);
    if (kind == onnx::kOneInteger) value = attribute.Integers(3).at(0);
  }
  return node;
}

}  // namespace

std::optional<Graph> Graph::FromOnnx(std::string_view bytes) {
  Outcome<Graph> read = Attempt([&] {
    Fields fields = Fields(bytes).Nested(7);
    Graph graph(ReadShape(fields.Nested(11)), ReadShape(fields.Nested(12)));
    for (const std::string_view node : fields.All(1))
      graph.nodes_.push_back(ReadNode(Fields(node)));
    for (const std::string_view tensor : fields.All(5))
      graph.constants_.push_back(ReadConstant(Fields(tensor)));
    return graph;
  });
  // Writing it again shows that nothing was lost.
  if (!read || read->nodes_.empty() || read->ToOnnx() != bytes) return std::nullopt;
  return std::move(*read);
}

std::optional<Graph::Foreign> Graph::ReadAny(std::string_view bytes) {
  Outcome<Foreign> read = Attempt([&] {
    Fields fields = Fields(bytes).Nested(7);
    Foreign graph = {fields.Text(2) == "likeness", fields.Nested(11).Text(1),
                     ReadShape(fields.Nested(11))};
    for (const std::string_view output : fields.All(12))
      graph.outputs.push_back(Fields(output).Text(1));
    for (const std::string_view node : fields.All(1)) graph.nodes.push_back(ReadNode(Fields(node)));
    for (const std::string_view text : fields.All(5)) {
      Fields tensor(text);
      Foreign::Values& values = graph.constants[tensor.Text(8)] = {tensor.Integers(1)};
      if (tensor.All(9).empty()) continue;
      if (tensor.Integers(2).at(0) == onnx::kFloat) values.floats = tensor.All(9).front();
      if (tensor.Integers(2).at(0) == onnx::kInt64)
        values.integers = ReadValues<std::int64_t>(tensor.All(9).front());
    }
    return graph;
  });
  return read ? std::optional(std::move(*read)) : std::nullopt;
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
      return TensorMessage(constant.name, constant.shape, values);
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
