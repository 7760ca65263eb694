#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace likeness {

using Shape = std::vector<std::int64_t>;

// A float network of ONNX operators on NCHW tensors, with one input and one output. Importers build
// it by adding nodes in order; the last node gives the output.
class Graph {
 public:
  using Attributes = std::map<std::string, std::variant<std::int64_t, Shape>>;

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

 private:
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

  [[nodiscard]] std::string NextName() const;

  Shape input_;
  Shape output_;
  std::vector<Constant> constants_;
  std::vector<Node> nodes_;
};

}  // namespace likeness
