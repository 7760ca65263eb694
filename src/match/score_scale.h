#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace likeness {

// The scale on which strangers' scores are measured, and their tail is carried on. A weak network
// scores some strangers close to a perfect match, and a straight tail would pass that and refuse
// even the same photo. So scores with a ceiling are taken as -log(ceiling - score).
struct ScoreScale {
  // What a face scores against itself. With none, scores are taken as they are.
  std::optional<float> ceiling;

  [[nodiscard]] float Stretch(float score) const {
    constexpr float kRounding = 1e-6F;
    return ceiling ? -std::log(std::max(*ceiling - score, kRounding)) : score;
  }
  [[nodiscard]] float Shrink(float stretched) const {
    return ceiling ? *ceiling - std::exp(-stretched) : stretched;
  }
  // The slope of Shrink.
  [[nodiscard]] double ScoresPerUnit(double stretched) const {
    return ceiling ? std::exp(-stretched) : 1;
  }
};

}  // namespace likeness
