#include "engine/analyzer.h"

#include <algorithm>
#include <format>

#include "core/collect.h"
#include "face/geometry.h"
#include "face/quality.h"

namespace likeness {
namespace {

// The stored crop shows the face at half its side: more detail and surroundings than any pack
// takes.
constexpr int kCropSide = 256;
constexpr double kCropExtent = 128;

std::string Listing(const std::vector<Face>& faces) {
  constexpr std::size_t kMostListed = 20;
  std::string text;
  for (std::size_t i = 0; i < std::min(faces.size(), kMostListed); ++i) {
    const Box& box = faces[i].box;
    text += std::format("{}face {} is {:.0f} x {:.0f} pixels at x={:.0f}, y={:.0f}",
                        i == 0 ? "" : "; ", i + 1, box.width, box.height, box.x, box.y);
  }
  return faces.size() > kMostListed ? text + "; `likeness detect` lists the rest" : text;
}

}  // namespace

Analyzer::Analyzer(const Pack& pack, int threads)
    : digest_(pack.manifest().Digest()), threads_(threads) {
  std::ignore = Collect(2, threads, [&](std::size_t part) {
    if (part == 0) embedder_ = std::make_unique<Embedder>(pack);
    if (part == 1) finder_ = std::make_unique<FaceFinder>(pack, threads);
    return part;
  });
}

std::vector<Face> Analyzer::Find(Picture& picture, FaceScope scope) const {
  if (scope == FaceScope::kAll) return finder_->FindAll(picture);
  if (const std::optional<Face> main = finder_->FindMain(picture)) return {*main};
  return {};
}

Face Analyzer::Choose(Picture& picture, int number) const {
  const std::string& name = picture.file().name();
  const std::vector<Face> faces = Find(picture, number == 0 ? FaceScope::kMain : FaceScope::kAll);
  if (faces.empty()) {
    throw Error(ErrorCode::kNoFace,
                std::format("no face was found in '{}'. Use an upright, sharp photo in which the "
                            "face is not too small: {:.0f} pixels wide or more.",
                            name, kSmallestSample));
  }
  if (number > std::ssize(faces)) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("'{}' has no face {}: {}. Choose one with --face N.", name, number,
                            Listing(faces)));
  }
  if (faces[0].contested) {
    throw Error(ErrorCode::kAmbiguousFace,
                std::format("'{}' has no clear main face: {}. Choose one with --face N.", name,
                            Listing(finder_->FindAll(picture))));
  }
  return faces[std::max(number, 1) - 1];
}

EmbeddedFace Analyzer::Describe(const Picture& picture, const Face& face) const {
  return {.face = face,
          .flaw = FindFlaw(picture, face, embedder_->pattern()),
          .embedding = embedder_->Embed(embedder_->Align(picture, face.landmarks)),
          .digest = digest_};
}

std::vector<Face> Analyzer::Detect(const Photo& photo, FaceScope scope) const {
  Picture picture(photo);
  return Find(picture, scope);
}

std::vector<EmbeddedFace> Analyzer::Embed(const Photo& photo, FaceScope scope) const {
  Picture picture(photo);
  const std::vector<Face> faces = Find(picture, scope);
  return Collect(faces.size(), threads_,
                 [&](std::size_t i) { return Describe(picture, faces[i]); });
}

EmbeddedFace Analyzer::EmbedChosen(const Photo& photo) const {
  Picture picture(photo);
  return Describe(picture, Choose(picture, photo.face()));
}

NewSample Analyzer::MakeSample(const Photo& photo, bool force) const {
  Picture picture(photo);
  EmbeddedFace found = Describe(picture, Choose(picture, photo.face()));
  if (found.flaw != Flaw::kNone && !force) {
    throw Error(ErrorCode::kPoorImage, Explain(found.flaw, found.face, photo.name()));
  }
  const Similarity view = Centred(found.face.box, kCropSide, kCropExtent);
  picture.Resolve(view.scale());
  NewSample sample = {.source = {},
                      .embedding = std::move(found.embedding),
                      .crop = EncodeJpeg(picture.Cut(view, {kCropSide, kCropSide})),
                      .crop_landmarks = found.face.landmarks,
                      .forced = found.flaw != Flaw::kNone};
  for (Point& landmark : sample.crop_landmarks) landmark = view.ToPatch(landmark);
  return sample;
}

}  // namespace likeness
