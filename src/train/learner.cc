#include "train/learner.h"

#include <format>

#include "core/module.h"
#include "likeness/error.h"

namespace likeness {

std::vector<std::span<float>> Student::Values() {
  std::vector<std::span<float>> all = {head};
  for (Graph::Constant& constant : network.constants()) {
    if (auto* values = std::get_if<std::vector<float>>(&constant.values)) all.emplace_back(*values);
  }
  return all;
}

Torch& Torch::Load() {
  static Torch* const kLoaded = [] {
    const auto start = LoadFunction("torch", "LikenessStartTorch");
    if (start) return reinterpret_cast<Torch* (*)()>(*start)();
    throw Error(ErrorCode::kTrainingUnavailable,
                std::format("training needs LibTorch, which is installed apart. Run `make trainer` "
                            "in a checkout of the source, and use the program that it builds. ({})",
                            start.error()));
  }();
  return *kLoaded;
}

}  // namespace likeness
