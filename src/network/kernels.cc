#include "network/kernels.h"

#include <algorithm>
#include <array>
#include <cstring>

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
  sum = hn::RearrangeToOddPlusEven(even, odd);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE2
  // Else GCC takes all the products first, and runs out of registers.
  asm volatile("" : "+v"(sum.raw));
#endif
  return sum;
}

// Every channel of some neighbouring outputs, each from the window that begins there.
template <int kPixels>
HWY_INLINE void Multiply(const std::array<const std::int16_t*, kPixels>& windows,
                         const Convolution& job, float input_scale, const Finish& finish,
                         Planes<float> output, int first) {
  const std::ptrdiff_t row_step = std::ptrdiff_t{job.input.width} * job.input.depth;
  const std::ptrdiff_t run = std::ptrdiff_t{2} * job.pairs;
  const std::ptrdiff_t depth = output.depth;
  const std::int16_t* weights = job.weights;
  const Finish end = finish;  // A copy, which no store can change.
  for (std::ptrdiff_t channel = 0; channel < depth; channel += 2 * kLanes) {
    std::array<hn::Vec<Sums>, std::size_t{2} * kPixels> sums;
#pragma GCC unroll 12
    for (hn::Vec<Sums>& sum : sums) sum = hn::Zero(kSums);
    for (std::ptrdiff_t row = 0; row < job.rows; ++row) {
      for (std::ptrdiff_t at = row * row_step, last = at + run; at != last;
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
      if (2 * kLanes > kChannelStep && at == depth) break;
      const auto scale = hn::Mul(hn::LoadU(kFloats, end.scale + at), hn::Set(kFloats, input_scale));
      const auto bias = hn::LoadU(kFloats, end.bias + at);
      const auto slope = hn::LoadU(kFloats, end.slope + at);
#pragma GCC unroll 6
      for (int i = 0; i < kPixels; ++i) {
        const std::ptrdiff_t place = ((first + i) * depth) + at;
        auto value = hn::MulAdd(hn::ConvertTo(kFloats, sums[(half * kPixels) + i]), scale, bias);
        if (end.addend != nullptr) value = hn::Add(value, hn::LoadU(kFloats, end.addend + place));
        hn::StoreU(Activate(value, slope), kFloats, output.values + place);
      }
    }
  }
}

// The last block may overlap the one before.
HWY_INLINE void ForEachBlock(int pixels, const auto& whole, const auto& single) {
  int done = 0;
  for (; done + kBlock <= pixels; done += kBlock) whole(done);
  if (pixels > kBlock && pixels - done > 3) {
    whole(pixels - kBlock);
    return;
  }
  for (; done < pixels; ++done) single(done);
}

template <int kPixels>
HWY_NOINLINE void WindowPixels(const Convolution& job, float scale, const Finish& finish,
                               Planes<float> output, int first) {
  std::array<const std::int16_t*, kPixels> windows{};
  for (std::ptrdiff_t i = 0, y = first / output.width, x = first % output.width; i < kPixels; ++i) {
    windows[i] = job.input.At(y * job.stride, x * job.stride);
    if (++x == output.width) {
      x = 0;
      ++y;
    }
  }
  Multiply<kPixels>(windows, job, scale, finish, output, first);
}

void Windows(const Convolution& job, float scale, const Finish& finish, Planes<float> output) {
  ForEachBlock(
      output.height * output.width,
      [&](int first) { WindowPixels<kBlock>(job, scale, finish, output, first); },
      [&](int first) { WindowPixels<1>(job, scale, finish, output, first); });
}

// Some pixels are rounded on a scale of their own, and multiplied while they are in the cache.
template <int kPixels>
HWY_NOINLINE void PointPixels(const Pointwise& job, const Finish& finish, Planes<float> output,
                              int first) {
  const std::ptrdiff_t depth = job.input.depth;
  const float* values = job.input.At(0, first);
  const float largest = std::max(Largest(values, kPixels * depth), kNothing);
  ToShorts(values, kPixels * depth, job.largest_integer / largest, job.scratch);
  std::array<const std::int16_t*, kPixels> windows{};
  for (int i = 0; i < kPixels; ++i) windows[i] = job.scratch + (i * depth);
  Multiply<kPixels>(windows, {.weights = job.weights, .rows = 1, .pairs = job.input.depth / 2},
                    largest / job.largest_integer, finish, output, first);
}

void Points(const Pointwise& job, const Finish& finish, Planes<float> output) {
  ForEachBlock(
      output.height * output.width,
      [&](int first) { PointPixels<kBlock>(job, finish, output, first); },
      [&](int first) { PointPixels<1>(job, finish, output, first); });
}

// One row of the windows of some neighbours, which share the columns that they load.
template <int kStride, int kPixels>
HWY_INLINE void AddRow(const float* row, int width, const float* weights, std::ptrdiff_t depth,
                       int first, std::array<hn::Vec<Floats>, kPixels>& sums) {
  const std::array<hn::Vec<Floats>, 3> taps = {hn::LoadU(kFloats, weights),
                                               hn::LoadU(kFloats, weights + depth),
                                               hn::LoadU(kFloats, weights + (2 * depth))};
  constexpr int kColumns = ((kPixels - 1) * kStride) + 3;
#pragma GCC unroll 16
  for (int column = 0; column < kColumns; ++column) {
    const int x = (first * kStride) - 1 + column;
    if ((column == 0 && x < 0) || (column == kColumns - 1 && x == width)) continue;
    const auto values = hn::LoadU(kFloats, row + (x * depth));
#pragma GCC unroll 8
    for (int i = 0; i < kPixels; ++i) {
      const int tap = column - (i * kStride);
      if (tap >= 0 && tap < 3) sums[i] = hn::MulAdd(values, taps[tap], sums[i]);
    }
  }
}

// Every channel of those neighbours.
template <int kStride, int kPixels>
HWY_INLINE void DepthwisePixels(const std::array<const float*, 3>& rows, int width,
                                const float* weights, Finish finish, std::ptrdiff_t depth,
                                int first, float* output) {
  for (std::ptrdiff_t channel = 0; channel < depth; channel += kLanes) {
    std::array<hn::Vec<Floats>, kPixels> sums;
#pragma GCC unroll 8
    for (hn::Vec<Floats>& sum : sums) sum = hn::LoadU(kFloats, finish.bias + channel);
#pragma GCC unroll 3
    for (int row = 0; row < 3; ++row) {
      AddRow<kStride, kPixels>(rows[row] + channel, width, weights + (3 * depth * row) + channel,
                               depth, first, sums);
    }
    const auto slope = hn::LoadU(kFloats, finish.slope + channel);
#pragma GCC unroll 8
    for (int i = 0; i < kPixels; ++i)
      hn::StoreU(Activate(sums[i], slope), kFloats, output + ((first + i) * depth) + channel);
  }
}

template <int kStride>
void DepthwiseRows(const Depthwise& job, const Finish& finish, Planes<float> output) {
  const Planes<const float> input = job.input;
  for (int y = 0; y < output.height; ++y) {
    std::array<const float*, 3> rows{};
    for (int row = 0, from = ((job.first_row + y) * kStride) - 1; row < 3; ++row, ++from)
      rows[row] = from >= 0 && from < input.height ? input.At(from, 0) : job.zeros;
    int x = 0;
    const auto take = [&]<int kPixels>() HWY_ATTR {
      for (; x + kPixels <= output.width; x += kPixels)
        DepthwisePixels<kStride, kPixels>(rows, input.width, job.weights, finish, input.depth, x,
                                          output.At(y, 0));
    };
    if (output.width % 4 != 0 || output.width % 7 == 0) take.template operator()<7>();
    take.template operator()<4>();
    take.template operator()<1>();
  }
}

void Channels(const Depthwise& job, const Finish& finish, Planes<float> output) {
  (job.stride == 1 ? DepthwiseRows<1> : DepthwiseRows<2>)(job, finish, output);
}

}  // namespace
}  // namespace likeness::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace likeness::kernels {

HWY_EXPORT(Panel);
HWY_EXPORT(Largest);
HWY_EXPORT(ToShorts);
HWY_EXPORT(Windows);
HWY_EXPORT(Points);
HWY_EXPORT(Channels);

int PanelWidth() { return HWY_DYNAMIC_DISPATCH(Panel)(); }

float LargestMagnitude(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(Largest)(values.data(), std::ssize(values));
}

void Quantize(std::span<const float> values, float factor, std::int16_t* integers) {
  HWY_DYNAMIC_DISPATCH(ToShorts)(values.data(), std::ssize(values), factor, integers);
}

void Convolve(const Convolution& job, float scale, const Finish& finish, Planes<float> output) {
  HWY_DYNAMIC_DISPATCH(Windows)(job, scale, finish, output);
}

void Convolve(const Pointwise& job, const Finish& finish, Planes<float> output) {
  HWY_DYNAMIC_DISPATCH(Points)(job, finish, output);
}

void Convolve(const Depthwise& job, const Finish& finish, Planes<float> output) {
  HWY_DYNAMIC_DISPATCH(Channels)(job, finish, output);
}

}  // namespace likeness::kernels
#endif
