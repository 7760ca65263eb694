#include "network/layers.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <numeric>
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

void CheckSameSize(const kernels::Planes<float>& a, const kernels::Planes<float>& b) {
  if (a.width != b.width || a.size() != b.size())
    throw std::invalid_argument("the terms of a sum differ in size");
}

void Deepen(Ending& ending) {
  for (std::vector<float>* values : {&ending.scale, &ending.bias, &ending.slope})
    values->resize(DepthFor(static_cast<int>(values->size())));
}

void PoolWindow(const Tensor& input, const float* corner, Window window, bool largest,
                float* output) {
  using Step = Eigen::Array<float, kernels::kChannelStep, 1>;
  for (int channel = 0; channel < input.depth; channel += kernels::kChannelStep) {
    Step pooled = Step::Constant(largest ? -HUGE_VALF : 0);
    for (int y = 0; y < window.height; ++y) {
      for (int x = 0; x < window.width; ++x) {
        const auto values = Step::Map(corner + (input.At(y, x) - input.values) + channel);
        pooled = largest ? Step(pooled.max(values)) : Step(pooled + values);
      }
    }
    if (!largest) pooled /= static_cast<float>(window.height * window.width);
    Step::Map(output + channel) = pooled;
  }
}

// Both weights and inputs are rounded to 16-bit integers, and share the 31 bits of a sum so that no
// input can overflow it. The inputs' scale is taken from them as they come, so nothing is
// calibrated and nothing is clipped.
class IntegerConvolution {
 public:
  IntegerConvolution(std::span<const float> weights, Window window, int depth, Ending ending,
                     std::optional<Depthwise> before)
      : window_(window),
        before_(std::move(before)),
        pairs_(((window.width * depth) + 1) / 2),
        ending_(std::move(ending)) {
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
      if (total < kernels::kNothing) continue;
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
    if (before_) input = before_->SizeFor(operands.first);
    if (flat) input.width *= std::exchange(input.height, 1);
    Tensor& output = operands.output;
    output.Resize(OutputSide(input.height, height, stride, padding),
                  OutputSide(input.width, width, stride, padding),
                  static_cast<int>(ending_.bias.size()));
    if (operands.second != nullptr) CheckSameSize(output, *operands.second);
    if (before_) {
      ByBands(*before_, input, operands);
    } else if (window_.is_point() && input.depth % 2 == 0) {
      ByPoints(input, 0, operands);
    } else {
      ByWindows(input, operands);
    }
  }

 private:
  [[nodiscard]] kernels::Finish FinishAt(int row, const Operands& operands) const {
    kernels::Finish finish = FinishOf(ending_);
    if (operands.second != nullptr) finish.addend = operands.second->At(row, 0);
    return finish;
  }

  void ByBands(const Depthwise& before, kernels::Planes<float> whole,
               const Operands& operands) const {
    const int rows =
        kernels::kBlock / std::gcd(whole.width, kernels::kBlock);  // So that blocks are whole.
    Tensor& band = operands.scratch.band;
    for (int row = 0; row < whole.height; row += rows) {
      band.Resize(std::min(rows, whole.height - row), whole.width, whole.depth);
      before.FillBand(operands, row, band);
      ByPoints(band, row, operands);
    }
  }

  void ByPoints(kernels::Planes<float> input, int row, const Operands& operands) const {
    std::int16_t* scratch =
        operands.scratch.integers.Take(std::size_t{kernels::kBlock} * input.depth);
    kernels::Convolve(
        kernels::Pointwise{input.ToRead(), weights_.data(), largest_input_, scratch},
        FinishAt(row, operands),
        {operands.output.At(row, 0), input.height, input.width, operands.output.depth});
  }

  void ByWindows(kernels::Planes<float> input, const Operands& operands) const {
    const int padding = window_.padding;
    const float factor =
        largest_input_ /
        std::max(kernels::LargestMagnitude({input.values, input.size()}), kernels::kNothing);
    kernels::Planes<std::int16_t> padded = {nullptr, input.height + (2 * padding),
                                            input.width + (2 * padding), input.depth};
    padded.values = operands.scratch.integers.Take(padded.size() + 1);
    std::fill_n(padded.values, padded.size() + 1, 0);
    for (int y = 0; y < input.height; ++y)
      kernels::Quantize({input.At(y, 0), input.At(y + 1, 0)}, factor,
                        padded.At(y + padding, padding));
    kernels::Convolve({padded.ToRead(), weights_.data(), window_.height, pairs_, window_.stride},
                      1 / factor, FinishAt(0, operands), operands.output);
  }

  Window window_;
  std::optional<Depthwise> before_;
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

Depthwise::Depthwise(std::span<const float> weights, int stride, Ending ending)
    : stride_(stride), ending_(std::move(ending)) {
  constexpr std::size_t kTaps = 9;
  Deepen(ending_);
  const std::size_t depth = ending_.bias.size();
  weights_.resize(kTaps * depth);
  for (std::size_t i = 0; i < weights.size(); ++i)
    weights_[(i % kTaps * depth) + (i / kTaps)] = weights[i] * ending_.scale[i / kTaps];
}

kernels::Planes<float> Depthwise::SizeFor(const Tensor& input) const {
  return {nullptr, OutputSide(input.height, 3, stride_, 1), OutputSide(input.width, 3, stride_, 1),
          input.depth};
}

void Depthwise::FillBand(const Operands& operands, int first_row,
                         kernels::Planes<float> band) const {
  const Tensor& input = operands.first;
  std::vector<float>& zeros = operands.scratch.zeros;
  zeros.resize(std::max(zeros.size(), input.size() / input.height));
  kernels::Convolve(
      kernels::Depthwise{input.ToRead(), weights_.data(), stride_, first_row, zeros.data()},
      FinishOf(ending_), band);
}

void Depthwise::operator()(const Operands& operands) const {
  const kernels::Planes<float> size = SizeFor(operands.first);
  operands.output.Resize(size.height, size.width, size.depth);
  FillBand(operands, 0, operands.output);
}

Layer Convolution(std::span<const float> weights, Window window, int depth, Ending ending,
                  std::optional<Depthwise> before) {
  return IntegerConvolution(weights, window, depth, std::move(ending), std::move(before));
}

Layer Pool(Window window, bool largest) {
  return [=](const Operands& operands) {
    const Tensor& input = operands.first;
    Tensor& output = operands.output;
    const auto [height, width, stride, padding, flat] =
        window.height > 0 ? window : Window{input.height, input.width};
    output.Resize(OutputSide(input.height, height, stride, 0),
                  OutputSide(input.width, width, stride, 0), input.depth);
    for (std::ptrdiff_t y = 0; y < output.height; ++y) {
      for (std::ptrdiff_t x = 0; x < output.width; ++x)
        PoolWindow(input, input.At(y * stride, x * stride), {height, width}, largest,
                   output.At(y, x));
    }
  };
}

Layer Sum(std::vector<float> slope) {
  slope.resize(DepthFor(static_cast<int>(slope.size())));
  return [=](const Operands& operands) {
    const auto& [first, second, output, scratch] = operands;
    CheckSameSize(first, *second);
    output.Resize(first.height, first.width, first.depth);
    const auto pixels = [](const Tensor& tensor) {
      return Eigen::ArrayXXf::Map(tensor.values, tensor.depth,
                                  Eigen::Index{tensor.height} * tensor.width);
    };
    const auto sum = pixels(first) + pixels(*second);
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
