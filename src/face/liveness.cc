#include "face/liveness.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "face/geometry.h"
#include "face/tensor.h"

namespace likeness {
namespace {

constexpr float kLeastEnlargement = 1.7F;

// A head, in sizes of its face's box.
constexpr float kHead = 1.4F;

float ShortSide(const cv::Rect2f& room) { return std::min(room.width, room.height); }

// A square around the face, shrunk and shifted to stay inside the room.
Similarity Surroundings(const cv::Rect2f& room, const Box& face, double enlargement) {
  const float side = std::min(static_cast<float>(enlargement) * Extent(face), ShortSide(room) - 1);
  const auto inside = [&](float centre, float start, float length) {
    return std::max(start + (side / 2), std::min(centre, start + length - 1 - (side / 2)));
  };
  const auto [x, y] = Centre(face);
  constexpr float kMiddle = (kLivenessSide - 1) / 2.0F;
  return {{inside(x, room.x, room.width), inside(y, room.y, room.height)},
          {kMiddle, kMiddle},
          kLivenessSide / side};
}

// Moves one wall of the room in past the other head, but never into the face.
cv::Rect2f Without(const cv::Rect2f& room, const Box& face, const Box& other) {
  const auto [x, y] = Centre(other);
  const cv::Point2f reach(kHead * other.width / 2, kHead * other.height / 2);
  if ((room & cv::Rect2f(cv::Point2f(x, y) - reach, cv::Point2f(x, y) + reach)).empty())
    return room;
  const cv::Rect2f own = ToRect(face);
  const cv::Point2f offset(x - Centre(face).x, y - Centre(face).y);
  cv::Point2f start = room.tl();
  cv::Point2f end = room.br();
  if (std::abs(offset.x) / face.width > std::abs(offset.y) / face.height) {
    if (offset.x < 0) start.x = std::min(x + reach.x, own.x);
    if (offset.x > 0) end.x = std::max(x - reach.x, own.br().x);
  } else {
    if (offset.y < 0) start.y = std::min(y + reach.y, own.y);
    if (offset.y > 0) end.y = std::max(y - reach.y, own.br().y);
  }
  return room & cv::Rect2f(start, end);
}

}  // namespace

std::optional<cv::Rect2f> FindRoom(const FaceFinder& finder, Picture& picture, const Box& face) {
  cv::Rect2f room({}, cv::Size2f(picture.size()));
  const auto roomy = [&] { return ShortSide(room) >= kLeastEnlargement * Extent(face); };
  if (!roomy()) return std::nullopt;
  // A face of less than half the size fills too little of the view to matter.
  for (const Face& other : finder.Candidates(picture, std::max(face.width / 2, kSmallestFace))) {
    if (other.confidence >= kLikelyFace && other.box.width >= 0.4F * face.width &&
        !OnTopOfEachOther(face, other.box)) {
      room = Without(room, face, other.box);
    }
  }
  return roomy() ? std::optional(room) : std::nullopt;
}

cv::Mat LivenessView(const Picture& picture, const Box& face, const cv::Rect2f& room,
                     double enlargement) {
  return picture.Sample(Surroundings(room, face, enlargement), {kLivenessSide, kLivenessSide});
}

LivenessModel::LivenessModel(const Pack& pack) {
  for (const auto& [file, enlargement, has_veto] : pack.manifest().liveness) {
    views_.push_back({Network(pack.Read(file), file), enlargement, has_veto});
  }
  if (views_.empty()) {
    throw Error(ErrorCode::kNoLivenessModel,
                std::format("the pack '{}' has no liveness model, so it cannot tell a face from a "
                            "photo of one. Use `standard` (`likeness models get standard`, and for "
                            "a gallery `likeness gallery reembed --model standard`), train "
                            "one (`likeness train liveness`), or do without liveness; for a gate, "
                            "give --liveness off.",
                            pack.Info().name));
  }
}

float LivenessModel::Score(const Picture& picture, const Box& face, const cv::Rect2f& room) const {
  const cv::Rect2f whole({}, cv::Size2f(picture.size()));
  const float plain = Believe(picture, face, whole);
  return room == whole ? plain : std::min(plain, Believe(picture, face, room));
}

float LivenessModel::Believe(const Picture& picture, const Box& face,
                             const cv::Rect2f& room) const {
  float sum = 0;
  float voters = 0;
  float most = 1;
  for (const auto& [network, enlargement, has_veto] : views_) {
    std::vector<float> input = ToTensor(LivenessView(picture, face, room, enlargement), kRawBgr);
    const std::vector<float> logits =
        network.Run(input, {1, 3, kLivenessSide, kLivenessSide}).front();
    float odds = 0;
    for (const float logit : logits) odds += std::exp(logit - logits.at(kLiveClass));
    const float belief = odds >= 1 ? 1 / odds : 0;
    if (has_veto) {
      most = std::min(most, belief);
    } else {
      sum += belief;
      ++voters;
    }
  }
  return voters == 0 ? most : std::min(most, sum / voters);
}

}  // namespace likeness
