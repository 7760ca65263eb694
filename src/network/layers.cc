#include "network/layers.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace likeness::layers {
namespace {

int OutputSide(int side, int window, int stride, int padding) {
  if (side + (2 * padding) < window)
    throw std::invalid_argument("a window is larger than its input");
  return 1 + ((side + (2 * padding) - window) / stride);
}

kernels::Finish FinishOf(const Ending& ending) {
  return {ending.scale.data(), ending.bias.data(), ending.slope.data()};
}

void Deepen(Ending& ending) {
  for (std::vector<float>* values : {&ending.scale, &ending.bias, &ending.slope})
    values->resize(DepthFor(static_cast<int>(values->size())));
}

// Both weights and inputs are rounded to 16-bit integers, and share the 31 bits of a sum so that no
// input can overflow it. The inputs' scale is taken from each tensor as it comes, so nothing is
// calibrated and nothing is clipped.
class IntegerConvolution {
 public:
  IntegerConvolution(std::span<const float> weights, Window window, int depth, Ending ending)
      : window_(window), pairs_(((window.width * depth) + 1) / 2), ending_(std::move(ending)) {
    const std::size_t outputs = ending_.bias.size();
    const std::size_t taps = weights.size() / outputs;
    // About where the two rounding errors are equal.
    largest_input_ =
        std::min<float>(std::sqrt(25.0F * INT32_MAX / static_cast<float>(taps)), INT16_MAX - 1);
    Deepen(ending_);

    const std::size_t panel = kernels::PanelWidth();
    const std::size_t panel_size = panel * window.height * pairs_ * 2;
    std::vector<std::size_t> places;  // Of each tap, for a panel's first channel.
    for (std::size_t input = 0; places.size() < taps; ++input) {
      for (std::size_t row = 0; std::cmp_less(row, window.height); ++row) {
        for (std::size_t column = 0; std::cmp_less(column, window.width); ++column) {
          const std::size_t at = (column * depth) + input;
          places.push_back((((row * pairs_) + (at / 2)) * panel * 2) + (at % 2));
        }
      }
    }
    weights_.resize((ending_.bias.size() + panel - 1) / panel * panel_size);
    std::vector<std::int16_t> integers(taps);
    for (std::size_t output = 0; output < outputs; ++output) {
      const std::span own = weights.subspan(output * taps, taps);
      const float total = Eigen::VectorXf::Map(own.data(), std::ssize(own)).lpNorm<1>();
      if (total < kNothing) continue;
      // Rounding can add a half to each weight.
      const float room =
          (0.999F * INT32_MAX / (largest_input_ + 1)) - (static_cast<float>(taps) / 2);
      const float factor = std::min(room / total, (INT16_MAX - 1) / kernels::LargestMagnitude(own));
      kernels::Quantize(own, factor, integers.data());
      std::int16_t* first = &weights_[(output / panel * panel_size) + (output % panel * 2)];
      for (std::size_t tap = 0; tap < taps; ++tap) first[places[tap]] = integers[tap];
      ending_.scale[output] /= factor;
    }
  }

  void operator()(const Operands& operands) const {
    const auto [height, width, stride, padding, flat] = window_;
    kernels::Planes<float> input = operands.first;
    if (flat) input.width *= std::exchange(input.height, 1);
    operands.output.Resize(OutputSide(input.height, height, stride, padding),
                           OutputSide(input.width, width, stride, padding),
                           static_cast<int>(ending_.bias.size()));
    const float factor =
        largest_input_ /
        std::max(kernels::LargestMagnitude({input.values, input.size()}), kNothing);
    kernels::Planes<std::int16_t> padded = {nullptr, input.height + (2 * padding),
                                            input.width + (2 * padding), input.depth};
    padded.values = operands.scratch.Take(padded.size() + 1);
    padded.values[padded.size()] = 0;
    if (padding == 0) {
      kernels::Quantize({input.values, input.size()}, factor, padded.values);
    } else {
      std::fill_n(padded.values, padded.size(), 0);
      for (int y = 0; y < input.height; ++y)
        kernels::Quantize({input.At(y, 0), input.At(y + 1, 0)}, factor,
                          padded.At(y + padding, padding));
    }
    kernels::Convolve({{padded.values, padded.height, padded.width, padded.depth},
                       1 / factor,
                       weights_.data(),
                       height,
                       pairs_,
                       stride},
                      FinishOf(ending_), operands.output);
  }

 private:
  static constexpr float kNothing = 1e-20F;

