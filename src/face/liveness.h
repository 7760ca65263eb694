#pragma once

#include <optional>
#include <vector>

#include "face/finder.h"
#include "image/picture.h"
#include "likeness/face.h"
#include "models/pack.h"
#include "network/network.h"

namespace likeness {

// A face is live from this score.
inline constexpr float kLiveScore = 0.5F;
// Between these two a score is not beyond doubt.
inline constexpr float kPlainSpoof = 0.1F;
inline constexpr float kPlainlyLive = 0.8F;

// The part of the photo around `face` that shows no other face, since a live person beside a print
// can make the print seem live. Nothing where too little is left to show the edges of a print or a
// screen.
[[nodiscard]] std::optional<cv::Rect2f> FindRoom(const FaceFinder& finder, Picture& picture,
                                                 const Box& face);

// A liveness network takes a square of this side, in kRawBgr, and gives a logit for each class.
inline constexpr int kLivenessSide = 80;
inline constexpr int kLiveClass = 1;

// That square, in RGB: `enlargement` times the face, as far as the room allows.
[[nodiscard]] cv::Mat LivenessView(const Picture& picture, const Box& face, const cv::Rect2f& room,
                                   double enlargement);

// Tells a live face from a picture of one, by the face and its surroundings. Safe on several
// threads.
class LivenessModel {
 public:
  // Throws kNoLivenessModel if the pack has none.
  explicit LivenessModel(const Pack& pack);

  // From 0 to 1. A view that is shifted into the room can lose a print's edge, so it is the lower
  // of that view's score and the plain one's.
  [[nodiscard]] float Score(const Picture& picture, const Box& face, const cv::Rect2f& room) const;

 private:
  // The mean of the networks' beliefs that the face is live, unless one with a veto is lower.
  [[nodiscard]] float Believe(const Picture& picture, const Box& face,
                              const cv::Rect2f& room) const;

  struct View {
    Network network;
    double enlargement;
    bool has_veto;
  };
  std::vector<View> views_;
};

}  // namespace likeness
