#pragma once

#include <cstdint>

#include "network/graph.h"
#include "train/random.h"

// Untrained networks; docs/training.md lists their layers.
namespace likeness {

// Of the faces that the first three take.
inline constexpr int kTwinSide = 105;

// Koch, Zemel and Salakhutdinov's twin: 4,096 values from 0 to 1.
[[nodiscard]] Graph KochNetwork(Random random);

// 128 values of unit length, for a fortieth of that arithmetic.
[[nodiscard]] Graph CompactNetwork(Random random);

// The same layers, ending in a logit for each class.
[[nodiscard]] Graph CompactClassifier(std::int64_t classes, Random random);

// From a LivenessView to two logits.
[[nodiscard]] Graph LivenessNetwork(Random random);

}  // namespace likeness
