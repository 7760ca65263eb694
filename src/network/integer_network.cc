#include "network/integer_network.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>
#include <stdexcept>

#include "likeness/error.h"

namespace likeness {

// Turns nodes into layers. What scales, shifts or activates a sum is folded into its layer. Throws
// for anything that it does not know.
class IntegerNetwork::Compiler {
 public:
  explicit Compiler(const Graph::Foreign& graph) : graph_(graph) {
    Need(graph.input_shape.size() == 4 && graph.input_shape[1] == 3);
    for (const std::string& output : graph.outputs) ++uses_[output];
    for (const Graph::Node& node : graph.nodes) {
      for (const std::string& input : node.inputs) ++uses_[input];
    }
    drafts_.push_back({.ending = layers::Ending(3)});
    values_[graph.input] = {};
    for (const Graph::Node& node : graph.nodes) {
      // These only work out the shape for a Reshape.
      if (node.type == "Shape" || node.type == "Gather" || node.type == "Unsqueeze" ||
          node.type == "Concat")
        continue;
      values_[node.output] = Translate(node);
    }
  }

  // A slot is used again once its last reader is done.
  void Emit(IntegerNetwork& network) {
    std::vector<std::size_t> last_read(drafts_.size());
    for (std::size_t i = 1; i < drafts_.size(); ++i)
      last_read[drafts_[i].first] = last_read[drafts_[i].second.value_or(drafts_[i].first)] = i;
    for (const std::string& name : graph_.outputs)
      last_read[values_.at(name).draft] = drafts_.size();
    std::vector<int> slots(drafts_.size());
    std::vector<int> free;
    for (std::size_t i = 1; i < drafts_.size(); ++i) {
      Draft& draft = drafts_[i];
      if (free.empty()) free.push_back(network.slots_++);
      slots[i] = free.back();
      free.pop_back();
      network.steps_.push_back(
          {draft.make(std::move(draft.ending)), slots[draft.first],
           draft.second.transform([&](std::size_t read) { return slots[read]; }), slots[i]});
      for (const std::size_t read : std::set{draft.first, draft.second.value_or(draft.first)}) {
        if (last_read[read] == i) free.push_back(slots[read]);
      }
    }
    for (const std::string& name : graph_.outputs) {
      const Value& value = values_.at(name);
      Need(value.form == Form::kByPixel || value.form == Form::kVector);
      network.outputs_.push_back(
          {slots[value.draft], drafts_[value.draft].channels, value.sigmoid});
    }
  }

 private:
  using Node = Graph::Node;
  using Make = std::function<layers::Layer(layers::Ending)>;

  // How the graph sees a tensor that lies here pixel by pixel.
  enum class Form : std::uint8_t { kPlanes, kFlattened, kByPixel, kVector };
  struct Value {
    std::size_t draft = 0;
    Form form = Form::kPlanes;
    bool sigmoid = false;
  };
  // What can still be folded into a layer.
  enum class Open : std::uint8_t { kNothing, kSlope, kAll };
  struct Draft {
    Make make;
    std::size_t first = 0;
    std::optional<std::size_t> second;
    int channels = 3;
    Open open = Open::kNothing;
    layers::Ending ending;
    // Set for a depthwise layer, which the next may take in.
    std::function<layers::Depthwise(layers::Ending)> depthwise;
  };

  static void Need(bool condition) {
    if (!condition) throw std::invalid_argument("not supported");
  }

  // Each of the node's attributes must be free, or have the one value that is listed for it.
  static void NeedOnly(const Node& node, const std::set<std::string>& free,
                       const Graph::Attributes& fixed = {}) {
    for (const auto& [name, value] : node.attributes)
      Need(free.contains(name) || fixed.at(name) == value);
  }

