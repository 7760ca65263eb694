#include "network/network.h"

#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include <algorithm>
#include <format>

#include "likeness/error.h"
#include "network/integer_network.h"

namespace likeness {
namespace {

const Ort::Env& Runtime() {
  // Never destroyed, so that an engine in a static variable can outlive everything else.
  static const Ort::Env* const kRuntime = [] {
    auto* runtime = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "likeness");
    runtime->DisableTelemetryEvents();
    return runtime;
  }();
  return *kRuntime;
}

Error Unusable(const std::string& name, std::string_view why) {
  return {ErrorCode::kInvalidModel,
          std::format("cannot run '{}' as an ONNX model: {}. Use one self-contained .onnx file "
                      "with a single float32 input.",
                      name, why.substr(0, why.find_last_not_of(". \n") + 1))};
}

}  // namespace

struct Network::State {
  std::string name;
  std::unique_ptr<IntegerNetwork> integers;  // In place of the session.
  Ort::Session session{nullptr};
  std::string input;
  Shape input_shape;
  std::vector<std::string> outputs;
};

Network::Network(const std::string& onnx, const std::string& name, Arithmetic arithmetic)
    : state_(std::make_unique<State>()) {
  state_->name = name;
  if (const auto graph = arithmetic == Arithmetic::kFloat ? std::nullopt : Graph::ReadAny(onnx);
      graph && (graph->own || arithmetic == Arithmetic::kInteger)) {
    state_->integers = IntegerNetwork::Compile(*graph);
    state_->input_shape = graph->input_shape;
    if (state_->integers) return;
  }
  try {
    const Ort::Env& runtime = Runtime();
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(1);
    options.DisableMemPattern();  // It would keep a plan for every input size that it meets.
    state_->session = Ort::Session(runtime, onnx.data(), onnx.size(), options);
    if (state_->session.GetInputCount() != 1) throw Unusable(name, "it does not have one input");
    state_->input = state_->session.GetInputNames().front();
    state_->input_shape =
        state_->session.GetInputTypeInfo(0).GetTensorTypeAndShapeInfo().GetShape();
    state_->outputs = state_->session.GetOutputNames();
  } catch (const Ort::Exception& failure) {
    throw Unusable(name, failure.what());
  }
}

Network::Network(Network&&) noexcept = default;
Network& Network::operator=(Network&&) noexcept = default;
Network::~Network() = default;

bool Network::uses_integers() const { return state_->integers != nullptr; }

Shape Network::ImageShape(int side) const {
  const auto fits = [](std::int64_t declared, std::int64_t size) {
    return declared < 0 || declared == size;
  };
  for (const Shape& shape : {Shape{1, 3, side, side}, Shape{1, side, side, 3}}) {
    if (std::ranges::equal(state_->input_shape, shape, fits)) return shape;
  }
  throw Error(ErrorCode::kInvalidModel,
              std::format("'{0}' does not take a colour image of {1} x {1} pixels. Use a face "
                          "embedder that does.",
                          state_->name, side));
}

std::vector<std::vector<float>> Network::Run(std::span<float> input, const Shape& shape) const {
  try {
    if (state_->integers) return state_->integers->Run(input, shape);
    const Ort::Value tensor =
        Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeCPU),
                                 input.data(), input.size(), shape.data(), shape.size());
    const char* input_name = state_->input.c_str();
    std::vector<const char*> output_names(state_->outputs.size());
    std::ranges::transform(state_->outputs, output_names.begin(),
                           [](const std::string& output) { return output.c_str(); });
    std::vector<std::vector<float>> outputs;
    for (const Ort::Value& output : state_->session.Run({}, &input_name, &tensor, 1,
                                                        output_names.data(), output_names.size())) {
      const auto info = output.GetTensorTypeAndShapeInfo();
      if (info.GetElementType() != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) {
        throw Unusable(state_->name, "an output is not float32");
      }
      const auto* values = output.GetTensorData<float>();
      outputs.emplace_back(values, values + info.GetElementCount());
    }
    return outputs;
  } catch (const std::invalid_argument& failure) {
    throw Unusable(state_->name, failure.what());
  } catch (const Ort::Exception& failure) {
    throw Unusable(state_->name, failure.what());
  }
}

}  // namespace likeness
