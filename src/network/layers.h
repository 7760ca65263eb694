#pragma once

#include <hwy/aligned_allocator.h>

#include <functional>
#include <span>
#include <vector>

#include "network/kernels.h"

// The layers of an IntegerNetwork. Between them, values are floats.
namespace likeness::layers {

// Memory that only grows, so that a run allocates none once it has met its size.
template <class Value>
class Buffer {
 public:
  Value* Take(std::size_t count) {
    if (count > capacity_) values_ = hwy::AllocateAligned<Value>(capacity_ = count);
    return values_.get();
  }

 private:
  hwy::AlignedFreeUniquePtr<Value[]> values_;  // NOLINT(modernize-avoid-c-arrays): Highway's own.
  std::size_t capacity_ = 0;
};

struct Tensor : kernels::Planes<float> {
  void Resize(int new_height, int new_width, int new_depth);
  Buffer<float> buffer;
};

struct Operands {
  const Tensor& first;
  const Tensor& second;
  Tensor& output;
  Buffer<std::int16_t>& scratch;
};
using Layer = std::function<void(const Operands&)>;

[[nodiscard]] int DepthFor(int channels);

struct Window {
  int height = 1;
  int width = 1;
  int stride = 1;
  int padding = 0;
  // The window takes the whole input, as one row.
  bool flat = false;
};

// What follows a sum, as in kernels::Finish, with a value for each channel.
struct Ending {
  explicit Ending(int channels) : scale(channels, 1), bias(channels, 0), slope(channels, 1) {}
  std::vector<float> scale;
  std::vector<float> bias;
  std::vector<float> slope;
};

// `weights` lie as [output][input][row][column]. `depth` is the input's.
[[nodiscard]] Layer Convolution(std::span<const float> weights, Window window, int depth,
                                Ending ending);
[[nodiscard]] Layer Depthwise(std::span<const float> weights, int stride, Ending ending);

// With no padding. A window of no height spans the plane.
[[nodiscard]] Layer Pool(Window window, bool largest);
// `slope` as in Ending.
[[nodiscard]] Layer Sum(std::vector<float> slope);
// Adds zeros below, to the right and in depth.
[[nodiscard]] Layer Pad(int rows, int columns, int depth);
// Each pixel becomes four.
[[nodiscard]] Layer Enlarge();

}  // namespace likeness::layers
