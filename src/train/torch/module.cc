// The losses and the optimiser, on LibTorch.

#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/cdist.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/softplus.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros_like.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "train/learner.h"
#include "train/torch/interpreter.h"

namespace likeness {
namespace {

// Of a pretrained network, against its first layer. Another camera changes pixels and not faces,
// and the last layers would learn the few training people by heart.
constexpr double kLastLayerPace = 0.03;

std::span<float> ValuesOf(const at::Tensor& contiguous) {
  return {contiguous.data_ptr<float>(), static_cast<std::size_t>(contiguous.numel())};
}

// One field of each item.
template <class Item>
at::Tensor Column(const std::vector<Item>& items, std::int64_t Item::* field) {
  std::vector<std::int64_t> values(items.size());
  std::ranges::transform(items, values.begin(), field);
  return at::tensor(values);
}

class TorchLearner final : public Learner {
 public:
  explicit TorchLearner(Student& student)
      : student_(student), network_(student.network, student.layers) {
    for (const at::Tensor& values : network_.parameters()) {
      const double depth = static_cast<double>(parameters_.size()) /
                           static_cast<double>(network_.parameters().size());
      const auto size = values.square().mean().sqrt().item<double>();
      Add(values, student.pretrained ? size * std::pow(kLastLayerPace, depth) : 1,
          values.dim() > 1 ? student.weight_decay : 0);
    }
    if (student.head.empty()) return;
    head_ = View(student.head, {-1}).requires_grad_();
    Add(head_, student.head_pace, 0);
  }

  std::vector<float> Run(std::span<const float> inputs) override {
    const at::NoGradGuard no_gradients;
    const at::Tensor outputs = network_.Run(inputs, false).contiguous();
    return {std::from_range, ValuesOf(outputs)};
  }

  double Loss(std::span<const float> outputs, const Lesson& lesson) override {
    const at::NoGradGuard no_gradients;
    return LossOf(View(outputs, {-1, student_.network.output().back()}), lesson).item<double>();
  }

  double Step(std::span<const float> inputs, const Teacher& teach, std::size_t step,
              double rate) override {
    const at::Tensor outputs = network_.Run(inputs, !student_.pretrained).contiguous();
    const at::Tensor loss = LossOf(outputs, teach(ValuesOf(outputs)));
    loss.backward();
    const at::NoGradGuard no_gradients;
    const at::Tensor count = at::scalar_tensor(static_cast<double>(step + 1));
    for (const auto& [values, mean, variance, pace, decay] : parameters_) {
      at::_fused_adamw_({values}, {values.grad().contiguous()}, {mean}, {variance}, {}, {count},
                        rate * pace, 0.9, 0.99, decay, 1e-8, false, false);
      values.mutable_grad().reset();
    }
    return loss.item<double>();
  }

  std::vector<std::span<float>> Moments() override {
    std::vector<std::span<float>> moments;
    for (const Parameter& parameter : parameters_)
      moments.insert(moments.end(), {ValuesOf(parameter.mean), ValuesOf(parameter.variance)});
    return moments;
  }

 private:
  struct Parameter {
    at::Tensor values;
    // Of its gradient.
    at::Tensor mean;
    at::Tensor variance;
    double pace;
    double decay;
  };

  void Add(const at::Tensor& values, double pace, double decay) {
    parameters_.push_back({values, at::zeros_like(values), at::zeros_like(values), pace, decay});
  }

  [[nodiscard]] at::Tensor LossOf(const at::Tensor& outputs, const Lesson& lesson) const {
    if (const auto* pairs = std::get_if<PairLesson>(&lesson)) return PairLoss(outputs, *pairs);
    if (const auto* triplets = std::get_if<TripletLesson>(&lesson))
      return TripletLoss(outputs, *triplets);
    return at::cross_entropy_loss(outputs, at::tensor(std::get<ClassLesson>(lesson).classes));
  }

  [[nodiscard]] at::Tensor PairLoss(const at::Tensor& outputs, const PairLesson& lesson) const {
    using Pair = PairLesson::Pair;
    const at::Tensor head = head_.exp();
    const at::Tensor weighted =
        (student_.unit_head ? Unit(outputs) : outputs) * head.slice(0, 0, -1);
    const at::Tensor logits = (head[-1] - at::cdist(weighted, weighted, 1)).flatten();
    const auto of = [&](const std::vector<Pair>& pairs) {
      return logits.index_select(
          0, (Column(pairs, &Pair::a) * outputs.size(0)) + Column(pairs, &Pair::b));
    };
    return (at::softplus(-of(lesson.same)).mean() + at::softplus(of(lesson.different)).mean()) / 2;
  }

  [[nodiscard]] static at::Tensor TripletLoss(const at::Tensor& outputs,
                                              const TripletLesson& lesson) {
    using Triplet = TripletLesson::Triplet;
    const at::Tensor unit = Unit(outputs);
    const auto rows = [&](std::int64_t Triplet::* field) {
      return unit.index_select(0, Column(lesson.triplets, field));
    };
    const auto distance = [&](std::int64_t Triplet::* field) {
      const at::Tensor squared = (rows(&Triplet::anchor) - rows(field)).square().sum(1);
      return lesson.squared ? squared : (squared + 1e-12).sqrt();
    };
    return (distance(&Triplet::positive) - distance(&Triplet::negative) + lesson.margin)
        .relu()
        .mean();
  }

  const Student& student_;
  Interpreter network_;
  at::Tensor head_;
  std::vector<Parameter> parameters_;
};

class LibTorch final : public Torch {
 public:
  std::unique_ptr<Learner> Teach(Student& student, int threads) override {
    at::set_num_threads(threads > 0 ? threads : cores_);
    return std::make_unique<TorchLearner>(student);
  }

 private:
  int cores_ = at::get_num_threads();
};

}  // namespace
}  // namespace likeness

extern "C" likeness::Torch* LikenessStartTorch() {
  // Else each step maps its activations afresh, and the kernel clears every page of them.
  // NOLINTBEGIN(concurrency-mt-unsafe): glibc locks its heap for these.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  // NOLINTEND(concurrency-mt-unsafe)
  static likeness::LibTorch torch;
  return &torch;
}
