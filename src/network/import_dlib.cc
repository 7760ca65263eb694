// dlib saves a network as a version number for each layer, top first, and then the layers, bottom
// first. Reading that stream spares spelling the network out as a nested type.

#include <dlib/cuda/tensor.h>
#include <dlib/image_processing/frontal_face_detector.h>

#include <algorithm>
#include <sstream>

#include "likeness/error.h"
#include "network/importers.h"

namespace likeness {
namespace {

// A tensor of the graph, with square planes.
struct Activation {
  std::string name;
  std::int64_t channels = 0;
  std::int64_t side = 0;
};

struct Window {
  std::int64_t size = 0;
  std::int64_t stride = 0;
  std::int64_t padding = 0;

  [[nodiscard]] std::int64_t OutputSide(std::int64_t side) const {
    return 1 + ((side + (2 * padding) - size) / stride);
  }
  [[nodiscard]] Graph::Attributes ToAttributes() const {
    return {{"kernel_shape", Shape(2, size)},
            {"strides", Shape(2, stride)},
            {"pads", Shape(4, padding)}};
  }
};

class ResnetReader {
 public:
  explicit ResnetReader(const std::string& file) : stream_(file) {}

  Graph Read() && {
    Skip<int, std::string, float, float>();  // The loss layer.
    int layers = 1;
    for (int version = Next<int>(); version != kBottomVersion; version = Next<int>()) {
      if (version != kTagVersion) ++layers;
    }
    Skip<std::string, float, float, float, std::size_t, std::size_t>();  // Input means and size.
    for (int i = 0; i < layers; ++i) {
      ReadLayer();
      Skip<bool, bool, bool, Values, Values, Values>();  // Training state.
      if (i == 0) Skip<unsigned>();
    }
    return std::move(graph_);
  }

 private:
  using Values = dlib::resizable_tensor;
  using View = dlib::alias_tensor;

  static constexpr int kTagVersion = 1;
  static constexpr int kBottomVersion = 3;
  static constexpr std::int64_t kChipSide = 150;
  static constexpr std::int64_t kFeatures = 128;

  template <class T>
  T Next() {
    using dlib::deserialize;
    T value{};
    deserialize(value, stream_);
    return value;
  }
  template <class... T>
  void Skip() {
    (Next<T>(), ...);
  }

  // Each measure is given for rows and then for columns, and the two are equal.
  Window NextWindow() {
    Window window;
    for (std::int64_t* measure : {&window.size, &window.stride, &window.padding}) {
      *measure = Next<std::int64_t>();
      Skip<std::int64_t>();
    }
    return window;
  }

  // A layer keeps all its weights in one array; this takes `count` of them as a constant.
  std::string Weights(const Values& values, std::int64_t start, std::int64_t count, Shape shape) {
    return graph_.AddWeights(std::move(shape),
                             {values.begin() + start, values.begin() + start + count});
  }

  void ReadLayer() {
    const auto type = Next<std::string>();
    if (type == "con_4") {
      ReadConvolution();
    } else if (type == "affine_") {
      ReadAffine();
    } else if (type == "relu_") {
      top_.name = graph_.AddNode("Relu", {top_.name});
      if (block_ended_) shortcut_ = top_;
      block_ended_ = false;
    } else if (type == "max_pool_2") {
      top_ = shortcut_ = Pool("MaxPool", top_, NextWindow());
    } else if (type == "avg_pool_2") {
      // A window of no size spans the plane. The others halve the shortcut around a block.
      if (const Window window = NextWindow(); window.size == 0) {
        top_.name = graph_.AddNode("Flatten", {graph_.AddNode("GlobalAveragePool", {top_.name})});
      } else {
        shortcut_ = Pool("AveragePool", shortcut_, window);
      }
    } else if (type == "add_prev_") {
      AddShortcut();
    } else if (type == "fc_2") {
      ReadDense();
    } else {
      throw Error(ErrorCode::kInvalidModel, "the dlib layer '" + type + "' is not known.");
    }
  }

  void ReadConvolution() {
    const auto values = Next<Values>();
    const auto filters = Next<std::int64_t>();
    const Window window = NextWindow();
    Skip<View, View, double, double, double, double>();
    const std::int64_t taps = filters * top_.channels * window.size * window.size;
    const std::vector operands = {
        top_.name, Weights(values, 0, taps, {filters, top_.channels, window.size, window.size}),
        Weights(values, taps, filters, {filters})};
    top_ = {graph_.AddNode("Conv", operands, window.ToAttributes()), filters,
            window.OutputSide(top_.side)};
  }

  // ONNX Runtime folds these two nodes into the convolution before them.
  void ReadAffine() {
    const auto values = Next<Values>();
    Skip<View, View, int>();
    const std::int64_t count = top_.channels;
    top_.name = graph_.AddNode("Mul", {top_.name, Weights(values, 0, count, {count, 1, 1})});
    top_.name = graph_.AddNode("Add", {top_.name, Weights(values, count, count, {count, 1, 1})});
  }

  void ReadDense() {
    const auto outputs = Next<std::int64_t>();
    const auto inputs = Next<std::int64_t>();
    const auto values = Next<Values>();
    Skip<View, View, int, double, double, double, double>();
    top_.name = graph_.AddNode(
        "MatMul", {top_.name, Weights(values, 0, inputs * outputs, {inputs, outputs})});
  }

  Activation Pool(const char* type, const Activation& input, const Window& window) {
    return {graph_.AddNode(type, {input.name}, window.ToAttributes()), input.channels,
            window.OutputSide(input.side)};
  }

  // dlib adds tensors of unequal size as if the smaller went on with zeros.
  void AddShortcut() {
    const std::int64_t channels = std::max(top_.channels, shortcut_.channels);
    const std::int64_t side = std::max(top_.side, shortcut_.side);
    const auto padded = [&](const Activation& term) {
      if (term.channels == channels && term.side == side) return term.name;
      const Shape pads = {
          0, 0, 0, 0, 0, channels - term.channels, side - term.side, side - term.side};
      return graph_.AddNode("Pad", {term.name, graph_.AddIntegers(pads)});
    };
    top_ = {graph_.AddNode("Add", {padded(top_), padded(shortcut_)}), channels, side};
    block_ended_ = true;
  }

  std::istringstream stream_;
  Graph graph_{{1, 3, kChipSide, kChipSide}, {1, kFeatures}};
  Activation top_{Graph::kInput, 3, kChipSide};
  Activation shortcut_;
  bool block_ended_ = false;
};

}  // namespace

Graph ImportDlibResnet(const std::string& file) { return ResnetReader(file).Read(); }

std::string SerializedHogDetector() {
  std::ostringstream stream;
  dlib::serialize(dlib::get_frontal_face_detector(), stream);
  return std::move(stream).str();
}

}  // namespace likeness
