#pragma once

#include <hwy/aligned_allocator.h>

#include <functional>
#include <optional>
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

struct Scratch {
  Buffer<std::int16_t> integers;
  Tensor band;
  std::vector<float> zeros;
};

struct Operands {
  const Tensor& first;
  const Tensor* second;  // Null for none. A convolution adds it to its sums.
  Tensor& output;
  Scratch& scratch;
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

  [[nodiscard]] bool is_point() const {
    return height * width * stride == 1 && padding == 0 && !flat;
  }
};

// What follows a sum, as in kernels::Finish, with a value for each channel.
struct Ending {
  explicit Ending(int channels) : scale(channels, 1), bias(channels, 0), slope(channels, 1) {}
  std::vector<float> scale;
  std::vector<float> bias;
  std::vector<float> slope;
};

// 3 x 3 on each channel by itself, with a padding of 1.
class Depthwise {
 public:
  Depthwise(std::span<const float> weights, int stride, Ending ending);

  void operator()(const Operands& operands) const;
  // The size of the output, with no values.
  [[nodiscard]] kernels::Planes<float> SizeFor(const Tensor& input) const;
  void FillBand(const Operands& operands, int first_row, kernels::Planes<float> band) const;

 private:
  int stride_;
  Ending ending_;
  hwy::AlignedVector<float> weights_;
};

// `weights` lie as [output][input][row][column]. `depth` is the input's. A window of one pixel may
// take its input through `before`, a few rows at a time, which then never leave the cache.
[[nodiscard]] Layer Convolution(std::span<const float> weights, Window window, int depth,
                                Ending ending, std::optional<Depthwise> before = {});

// With no padding. A window of no height spans the plane.
[[nodiscard]] Layer Pool(Window window, bool largest);
// `slope` as in Ending.
[[nodiscard]] Layer Sum(std::vector<float> slope);
// Adds zeros below, to the right and in depth.
[[nodiscard]] Layer Pad(int rows, int columns, int depth);
// Each pixel becomes four.
[[nodiscard]] Layer Enlarge();

}  // namespace likeness::layers