  // The one value of an attribute that has the same for each side.
  static int Uniform(const Node& node, const char* name, int usual) {
    if (!node.attributes.contains(name)) return usual;
    const auto& values = std::get<Shape>(node.attributes.at(name));
    Need(std::ranges::count(values, values.at(0)) == std::ssize(values) && values[0] >= usual &&
         values[0] < 100);
    return static_cast<int>(values[0]);
  }

  [[nodiscard]] const Graph::Foreign::Values& Constant(const Node& node, std::size_t place) const {
    return graph_.constants.at(node.inputs.at(place));
  }

  static std::vector<float> Floats(const Graph::Foreign::Values& constant) {
    const auto count = std::ranges::fold_left(constant.shape, std::size_t{1}, std::multiplies());
    Need(count > 0 && constant.floats.size() == count * sizeof(float));
    std::vector<float> values(count);
    std::memcpy(values.data(), constant.floats.data(), constant.floats.size());
    return values;
  }

  [[nodiscard]] std::size_t Planes(const Node& node, std::size_t place = 0) const {
    const Value& value = values_.at(node.inputs.at(place));
    Need(value.form == Form::kPlanes);
    return value.draft;
  }

  // The graph's own input alone is not deepened.
  [[nodiscard]] std::size_t DeepPlanes(const Node& node, std::size_t place = 0) const {
    Need(Planes(node, place) != 0);
    return Planes(node, place);
  }

  [[nodiscard]] bool IsLastAndUnshared(const std::string& name) const {
    return values_.at(name).draft == drafts_.size() - 1 && uses_.at(name) == 1;
  }

  Value Push(Make make, std::size_t input, int channels, Open open = Open::kNothing) {
    drafts_.push_back(
        {std::move(make), input, std::nullopt, channels, open, layers::Ending(channels)});
    return {drafts_.size() - 1};
  }

  Value PushPlain(const Node& node, layers::Layer layer, int more_channels = 0) {
    const std::size_t input = DeepPlanes(node);
    return Push([layer = std::move(layer)](const layers::Ending&) { return layer; }, input,
                drafts_[input].channels + more_channels);
  }

  Value PushSums(const Node& node, Make make, std::size_t input, std::int64_t channels) {
    const Value value = Push(std::move(make), input, static_cast<int>(channels), Open::kAll);
    if (node.inputs.size() > 2) drafts_.back().ending.bias = Floats(Constant(node, 2));
    Need(std::ssize(drafts_.back().ending.bias) == channels);
    return value;
  }

  Value Convolution(const Node& node) {
    NeedOnly(node, {"group", "kernel_shape", "pads", "strides"}, {{"dilations", Shape{1, 1}}});
    const Graph::Foreign::Values& kernel = Constant(node, 1);
    std::size_t input = Planes(node);
    const int channels = drafts_[input].channels;
    const layers::Window window = {static_cast<int>(kernel.shape.at(2)),
                                   static_cast<int>(kernel.shape.at(3)),
                                   Uniform(node, "strides", 1), Uniform(node, "pads", 0)};
    if (kernel.shape == Shape{channels, 1, 3, 3} && window.padding == 1 && window.stride <= 2) {
      const auto make = [&kernel, window](layers::Ending ending) {
        return layers::Depthwise(Floats(kernel), window.stride, std::move(ending));
      };
      const Value value = PushSums(node, make, DeepPlanes(node), channels);
      drafts_.back().depthwise = make;
      return value;
    }
    Need(kernel.shape[1] == channels);
    const int depth = input == 0 ? channels : layers::DepthFor(channels);
    std::optional<layers::Depthwise> before;
    if (window.is_point() && IsLastAndUnshared(node.inputs[0]) && drafts_.back().depthwise) {
      before = drafts_.back().depthwise(drafts_.back().ending);
      input = drafts_.back().first;
      drafts_.pop_back();
    }
    const auto make = [&kernel, window, depth, before](layers::Ending ending) {
      return layers::Convolution(Floats(kernel), window, depth, std::move(ending), before);
    };
    return PushSums(node, make, input, kernel.shape[0]);
  }

