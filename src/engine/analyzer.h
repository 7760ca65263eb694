#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "face/embedder.h"
#include "face/finder.h"
#include "face/liveness.h"
#include "gallery/store.h"
#include "likeness/engine.h"

namespace likeness {

// A JPEG of a face and its surroundings, as a gallery stores it.
[[nodiscard]] std::string CropFace(const Picture& picture, const Box& face);

// From photos to embedded faces, under one pack. Safe on several threads.
class Analyzer {
 public:
  Analyzer(const Pack& pack, int threads);

  [[nodiscard]] std::vector<Face> Detect(const Photo& photo, FaceScope scope) const;
  [[nodiscard]] Inspection Inspect(const Photo& photo, FaceScope scope,
                                   const InspectOptions& options) const;
  [[nodiscard]] std::vector<EmbeddedFace> Embed(const Photo& photo, FaceScope scope,
                                                const EmbedOptions& options) const;

  // The main face, or the one that the photo names. Throws kNoFace or kAmbiguousFace.
  [[nodiscard]] EmbeddedFace EmbedChosen(const Photo& photo, const EmbedOptions& options) const;

  // The same face, with its crop and with no source. Throws kPoorImage unless `force`.
  [[nodiscard]] NewSample MakeSample(const Photo& photo, bool force) const;

  // A sample's embedding, from its stored crop. Throws kNoFace.
  [[nodiscard]] std::vector<float> EmbedCrop(std::string jpeg) const;

  // Nothing where the photo has no face.
  [[nodiscard]] std::optional<Liveness> CheckMainFace(const Photo& photo) const;

  [[nodiscard]] const FaceFinder& finder() const { return *finder_; }
  [[nodiscard]] const Embedder& embedder() const { return *embedder_; }
  [[nodiscard]] bool has_liveness() const { return !pack_.manifest().liveness.empty(); }
  // Loaded at the first call. Throws kNoLivenessModel.
  [[nodiscard]] const LivenessModel& liveness() const;

 private:
  [[nodiscard]] std::vector<Face> Find(Picture& picture, FaceScope scope) const;
  [[nodiscard]] Face Choose(Picture& picture, const Photo& photo) const;
  [[nodiscard]] Liveness Check(Picture& picture, const Face& face) const;
  [[nodiscard]] EmbeddedFace Describe(const Picture& picture, const Face& face, bool mirror) const;

  Pack pack_;
  std::string digest_;
  int threads_;
  std::unique_ptr<FaceFinder> finder_;
  std::unique_ptr<Embedder> embedder_;
  mutable std::mutex liveness_mutex_;
  mutable std::optional<LivenessModel> liveness_;
};

}  // namespace likeness
