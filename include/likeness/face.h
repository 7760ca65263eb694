#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace likeness {

// Positions are pixels of the upright, full-size photo.
struct Point {
  float x = 0;
  float y = 0;
};

struct Box {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;
};

// Which five points these are depends on the pack's detector; see docs/models.md.
using Landmarks = std::array<Point, 5>;

struct Face {
  Box box;
  Landmarks landmarks;
  // From 0 to 1: how sure the detector is that this is a face.
  float confidence = 0;
  // Set on a main face that is not clearly ahead of the others.
  bool contested = false;
};

// Why a face would make a poor sample, or cannot be checked for liveness. Galleries store the
// numbers, so new ones go last.
enum class Flaw : std::uint8_t {
  kNone,
  kTiny,
  kCutOff,
  kBadlyLit,
  kSideOn,
  kBlurred,
  kUnclear,
  // For liveness only: too little shows around the face.
  kTooClose,
};

// The stable spelling, such as "side_on"; empty for kNone.
[[nodiscard]] std::string_view ToString(Flaw flaw);

enum class FaceScope : std::uint8_t {
  // Every face of 40 pixels or more, largest first.
  kAll,
  // Only the face that leads in size and nearness to the centre. Much faster on large photos.
  kMain,
};

}  // namespace likeness