  // A convolution whose window is its whole input.
  Value Product(const Node& node) {
    const bool transposed = node.type == "MatMul";
    Need(node.attributes == (transposed ? Graph::Attributes() : Graph::Attributes{{"transB", 1}}));
    const Value input = values_.at(node.inputs.at(0));
    const Graph::Foreign::Values& matrix = Constant(node, 1);
    const std::int64_t outputs = matrix.shape.at(transposed ? 1 : 0);
    const std::int64_t inputs = matrix.shape.at(transposed ? 0 : 1);
    const int channels = drafts_[input.draft].channels;
    Need((input.form == Form::kFlattened || input.form == Form::kVector) && !input.sigmoid &&
         inputs % channels == 0);
    const auto make = [=, &matrix](layers::Ending ending) {
      std::vector<float> weights = Floats(matrix);
      for (std::int64_t i = 0; transposed && i < outputs * inputs; ++i)
        std::memcpy(&weights[i],
                    &matrix.floats[((i % inputs * outputs) + (i / inputs)) * sizeof(float)],
                    sizeof(float));
      return layers::Convolution(weights,
                                 {.width = static_cast<int>(inputs / channels), .flat = true},
                                 layers::DepthFor(channels), std::move(ending));
    };
    return {PushSums(node, make, input.draft, outputs).draft, Form::kVector};
  }

  Value Fold(const Node& node) {
    const bool activates = node.type == "Relu" || node.type == "PRelu";
    Draft& draft = drafts_[Planes(node)];
    Need(uses_.at(node.inputs[0]) == 1 && draft.open >= (activates ? Open::kSlope : Open::kAll));
    std::vector<float> values(draft.channels);
    if (node.type != "Relu") {
      Need(Constant(node, 1).shape == Shape{draft.channels, 1, 1});
      values = Floats(Constant(node, 1));
    }
    if (activates) {
      draft.ending.slope = values;
      draft.open = Open::kNothing;
    } else if (node.type == "Mul") {
      std::ranges::transform(draft.ending.scale, values, draft.ending.scale.begin(),
                             std::multiplies());
      std::ranges::transform(draft.ending.bias, values, draft.ending.bias.begin(),
                             std::multiplies());
    } else {
      std::ranges::transform(draft.ending.bias, values, draft.ending.bias.begin(), std::plus());
    }
    return {Planes(node)};
  }

  Value Sum(const Node& node) {
    const std::size_t second = DeepPlanes(node, 1);
    Need(drafts_[DeepPlanes(node)].channels == drafts_[second].channels);
    for (const std::size_t place : {0, 1}) {
      Draft& last = drafts_.back();
      if (!IsLastAndUnshared(node.inputs[place]) || last.open != Open::kAll || last.depthwise)
        continue;
      last.second = Planes(node, 1 - place);
      last.open = Open::kSlope;
      return {Planes(node, place)};
    }
    const auto make = [](layers::Ending ending) { return layers::Sum(std::move(ending.slope)); };
    const Value value = Push(make, Planes(node), drafts_[second].channels, Open::kSlope);
    drafts_.back().second = second;
    return value;
  }

  Value Pad(const Node& node) {
    const Shape& pads = Constant(node, 1).integers;
    Need(node.attributes.empty() && node.inputs.size() == 2 && pads.size() == 8 &&
         std::ranges::count(pads.begin(), pads.begin() + 5, 0) == 5 && std::ranges::min(pads) == 0);
    const int more = static_cast<int>(pads[5]);
    return PushPlain(node,
                     layers::Pad(static_cast<int>(pads[6]), static_cast<int>(pads[7]),
                                 layers::DepthFor(drafts_[Planes(node)].channels + more)),
                     more);
  }

