#include "face/finder.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>

#include "core/collect.h"
#include "face/geometry.h"

namespace likeness {
namespace {

constexpr float kSmallestReported = 0.75F * kSmallestFace;

// How many times more prominent than every other face the main face is.
constexpr float kClearLead = 1.5F;

// A face's extent, halved at a distance from the centre of 0.35 of the photo's sides.
float Prominence(const Face& face, cv::Size2f photo) {
  const Point centre = Centre(face.box);
  const float distance =
      std::hypot((centre.x / photo.width) - 0.5F, (centre.y / photo.height) - 0.5F) / 0.35F;
  return Extent(face.box) / (1 + (distance * distance));
}

// A piece of the photo at one scale, small enough that a scan's memory is bounded.
struct Tile {
  Similarity view;
  cv::Size size;
  cv::Rect2f own;  // A face whose centre is outside this is seen better from the next tile.
};

struct Span {
  int start;
  int length;
  float own_start;
  float own_length;
};

// Covers 0..length with a border around it, in equal pieces that overlap.
std::vector<Span> Cover(double length, int border, int longest, int overlap) {
  const double whole = length + (2 * border);
  const int count = std::max(1, cvCeil((whole - overlap) / (longest - overlap)));
  const int piece = 32 * cvCeil((whole + ((count - 1) * overlap)) / count / 32);
  const int step = piece - overlap;
  const int first = cvRound((length - ((count - 1) * step) - piece) / 2);
  std::vector<Span> spans;
  for (int i = 0; i < count; ++i) {
    const int margin = overlap * 2 / 5;  // Less than half, so that no face falls between two.
    const int before = i == 0 ? 0 : margin;
    const int after = i == count - 1 ? 0 : margin;
    spans.push_back({first + (i * step), piece, static_cast<float>(before),
                     static_cast<float>(piece - before - after)});
  }
  return spans;
}

// Each scale is a quarter of the one before, so tiles need only overlap by the size of the faces
// that the next scale is too coarse for. The border shows a face that fills the frame.
std::vector<Tile> PlanTiles(cv::Size photo, double scale, float smallest_face) {
  const auto times_face = [&](float factor) { return cvRound(factor * smallest_face); };
  std::vector<Tile> tiles;
  for (;; scale /= 4) {
    const auto cover = [&](int side) {
      return Cover(side * scale, times_face(0.5F), times_face(36), times_face(6));
    };
    const std::vector<Span> rows = cover(photo.height);
    const std::vector<Span> columns = cover(photo.width);
    for (const Span& row : rows) {
      for (const Span& column : columns) {
        const Point corner = {-0.5F - static_cast<float>(column.start),
                              -0.5F - static_cast<float>(row.start)};
        tiles.push_back({Similarity({-0.5F, -0.5F}, corner, scale),
                         {column.length, row.length},
                         {column.own_start, row.own_start, column.own_length, row.own_length}});
      }
    }
    const float largest_face = rows.size() * columns.size() == 1 ? 12 : 4;
    if (std::min(photo.width, photo.height) * scale <= times_face(largest_face)) return tiles;
  }
}

std::unique_ptr<Detector> LoadDetector(const Pack& pack) {
  const std::string& kind = pack.manifest().detector.kind;
  if (kind == "yunet") return LoadYunet(pack);
  if (kind == "hog") return LoadHog(pack);
  throw Error(ErrorCode::kInvalidModel,
              std::format("the pack's detector, '{}', is not known. Upgrade Likeness.", kind));
}

}  // namespace

FaceFinder::FaceFinder(const Pack& pack, int threads)
    : detector_(LoadDetector(pack)),
      embedded_width_(0.65F * static_cast<float>(pack.manifest().alignment.size)),
      threads_(threads) {}

std::vector<Face> FaceFinder::Candidates(Picture& picture, float smallest) const {
  const double scale = detector_->smallest_face() / smallest;
  picture.Resolve(scale);
  const std::vector<Tile> tiles = PlanTiles(picture.size(), scale, detector_->smallest_face());
  std::vector<Face> faces;
  ParallelMap(
      tiles.size(), threads_,
      [&](std::size_t i) { return detector_->Scan(picture.Cut(tiles[i].view, tiles[i].size)); },
      [&](std::size_t i, const std::vector<Face>& found) {
        for (const Face& face : found) {
          const auto [x, y] = Centre(face.box);
          if (tiles[i].own.contains(cv::Point2f(x, y)))
            faces.push_back(ToPhoto(face, tiles[i].view));
        }
      });
  std::erase_if(faces, [](const Face& face) { return face.box.width < 0.8F * kSmallestReported; });
  return Distinct(std::move(faces));
}

std::vector<Face> FaceFinder::Confirmed(Picture& picture,
                                        const std::vector<Face>& candidates) const {
  if (candidates.empty()) return {};
  const Face& narrowest =
      *std::ranges::min_element(candidates, {}, [](const Face& face) { return face.box.width; });
  picture.Resolve(embedded_width_ / narrowest.box.width);
  std::vector<Face> faces;
  ParallelMap(
      candidates.size(), threads_,
      [&](std::size_t i) { return detector_->Confirm(picture, candidates[i]); },
      [&](std::size_t, std::optional<Face> face) {
        if (!face || face->box.width < kSmallestReported) return;
        const cv::Rect2f inside = ToRect(face->box) & cv::Rect2f({}, cv::Size2f(picture.size()));
        face->box = {inside.x, inside.y, inside.width, inside.height};
        if (!inside.empty()) faces.push_back(*face);
      });
  return Distinct(std::move(faces));
}

std::vector<Face> FaceFinder::FindAll(Picture& picture) const {
  std::vector<Face> faces = Confirmed(picture, Candidates(picture, kSmallestFace));
  // By the whole pixels that users see.
  std::ranges::stable_sort(faces, std::greater(), [](const Face& face) {
    return std::round(face.box.width) * std::round(face.box.height);
  });
  return faces;
}

// Confirms candidates, the most prominent first, until the rest could be no rivals.
std::optional<Face> FaceFinder::Leader(Picture& picture, std::vector<Face> candidates) const {
  const auto prominence = [&](const Face& face) { return Prominence(face, picture.size()); };
  constexpr float kRoughness = 1.2F;  // A candidate's prominence may be out by this factor.
  std::ranges::stable_sort(candidates, std::greater(), prominence);
  std::vector<Face> faces;
  for (const Face& candidate : candidates) {
    if (!faces.empty() &&
        prominence(candidate) * kRoughness * kClearLead < prominence(faces.front())) {
      break;
    }
    std::ranges::copy(Confirmed(picture, {candidate}), std::back_inserter(faces));
  }
  if (faces.empty()) return std::nullopt;
  faces = Distinct(std::move(faces));
  std::ranges::stable_sort(faces, std::greater(), prominence);
  faces[0].contested = faces.size() > 1 && prominence(faces[1]) * kClearLead > prominence(faces[0]);
  return faces[0];
}

std::optional<Face> FaceFinder::FindMain(Picture& picture) const {
  const auto short_side = static_cast<float>(std::min(picture.size().width, picture.size().height));
  // Decoding twice costs far more than decoding a little finer than the first look needs.
  constexpr float kUsualFaceShare = 0.15F;
  picture.Resolve(embedded_width_ / (kUsualFaceShare * short_side));

  for (float smallest = std::max(detector_->first_look_share() * short_side, kSmallestFace);;) {
    const std::optional<Face> leader = Leader(picture, Candidates(picture, smallest));
    const float smallest_rival = leader ? Prominence(*leader, picture.size()) / kClearLead : 0;
    // A look also finds faces a little smaller than it was meant for.
    if (smallest_rival >= 0.8F * smallest || smallest <= kSmallestFace) return leader;
    smallest = std::max(leader ? smallest_rival : smallest / 3, kSmallestFace);
  }
}

}  // namespace likeness
