#include "network/graph.h"

#include <utility>

namespace likeness {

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

}  // namespace likeness
