#pragma once

#include <cstdint>
#include <variant>
#include <vector>

// What a network's outputs for one batch should be like. The numbers are rows of those outputs.
namespace likeness {

// Cross-entropy of the Siamese head's belief, with the two kinds of pair weighing half each.
struct PairLesson {
  struct Pair {
    std::int64_t a = 0;
    std::int64_t b = 0;
  };
  std::vector<Pair> same;
  std::vector<Pair> different;
};

// The mean of max(0, d(anchor, positive) - d(anchor, negative) + margin), at unit length.
struct TripletLesson {
  struct Triplet {
    std::int64_t anchor = 0;
    std::int64_t positive = 0;
    std::int64_t negative = 0;
    bool operator==(const Triplet&) const = default;
  };
  std::vector<Triplet> triplets;
  double margin = 0;
  // Whether d is the squared distance.
  bool squared = true;
};

// Cross-entropy of the outputs' softmax.
struct ClassLesson {
  std::vector<std::int64_t> classes;
};

using Lesson = std::variant<PairLesson, TripletLesson, ClassLesson>;

}  // namespace likeness
