#include "network/kernels.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network/kernels.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace likeness::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kChannelStep>;
using Sums = hn::Rebind<std::int32_t, Floats>;
using Shorts = hn::Repartition<std::int16_t, Sums>;
constexpr Floats kFloats;
constexpr Sums kSums;
constexpr Shorts kShorts;
constexpr std::ptrdiff_t kLanes = hn::MaxLanes(kFloats);

HWY_INLINE hn::Vec<Floats> Activate(hn::Vec<Floats> value, hn::Vec<Floats> slope) {
  return hn::IfNegativeThenElse(value, hn::Mul(value, slope), value);
}

int Panel() { return 2 * kLanes; }

float Largest(const float* values, std::ptrdiff_t count) {
  std::array<hn::Vec<Floats>, 4> largest;
  largest.fill(hn::Zero(kFloats));
  std::ptrdiff_t i = 0;
  for (; i + (4 * kLanes) <= count; i += 4 * kLanes) {
    for (int j = 0; j < 4; ++j)
      largest[j] = hn::Max(largest[j], hn::Abs(hn::LoadU(kFloats, values + i + (j * kLanes))));
  }
  for (; i < count; i += kLanes)
    largest[0] = hn::Max(largest[0], hn::Abs(hn::LoadN(kFloats, values + i, count - i)));
  return hn::ReduceMax(kFloats,
                       hn::Max(hn::Max(largest[0], largest[1]), hn::Max(largest[2], largest[3])));
}

HWY_INLINE hn::Vec<Sums> Scaled(hn::Vec<Floats> values, float factor) {
  return hn::NearestInt(hn::Mul(values, hn::Set(kFloats, factor)));
}

void ToShorts(const float* values, std::ptrdiff_t count, float factor, std::int16_t* integers) {
  std::ptrdiff_t i = 0;
  for (; i + (2 * kLanes) <= count; i += 2 * kLanes) {
    hn::StoreU(hn::OrderedDemote2To(kShorts, Scaled(hn::LoadU(kFloats, values + i), factor),
                                    Scaled(hn::LoadU(kFloats, values + i + kLanes), factor)),
               kShorts, integers + i);
  }
  for (const hn::Rebind<std::int16_t, Sums> half; i < count; i += kLanes) {
    hn::StoreN(hn::DemoteTo(half, Scaled(hn::LoadN(kFloats, values + i, count - i), factor)), half,
               integers + i, count - i);
  }
}

// Adds the products of each pair of lanes. On x86 that is one instruction with VNNI, and else two.
HWY_INLINE hn::Vec<Sums> AddProducts(hn::Vec<Shorts> a, hn::Vec<Shorts> b, hn::Vec<Sums> sum) {
  hn::Vec<Sums> odd = hn::Zero(kSums);
  const hn::Vec<Sums> even = hn::ReorderWidenMulAccumulate(kSums, a, b, sum, odd);
  return hn::RearrangeToOddPlusEven(even, odd);
}

// Every channel of some neighbouring outputs. Six pixels by two vectors fill AVX2's registers.
template <int kPixels>
HWY_NOINLINE void ConvolvePixels(const Convolution& job, const Finish& finish, Planes<float> output,
                                 int first) {
  std::array<const std::int16_t*, kPixels> windows{};
  for (int i = 0, y = first / output.width, x = first % output.width; i < kPixels; ++i) {
    windows[i] = job.input.At(y * job.stride, x * job.stride);
    if (++x == output.width) {
      x = 0;
      ++y;
    }
  }
  const std::ptrdiff_t row_step = std::ptrdiff_t{job.input.width} * job.input.depth;
  const std::ptrdiff_t run = std::ptrdiff_t{2} * job.pairs;
  const std::int16_t* weights = job.weights;
  for (std::ptrdiff_t channel = 0; channel < output.depth; channel += 2 * kLanes) {
    std::array<hn::Vec<Sums>, std::size_t{2} * kPixels> sums;
#pragma GCC unroll 12
    for (hn::Vec<Sums>& sum : sums) sum = hn::Zero(kSums);
    for (std::ptrdiff_t row = 0; row < job.rows; ++row) {
      for (std::ptrdiff_t at = row * row_step, end = at + run; at != end;
           at += 2, weights += 4 * kLanes) {
        const hn::Vec<Shorts> low = hn::LoadU(kShorts, weights);
        const hn::Vec<Shorts> high = hn::LoadU(kShorts, weights + (2 * kLanes));
#pragma GCC unroll 6
        for (int i = 0; i < kPixels; ++i) {
          std::int32_t pair = 0;
          std::memcpy(&pair, windows[i] + at, sizeof pair);
          const hn::Vec<Shorts> values = hn::BitCast(kShorts, hn::Set(kSums, pair));
          sums[i] = AddProducts(values, low, sums[i]);
          sums[kPixels + i] = AddProducts(values, high, sums[kPixels + i]);
        }
      }
    }
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      const std::ptrdiff_t at = channel + (half * kLanes);
      if (2 * kLanes > kChannelStep && at == output.depth) break;
      const auto scale =
          hn::Mul(hn::LoadU(kFloats, finish.scale + at), hn::Set(kFloats, job.input_scale));
      const auto bias = hn::LoadU(kFloats, finish.bias + at);
      const auto slope = hn::LoadU(kFloats, finish.slope + at);
#pragma GCC unroll 6
      for (int i = 0; i < kPixels; ++i) {
        const auto value =
            hn::MulAdd(hn::ConvertTo(kFloats, sums[(half * kPixels) + i]), scale, bias);
        hn::StoreU(Activate(value, slope), kFloats, output.At(0, first + i) + at);
      }
    }
  }
}

