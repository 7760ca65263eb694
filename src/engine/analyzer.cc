#include "engine/analyzer.h"

#include <algorithm>
#include <cmath>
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

Similarity CropView(const Box& face) { return Centred(face, kCropSide, kCropExtent); }

}  // namespace

std::string CropFace(const Picture& picture, const Box& face) {
  return EncodeJpeg(picture.Cut(CropView(face), {kCropSide, kCropSide}));
}

Analyzer::Analyzer(const Pack& pack, int threads)
    : pack_(pack), digest_(pack.manifest().Digest()), threads_(threads) {
  std::ignore = Collect(2, threads, [&](std::size_t part) {
    if (part == 0) embedder_ = std::make_unique<Embedder>(pack);
    if (part == 1) finder_ = std::make_unique<FaceFinder>(pack, threads);
    return part;
  });
}

const LivenessModel& Analyzer::liveness() const {
  const std::scoped_lock lock(liveness_mutex_);
  return liveness_ ? *liveness_ : liveness_.emplace(pack_);
}

std::vector<Face> Analyzer::Find(Picture& picture, FaceScope scope) const {
  if (scope == FaceScope::kAll) return finder_->FindAll(picture);
  if (const std::optional<Face> main = finder_->FindMain(picture)) return {*main};
  return {};
}

Face Analyzer::Choose(Picture& picture, const Photo& photo) const {
  const std::string& name = photo.name();
  const int number = photo.face();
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

Liveness Analyzer::Check(Picture& picture, const Face& face) const {
  const LivenessModel& model = liveness();
  const std::optional<cv::Rect2f> room = FindRoom(*finder_, picture, face.box);
  if (!room) return {};
  const float score = model.Score(picture, face.box, *room);
  return {score, score >= kLiveScore};
}

EmbeddedFace Analyzer::Describe(const Picture& picture, const Face& face, bool mirror) const {
  const cv::Mat aligned = embedder_->Align(picture, face.landmarks);
  EmbeddedFace found = {.face = face,
                        .flaw = FindFlaw(picture, face, embedder_->pattern()),
                        .embedding = embedder_->Embed(aligned),
                        .digest = digest_};
  if (mirror) found.with_mirror = embedder_->AddMirror(aligned, found.embedding);
  return found;
}

std::optional<Liveness> Analyzer::CheckMainFace(const Photo& photo) const {
  Picture picture(photo);
  const std::optional<Face> face = finder_->FindMain(picture);
  return face ? std::optional(Check(picture, *face)) : std::nullopt;
}

std::vector<Face> Analyzer::Detect(const Photo& photo, FaceScope scope) const {
  Picture picture(photo);
  return Find(picture, scope);
}

Inspection Analyzer::Inspect(const Photo& photo, FaceScope scope,
                             const InspectOptions& options) const {
  if (options.liveness) std::ignore = liveness();
  Picture picture(photo);
  Inspection found = {picture.size().width, picture.size().height};
  for (const Face& face : Find(picture, scope)) {
    InspectedFace& one =
        found.faces.emplace_back(face, FindFlaw(picture, face, embedder_->pattern()));
    if (options.liveness) one.liveness = Check(picture, face);
    if (options.crops) one.crop = CropFace(picture, face.box);
  }
  return found;
}

std::vector<EmbeddedFace> Analyzer::Embed(const Photo& photo, FaceScope scope,
                                          const EmbedOptions& options) const {
  Picture picture(photo);
  const std::vector<Face> faces = Find(picture, scope);
  std::vector<EmbeddedFace> found = Collect(faces.size(), threads_, [&](std::size_t i) {
    return Describe(picture, faces[i], options.mirror);
  });
  for (EmbeddedFace& face : found) {
    if (options.liveness) face.liveness = Check(picture, face.face);
  }
  return found;
}

EmbeddedFace Analyzer::EmbedChosen(const Photo& photo, const EmbedOptions& options) const {
  Picture picture(photo);
  EmbeddedFace found = Describe(picture, Choose(picture, photo), options.mirror);
  if (options.liveness) found.liveness = Check(picture, found.face);
  return found;
}

// The stored landmarks may be those of another detector. A neighbour may show in the crop too.
std::vector<float> Analyzer::EmbedCrop(std::string jpeg) const {
  Picture picture(Photo::FromBytes(std::move(jpeg), "the crop"));
  for (const FaceScope scope : {FaceScope::kMain, FaceScope::kAll}) {
    for (const Face& face : Find(picture, scope)) {
      const auto [x, y] = Centre(face.box);
      if (std::hypot(x - (kCropSide / 2.0), y - (kCropSide / 2.0)) < kCropExtent / 3)
        return Describe(picture, face, true).with_mirror;
    }
  }
  throw Error(ErrorCode::kNoFace, "this pack finds no face in the crop");
}

NewSample Analyzer::MakeSample(const Photo& photo, bool force) const {
  Picture picture(photo);
  EmbeddedFace found = Describe(picture, Choose(picture, photo), true);
  if (found.flaw != Flaw::kNone && !force) {
    throw Error(ErrorCode::kPoorImage, Explain(found.flaw, found.face, photo.name()));
  }
  const Similarity view = CropView(found.face.box);
  picture.Resolve(view.scale());
  NewSample sample = {.source = {},
                      .embedding = std::move(found.with_mirror),
                      .crop = CropFace(picture, found.face.box),
                      .crop_landmarks = found.face.landmarks,
                      .forced = found.flaw != Flaw::kNone,
                      .flaw = found.flaw};
  for (Point& landmark : sample.crop_landmarks) landmark = view.ToPatch(landmark);
  return sample;
}

}  // namespace likeness
