#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "network/graph.h"

namespace likeness {

enum class Arithmetic : std::uint8_t {
  // ONNX Runtime.
  kFloat,
  // As an IntegerNetwork, where that can run the model.
  kInteger,
  // The same for a model that Likeness wrote. Another's may need all of a float's range.
  kIntegerIfOwn,
};

// An ONNX model with one float input, run on the calling thread. Safe to share between threads.
class Network {
 public:
  // Throws kInvalidModel, naming the model as `name`.
  Network(const std::string& onnx, const std::string& name,
          Arithmetic arithmetic = Arithmetic::kFloat);
  Network(Network&&) noexcept;
  Network& operator=(Network&&) noexcept;
  ~Network();

  [[nodiscard]] bool uses_integers() const;

  // The shape in which the model takes one square colour image: NCHW or NHWC. Throws kInvalidModel
  // if it takes none of that size.
  [[nodiscard]] Shape ImageShape(int side) const;

  // The values of each output, in the model's order.
  [[nodiscard]] std::vector<std::vector<float>> Run(std::span<float> input,
                                                    const Shape& shape) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace likeness