  Window window_;
  int pairs_;
  Ending ending_;
  float largest_input_;
  hwy::AlignedVector<std::int16_t> weights_;
};

}  // namespace

void Tensor::Resize(int new_height, int new_width, int new_depth) {
  height = new_height;
  width = new_width;
  depth = new_depth;
  values = buffer.Take(size());
}

int DepthFor(int channels) {
  return (channels + kernels::kChannelStep - 1) / kernels::kChannelStep * kernels::kChannelStep;
}

Layer Convolution(std::span<const float> weights, Window window, int depth, Ending ending) {
  return IntegerConvolution(weights, window, depth, std::move(ending));
}

Layer Depthwise(std::span<const float> weights, int stride, Ending ending) {
  constexpr std::size_t kTaps = 9;
  Deepen(ending);
  const std::size_t depth = ending.bias.size();
  hwy::AlignedVector<float> by_tap(kTaps * depth);
  for (std::size_t i = 0; i < weights.size(); ++i)
    by_tap[(i % kTaps * depth) + (i / kTaps)] = weights[i] * ending.scale[i / kTaps];
  return [=](const Operands& operands) {
    const Tensor& input = operands.first;
    operands.output.Resize(OutputSide(input.height, 3, stride, 1),
                           OutputSide(input.width, 3, stride, 1), input.depth);
    kernels::ConvolveDepthwise({input.values, input.height, input.width, input.depth},
                               by_tap.data(), stride, FinishOf(ending), operands.output);
  };
}

Layer Pool(Window window, bool largest) {
  return [=](const Operands& operands) {
    const Tensor& input = operands.first;
    Tensor& output = operands.output;
    const auto [height, width, stride, padding, flat] =
        window.height > 0 ? window : Window{input.height, input.width};
    output.Resize(OutputSide(input.height, height, stride, 0),
                  OutputSide(input.width, width, stride, 0), input.depth);
    using Step = Eigen::Array<float, kernels::kChannelStep, 1>;
    for (int pixel = 0; pixel < output.height * output.width; ++pixel) {
      const float* corner = input.At(pixel / output.width * stride, pixel % output.width * stride);
      for (int channel = 0; channel < input.depth; channel += kernels::kChannelStep) {
        Step pooled = Step::Constant(largest ? -HUGE_VALF : 0);
        for (int y = 0; y < height; ++y) {
          for (int x = 0; x < width; ++x) {
            const auto values = Step::Map(corner + (input.At(y, x) - input.values) + channel);
            pooled = largest ? Step(pooled.max(values)) : Step(pooled + values);
          }
        }
        Step::Map(output.At(0, pixel) + channel) =
            largest ? pooled : Step(pooled / static_cast<float>(height * width));
      }
    }
  };
}

Layer Sum(std::vector<float> slope) {
  slope.resize(DepthFor(static_cast<int>(slope.size())));
  return [=](const Operands& operands) {
    const auto& [first, second, output, scratch] = operands;
    if (first.width != second.width || first.size() != second.size())
      throw std::invalid_argument("the terms of a sum differ in size");
    output.Resize(first.height, first.width, first.depth);
    const auto pixels = [](const Tensor& tensor) {
      return Eigen::ArrayXXf::Map(tensor.values, tensor.depth,
                                  Eigen::Index{tensor.height} * tensor.width);
    };
    const auto sum = pixels(first) + pixels(second);
    pixels(output) =
        sum.max(0) + (sum.min(0).colwise() * Eigen::ArrayXf::Map(slope.data(), first.depth));
  };
}

Layer Pad(int rows, int columns, int depth) {
  return [=](const Operands& operands) {
    const auto& [input, unused, output, scratch] = operands;
    output.Resize(input.height + rows, input.width + columns, depth);
    std::fill_n(output.values, output.size(), 0.0F);
    for (int y = 0; y < input.height; ++y) {
      for (int x = 0; x < input.width; ++x)
        std::copy_n(input.At(y, x), input.depth, output.At(y, x));
    }
  };
}

Layer Enlarge() {
  return [](const Operands& operands) {
    const auto& [input, unused, output, scratch] = operands;
    output.Resize(2 * input.height, 2 * input.width, input.depth);
    for (int y = 0; y < output.height; ++y) {
      for (int x = 0; x < output.width; ++x)
        std::copy_n(input.At(y / 2, x / 2), input.depth, output.At(y, x));
    }
  };
}

}  // namespace likeness::layers