void Dense(const Convolution& job, const Finish& finish, Planes<float> output) {
  constexpr int kPixels = 6;
  const int count = output.height * output.width;
  int done = 0;
  for (; done + kPixels <= count; done += kPixels)
    ConvolvePixels<kPixels>(job, finish, output, done);
  if (count > kPixels && count - done > 2) {
    ConvolvePixels<kPixels>(job, finish, output, count - kPixels);
    return;
  }
  for (; done < count; ++done) ConvolvePixels<1>(job, finish, output, done);
}

// Every channel of some neighbours in a row, which share the columns that they load.
template <int kStride, int kPixels>
HWY_INLINE void DepthwisePixels(const std::array<const float*, 3>& rows, int width,
                                const float* weights, const Finish& finish, std::ptrdiff_t depth,
                                int first, float* output) {
  for (std::ptrdiff_t channel = 0; channel < depth; channel += kLanes) {
    std::array<hn::Vec<Floats>, kPixels> sums;
#pragma GCC unroll 8
    for (hn::Vec<Floats>& sum : sums) sum = hn::LoadU(kFloats, finish.bias + channel);
#pragma GCC unroll 3
    for (int row = 0; row < 3; ++row) {
      std::array<hn::Vec<Floats>, 3> taps;
#pragma GCC unroll 3
      for (int tap = 0; tap < 3; ++tap)
        taps[tap] = hn::LoadU(kFloats, weights + (((3 * row) + tap) * depth) + channel);
      constexpr int kColumns = ((kPixels - 1) * kStride) + 3;
#pragma GCC unroll 16
      for (int column = 0; column < kColumns; ++column) {
        const int x = (first * kStride) - 1 + column;
        if ((column == 0 && x < 0) || (column == kColumns - 1 && x == width)) continue;
        const auto values = hn::LoadU(kFloats, rows[row] + (x * depth) + channel);
#pragma GCC unroll 8
        for (int i = 0; i < kPixels; ++i) {
          const int tap = column - (i * kStride);
          if (tap >= 0 && tap < 3) sums[i] = hn::MulAdd(values, taps[tap], sums[i]);
        }
      }
    }
    const auto slope = hn::LoadU(kFloats, finish.slope + channel);
#pragma GCC unroll 8
    for (int i = 0; i < kPixels; ++i)
      hn::StoreU(Activate(sums[i], slope), kFloats, output + ((first + i) * depth) + channel);
  }
}

template <int kStride>
void DepthwiseRows(Planes<const float> input, const float* weights, const Finish& finish,
                   Planes<float> output) {
  constexpr int kPixels = 7;
  const std::vector<float> zeros(std::size_t{1} * input.width * input.depth);
  for (int y = 0; y < output.height; ++y) {
    std::array<const float*, 3> rows{};
    for (int row = 0, from = (y * kStride) - 1; row < 3; ++row, ++from)
      rows[row] = from >= 0 && from < input.height ? input.At(from, 0) : zeros.data();
    int x = 0;
    for (; x + kPixels <= output.width; x += kPixels)
      DepthwisePixels<kStride, kPixels>(rows, input.width, weights, finish, input.depth, x,
                                        output.At(y, 0));
    for (; x < output.width; ++x)
      DepthwisePixels<kStride, 1>(rows, input.width, weights, finish, input.depth, x,
                                  output.At(y, 0));
  }
}

void Depthwise(Planes<const float> input, const float* weights, int stride, const Finish& finish,
               Planes<float> output) {
  (stride == 1 ? DepthwiseRows<1> : DepthwiseRows<2>)(input, weights, finish, output);
}

}  // namespace
}  // namespace likeness::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace likeness::kernels {

HWY_EXPORT(Panel);
HWY_EXPORT(Largest);
HWY_EXPORT(ToShorts);
HWY_EXPORT(Dense);
HWY_EXPORT(Depthwise);

int PanelWidth() { return HWY_DYNAMIC_DISPATCH(Panel)(); }

float LargestMagnitude(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(Largest)(values.data(), std::ssize(values));
}

void Quantize(std::span<const float> values, float factor, std::int16_t* integers) {
  HWY_DYNAMIC_DISPATCH(ToShorts)(values.data(), std::ssize(values), factor, integers);
}

void Convolve(const Convolution& job, const Finish& finish, Planes<float> output) {
  HWY_DYNAMIC_DISPATCH(Dense)(job, finish, output);
}

void ConvolveDepthwise(Planes<const float> input, const float* weights, int stride,
                       const Finish& finish, Planes<float> output) {
  HWY_DYNAMIC_DISPATCH(Depthwise)(input, weights, stride, finish, output);
}

}  // namespace likeness::kernels
#endif
