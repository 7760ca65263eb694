#pragma once

#include <string>

#include "image/picture.h"
#include "likeness/face.h"

namespace likeness {

// The narrowest face that makes a sample.
inline constexpr float kSmallestSample = 48;

// Embedders map all poor faces to one region, so two of them score high whoever they show, while a
// poor face against a good one scores low. `pattern` is where a frontal face has its landmarks.
[[nodiscard]] Flaw FindFlaw(const Picture& picture, const Face& face, const Landmarks& pattern);

// From 0 to 1: how large, frontal and clear the face is, to choose among a video's frames.
[[nodiscard]] float Quality(const Face& face, const Landmarks& pattern);

// What is wrong with the face in `photo`, and what to do.
[[nodiscard]] std::string Explain(Flaw flaw, const Face& face, const std::string& photo);

}  // namespace likeness
