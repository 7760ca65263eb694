#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace likeness {

using Shape = std::vector<std::int64_t>;

// A float network of ONNX operators on NCHW tensors, with one input and one output. Importers build
// it by adding nodes in order; the last node gives the output.
class Graph {
 public:
  using Attributes = std::map<std::string, std::variant<std::int64_t, Shape>>;
  struct Constant {
    std::string name;
    Shape shape;
    std::variant<std::vector<float>, Shape> values;
  };
  struct Node {
    std::string type;
    std::vector<std::string> inputs;
    std::string output;
    Attributes attributes;
  };

  // The name by which nodes take the graph's input.
  static constexpr const char* kInput = "input";

  Graph(Shape input, Shape output);

  // Each returns the name of the new tensor.
  std::string AddWeights(Shape shape, std::vector<float> values);
  std::string AddIntegers(Shape values);
  std::string AddNode(std::string type, std::vector<std::string> inputs,
                      Attributes attributes = {});

  // The bytes of an ONNX file, which holds nothing particular to this CPU.
  [[nodiscard]] std::string ToOnnx() const;
  // Nothing for a file that ToOnnx did not write.
  [[nodiscard]] static std::optional<Graph> FromOnnx(std::string_view bytes);

  // What a Graph can hold of any ONNX file, under the file's own names. An attribute that is text
  // is kept as "name=text", and one of another kind as "name=?". Nothing for a file that is not
  // ONNX.
  struct Foreign;
  [[nodiscard]] static std::optional<Foreign> ReadAny(std::string_view bytes);

  [[nodiscard]] const Shape& input() const { return input_; }
  [[nodiscard]] const Shape& output() const { return output_; }
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  // Training changes their values.
  [[nodiscard]] std::span<Constant> constants() { return constants_; }

 private:
  [[nodiscard]] std::string NextName() const;

  Shape input_;
  Shape output_;
  std::vector<Constant> constants_;
  std::vector<Node> nodes_;
};

struct Graph::Foreign {
  // Whether ToOnnx wrote it.
  bool own = false;
  std::string input;
  Shape input_shape;  // With -1 for what is open.
  std::vector<std::string> outputs;
  std::vector<Node> nodes;
  // Floats lie in the file's own bytes, at any alignment.
  struct Values {
    Shape shape;
    std::string_view floats;
    Shape integers;
  };
  std::map<std::string, Values> constants;
};

}  // namespace likeness