  Value Translate(const Node& node) {
    const std::string& type = node.type;
    if (type == "Conv") return Convolution(node);
    if (type == "Gemm" || type == "MatMul") return Product(node);
    if (type == "Add" && !graph_.constants.contains(node.inputs.at(1))) return Sum(node);
    if (type == "Add" || type == "Mul" || type == "Relu" || type == "PRelu") return Fold(node);
    if (type == "Pad") return Pad(node);
    if (type == "GlobalAveragePool") return PushPlain(node, layers::Pool({0, 0}, false));
    if (type == "MaxPool" || type == "AveragePool") {
      NeedOnly(node, {"kernel_shape", "strides"},
               {{"pads", Shape(4, 0)}, {"ceil_mode", 0}, {"dilations", Shape{1, 1}}});
      const int side = Uniform(node, "kernel_shape", 1);
      return PushPlain(node,
                       layers::Pool({side, side, Uniform(node, "strides", 1)}, type == "MaxPool"));
    }
    if (type == "Resize") {
      NeedOnly(node, {"mode=nearest", "nearest_mode=floor",
                      "coordinate_transformation_mode=asymmetric", "cubic_coeff_a=?"});
      Need(Floats(Constant(node, 2)) == std::vector<float>{1, 1, 2, 2});
      return PushPlain(node, layers::Enlarge());
    }
    return Relabel(node);
  }

  // For nodes that move no value.
  Value Relabel(const Node& node) {
    if (node.type == "Flatten" || node.type == "Transpose") {
      NeedOnly(node, {}, {{"axis", 1}, {"perm", Shape{0, 2, 3, 1}}});
      return {DeepPlanes(node), node.type == "Flatten" ? Form::kFlattened : Form::kByPixel};
    }
    Value value = values_.at(node.inputs.at(0));
    Need((value.form == Form::kByPixel || value.form == Form::kVector) && !value.sigmoid &&
         (node.type == "Sigmoid" || node.type == "Reshape"));
    value.sigmoid = node.type == "Sigmoid";
    return value;
  }

  const Graph::Foreign& graph_;
  std::map<std::string, int> uses_;
  std::map<std::string, Value> values_;
  std::vector<Draft> drafts_;  // The first is the input.
};

std::unique_ptr<IntegerNetwork> IntegerNetwork::Compile(const Graph::Foreign& graph) {
  return Attempt([&] {
           auto network = std::make_unique<IntegerNetwork>();
           Compiler(graph).Emit(*network);
           return network;
         })
      .value_or(nullptr);
}

std::vector<std::vector<float>> IntegerNetwork::Run(std::span<const float> input,
                                                    const Shape& shape) const {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.emplace_back().slots.resize(slots_);
  Workspace space = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();

  layers::Tensor& image = space.slots[0];
  image.Resize(static_cast<int>(shape.at(2)), static_cast<int>(shape.at(3)), 3);
  if (image.size() != input.size())
    throw std::invalid_argument("the input is not one colour image");
  const std::size_t pixels = input.size() / 3;
  for (std::size_t i = 0; i < pixels; ++i) {
    for (std::size_t channel = 0; channel < 3; ++channel)
      image.values[(3 * i) + channel] = input[(channel * pixels) + i];
  }
  for (const Step& step : steps_)
    step.layer({space.slots[step.first], step.second ? &space.slots[*step.second] : nullptr,
                space.slots[step.output], space.scratch});

  std::vector<std::vector<float>> results;
  for (const auto& [slot, channels, sigmoid] : outputs_) {
    const layers::Tensor& tensor = space.slots[slot];
    std::vector<float>& values = results.emplace_back(tensor.size() / tensor.depth * channels);
    for (int pixel = 0; pixel < tensor.height * tensor.width; ++pixel)
      std::copy_n(tensor.At(0, pixel), channels, &values[std::size_t{1} * pixel * channels]);
    if (sigmoid)
      std::ranges::transform(values, values.begin(),
                             [](float x) { return 1 / (1 + std::exp(-x)); });
  }
  lock.lock();
  idle_.push_back(std::move(space));
  return results;
}

}  // namespace likeness
