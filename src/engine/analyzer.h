#pragma once

#include <optional>
#include <string>
#include <vector>

#include "face/embedder.h"
#include "face/finder.h"
#include "gallery/store.h"
#include "likeness/engine.h"

namespace likeness {

// From photos to embedded faces, under one pack. Safe on several threads.
class Analyzer {
 public:
  Analyzer(const Pack& pack, int threads);

  [[nodiscard]] std::vector<Face> Detect(const Photo& photo, FaceScope scope) const;
  [[nodiscard]] std::vector<EmbeddedFace> Embed(const Photo& photo, FaceScope scope) const;

  // The main face, or the one that the photo names. Throws kNoFace or kAmbiguousFace.
  [[nodiscard]] EmbeddedFace EmbedChosen(const Photo& photo) const;

  // The same face, with its crop and with no source. Throws kPoorImage unless `force`.
  [[nodiscard]] NewSample MakeSample(const Photo& photo, bool force) const;

 private:
  [[nodiscard]] std::vector<Face> Find(Picture& picture, FaceScope scope) const;
  [[nodiscard]] Face Choose(Picture& picture, int number) const;
  [[nodiscard]] EmbeddedFace Describe(const Picture& picture, const Face& face) const;

  std::string digest_;
  int threads_;
  std::unique_ptr<FaceFinder> finder_;
  std::unique_ptr<Embedder> embedder_;
};

}  // namespace likeness
