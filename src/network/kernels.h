#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// The loops of an IntegerNetwork, compiled for each kind of CPU and chosen at run time.
namespace likeness::kernels {

// A pixel has a multiple of this many values, of which those past its channels are 0.
inline constexpr int kChannelStep = 16;

// How many pixels are multiplied at once. Six by two vectors fill AVX2's registers.
inline constexpr int kBlock = 6;
// Smaller values count as this, so that nothing is divided by zero.
inline constexpr float kNothing = 1e-20F;

// Pixels in rows, each with `depth` values side by side.
template <class Value>
struct Planes {
  Value* values = nullptr;
  int height = 0;
  int width = 0;
  int depth = 0;

  [[nodiscard]] Planes<const Value> ToRead() const { return {values, height, width, depth}; }
  [[nodiscard]] std::size_t size() const { return std::size_t{1} * height * width * depth; }
  [[nodiscard]] Value* At(std::ptrdiff_t y, std::ptrdiff_t x) const {
    return values + (((y * width) + x) * depth);
  }
};

// For each output channel: sum x scale + bias + any addend, and that times `slope` where it is
// negative.
struct Finish {
  const float* scale;
  const float* bias;
  const float* slope;
  const float* addend = nullptr;  // Laid out as the output.
};

// How many output channels' weights lie side by side.
[[nodiscard]] int PanelWidth();

[[nodiscard]] float LargestMagnitude(std::span<const float> values);
// Each value times `factor`, rounded.
void Quantize(std::span<const float> values, float factor, std::int16_t* integers);

// `input` is padded already, and is read one value past its end. A row of the window is `pairs`
// pairs of values, and `weights` lie as [panel][row][pair][channel][2]. No sum may overflow.
struct Convolution {
  Planes<const std::int16_t> input;
  const std::int16_t* weights;
  int rows;
  int pairs;
  int stride;
};
void Convolve(const Convolution& job, float input_scale, const Finish& finish,
              Planes<float> output);

// The same for a window of one pixel, from floats. `scratch` has room for a block of them.
struct Pointwise {
  Planes<const float> input;
  const std::int16_t* weights;
  float largest_integer;
  std::int16_t* scratch;
};
void Convolve(const Pointwise& job, const Finish& finish, Planes<float> output);

// 3 x 3 in float, with a padding of 1 and a stride of 1 or 2. `weights` lie as [tap][channel], and
// have their scale in them. The output may be a band of the whole. There is no addend.
struct Depthwise {
  Planes<const float> input;
  const float* weights;
  int stride;
  int first_row;
  const float* zeros;  // A row of them.
};
void Convolve(const Depthwise& job, const Finish& finish, Planes<float> output);

}  // namespace likeness::kernels
