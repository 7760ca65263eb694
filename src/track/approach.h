#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/roster.h"
#include "video/source.h"

namespace likeness {

// A face in one frame.
struct Sighting {
  std::shared_ptr<Picture> picture;
  Moment moment;
  Face face;
  float quality = 0;
  Flaw flaw = Flaw::kNone;
  // For liveness, once it is due for a look.
  cv::Rect2f room;
};

// What recognition and liveness made of one sighting.
struct Look {
  Sighting sighting;
  Finding finding;
  std::optional<float> liveness;
};

struct Verdict {
  Reason reason = Reason::kPoorImage;
  std::string detail;
  // The one that settled it. It has no score where nothing was compared.
  Look look;
  // Whether a comparison or a liveness check failed, so that this counts as an attempt.
  bool failed = false;
};

// The evidence on one person's one try: which frames to look at, and when they settle it.
class Approach {
 public:
  // It takes up to five looks, of which two must be live and match one person. If each look passes
  // a stranger at this share of a rate, two of five do so at no more than that rate, however alike
  // the frames are (Markov's inequality).
  static constexpr int kMostLooks = 5;
  static constexpr int kNeeded = 2;
  static constexpr double kShareOfRate = static_cast<double>(kNeeded) / kMostLooks;

  [[nodiscard]] const std::optional<Verdict>& verdict() const { return verdict_; }
  [[nodiscard]] bool matched() const { return verdict_ && verdict_->reason == Reason::kMatch; }
  [[nodiscard]] bool started() const { return !looks_.empty(); }
  [[nodiscard]] bool failed() const;

  // Whether Offer or Obstruct would take a frame of this time.
  [[nodiscard]] bool Wants(double now) const { return !verdict_ && now >= next_offer_; }
  void Offer(Sighting sighting);
  // The face is there, and may not be looked at.
  void Obstruct(Sighting sighting, Reason reason, std::string detail);

  // The best sighting, once the face has stopped getting better.
  [[nodiscard]] std::optional<Sighting> TakeDue(double now);

  // These give what is to be reported. An obstacle that lasts is reported once, and the approach
  // goes on, since the person may yet step back or show a badge.
  [[nodiscard]] std::optional<Verdict> Add(Look look);
  [[nodiscard]] std::optional<Verdict> TakeStalled();
  [[nodiscard]] std::optional<Verdict> Close();

  // For a match that the door refuses after all.
  void Overrule(Reason reason) {
    if (verdict_) verdict_->reason = reason;
  }

  // A new try by the same face, which keeps the evidence of a spoof.
  [[nodiscard]] Approach Again() const;

 private:
  [[nodiscard]] std::optional<Verdict> Judge() const;
  [[nodiscard]] Verdict Refusal() const;
  std::optional<Verdict> Settle(std::optional<Verdict> verdict);

  double next_offer_ = 0;
  std::optional<Sighting> best_;
  double first_offered_ = 0;
  double improved_ = 0;

  std::optional<Verdict> obstacle_;
  double obstructed_since_ = 0;
  float obstructed_width_ = 0;
  int frames_ = 0;
  std::optional<Reason> reported_;

  std::vector<Look> looks_;
  int suspicion_ = 0;
  std::optional<Verdict> verdict_;
};

}  // namespace likeness
