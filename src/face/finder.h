#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "face/detector.h"

namespace likeness {

// Every face this wide is sought. Boxes are estimates, so slightly smaller ones are reported too.
inline constexpr float kSmallestFace = 40;

// Runs a pack's detector over a photo of any size. Leaves the picture resolved well enough to embed
// the faces that it returns. Safe on several threads.
class FaceFinder {
 public:
  FaceFinder(const Pack& pack, int threads);

  // Largest first.
  [[nodiscard]] std::vector<Face> FindAll(Picture& picture) const;

  // Looks coarsely first, and closer only while a face not yet seen could be a rival.
  [[nodiscard]] std::optional<Face> FindMain(Picture& picture) const;

  // The steps of those two, for following faces through frames: rough faces from a width of
  // `smallest`, and those of them that hold up to a closer look.
  [[nodiscard]] std::vector<Face> Candidates(Picture& picture, float smallest) const;
  [[nodiscard]] std::vector<Face> Confirmed(Picture& picture,
                                            const std::vector<Face>& candidates) const;
  [[nodiscard]] const Detector& detector() const { return *detector_; }

 private:
  [[nodiscard]] std::optional<Face> Leader(Picture& picture, std::vector<Face> candidates) const;

  std::unique_ptr<Detector> detector_;
  float embedded_width_;  // Of a face's box in the embedder's input.
  int threads_;
};

}  // namespace likeness
