#pragma once

#include <opencv2/core/mat.hpp>

#include <memory>
#include <optional>
#include <vector>

#include "image/picture.h"
#include "likeness/face.h"
#include "models/pack.h"

namespace likeness {

// Under this confidence a face is hidden, turned far away, or perhaps no face.
inline constexpr float kClearFace = 0.88F;

// From this confidence a rough candidate is most often a face.
inline constexpr float kLikelyFace = 0.6F;

// One model's way of seeing faces; FaceFinder chooses the scales. Safe on several threads.
class Detector {
 public:
  virtual ~Detector() = default;

  // Scan finds faces from this width, in its own pixels, to at least twelve times it.
  [[nodiscard]] virtual float smallest_face() const = 0;

  // The first look for a main face seeks those from this share of the photo's short side.
  [[nodiscard]] virtual float first_look_share() const = 0;

  // Rough candidates, which may overlap, in RGB pixels whose sides are multiples of 32.
  [[nodiscard]] virtual std::vector<Face> Scan(const cv::Mat& rgb) const = 0;

  // Looks again at a candidate, level and at a fixed size, so that its landmarks do not depend on
  // the scale it was found at. Nothing if it proves not to be a face.
  [[nodiscard]] virtual std::optional<Face> Confirm(const Picture& picture,
                                                    const Face& rough) const = 0;

  // Where a face from the frame before is now, at the least cost. Nothing if it is not near.
  [[nodiscard]] virtual std::optional<Face> Follow(const Picture& picture,
                                                   const Face& before) const = 0;
};

[[nodiscard]] std::unique_ptr<Detector> LoadYunet(const Pack& pack);
[[nodiscard]] std::unique_ptr<Detector> LoadHog(const Pack& pack);

}  // namespace likeness
