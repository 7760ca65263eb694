#include "track/approach.h"

#include <algorithm>
#include <utility>

#include "face/liveness.h"
#include "face/quality.h"

namespace likeness {
namespace {

// In seconds, a little short so that frames at 10 or 30 a second meet them.
constexpr double kBetweenOffers = 0.06;
constexpr double kBetweenLooks = 0.09;
constexpr double kSettling = 0.09;
constexpr double kSettlingAfterMiss = 0.29;
constexpr double kLongestSettling = 1;
constexpr double kPatience = 3;
constexpr double kBetweenOffersWhenStalled = 0.29;

constexpr float kClearlyBetter = 1.05F;
constexpr int kFewestFramesToReport = 3;

// A look under kLiveScore adds one to the suspicion, and under kPlainSpoof two. Each point asks for
// two more good looks, so two points refuse. A look under kPlainlyLive asks for one more.
constexpr int kSpoofSuspicion = 2;

bool Matched(const Look& look) { return look.finding.reason == Reason::kMatch; }
bool Live(const Look& look) { return look.liveness.value_or(1) >= kLiveScore; }
bool Good(const Look& look) { return Matched(look) && Live(look); }

std::string Who(const Look& look) { return look.finding.closest ? look.finding.closest->id : ""; }

}  // namespace

bool Approach::failed() const { return !std::ranges::all_of(looks_, Good); }

void Approach::Offer(Sighting sighting) {
  if (const Flaw flaw = sighting.flaw; flaw != Flaw::kNone) {
    Obstruct(std::move(sighting), Reason::kPoorImage, std::string(ToString(flaw)));
    return;
  }
  const double now = sighting.moment.seconds;
  next_offer_ = now + kBetweenOffers;
  ++frames_;
  if (!best_) first_offered_ = now;
  if (!best_ || sighting.quality > best_->quality * kClearlyBetter) improved_ = now;
  if (!best_ || sighting.quality >= best_->quality) best_ = std::move(sighting);
}

void Approach::Obstruct(Sighting sighting, Reason reason, std::string detail) {
  const double now = sighting.moment.seconds;
  next_offer_ = now + (reported_ == reason ? kBetweenOffersWhenStalled : kBetweenOffers);
  ++frames_;
  // Someone who is still walking up is not kept waiting.
  if (!obstacle_ || sighting.face.box.width > 1.15F * obstructed_width_) {
    obstructed_since_ = now;
    obstructed_width_ = sighting.face.box.width;
  }
  if (reason != Reason::kPoorImage) best_.reset();
  obstacle_ = Verdict{reason, std::move(detail), {std::move(sighting)}};
}

std::optional<Sighting> Approach::TakeDue(double now) {
  if (!best_) return std::nullopt;
  double settling = started() ? 0 : kSettling;
  if (started() && !Good(looks_.back())) settling = kSettlingAfterMiss;
  if (now - improved_ < settling && now - first_offered_ < kLongestSettling) return std::nullopt;
  next_offer_ = now + kBetweenLooks;
  return std::exchange(best_, std::nullopt);
}

std::optional<Verdict> Approach::Add(Look look) {
  if (!Live(look)) suspicion_ += look.liveness < kPlainSpoof ? 2 : 1;
  looks_.push_back(std::move(look));
  obstacle_.reset();
  return Settle(Judge());
}

std::optional<Verdict> Approach::Judge() const {
  const auto match = std::ranges::find_if(looks_, Matched);
  const auto confused = [&](const Look& look) {
    return look.finding.reason == Reason::kAmbiguous || (Matched(look) && Who(look) != Who(*match));
  };
  if (suspicion_ >= kSpoofSuspicion) return Refusal();
  if (std::ranges::any_of(looks_, confused)) {
    return Verdict{Reason::kAmbiguous, "", looks_.back(), true};
  }
  const bool narrowly = std::ranges::any_of(
      looks_, [](const Look& look) { return look.liveness.value_or(1) < kPlainlyLive; });
  const auto lacking =
      kNeeded + std::max(2 * suspicion_, narrowly ? 1 : 0) - std::ranges::count_if(looks_, Good);
  if (lacking <= 0) return Verdict{Reason::kMatch, "", looks_.back()};
  if (lacking > kMostLooks - std::ssize(looks_)) return Refusal();
  return std::nullopt;
}

Verdict Approach::Refusal() const {
  if (suspicion_ >= kSpoofSuspicion || (suspicion_ > 0 && std::ranges::any_of(looks_, Matched))) {
    return {Reason::kSpoof, "", *std::ranges::min_element(looks_, {}, &Look::liveness), true};
  }
  if (!failed()) return {Reason::kPoorImage, "too_brief", looks_.back()};
  const auto score = [](const Look& look) { return look.finding.score; };
  const Look& best = *std::ranges::max_element(looks_, {}, score);
  return {Reason::kUnknown, Matched(best) ? "too_few_matches" : "", best, true};
}

std::optional<Verdict> Approach::TakeStalled() {
  if (verdict_ || best_ || !obstacle_ || reported_ == obstacle_->reason ||
      obstacle_->look.sighting.moment.seconds - obstructed_since_ < kPatience) {
    return std::nullopt;
  }
  if (failed()) return Settle(Refusal());
  reported_ = obstacle_->reason;
  return obstacle_;
}

std::optional<Verdict> Approach::Close() {
  if (verdict_ || (reported_ && !failed())) return std::nullopt;
  if (started()) return Settle(Refusal());
  if (best_ && !obstacle_) return Settle(Verdict{Reason::kPoorImage, "too_brief", {*best_}});
  // A glimpse, or someone who never came near, is no approach.
  const bool came = obstacle_ && frames_ >= kFewestFramesToReport &&
                    (best_ || obstacle_->look.sighting.face.box.width >= kSmallestSample);
  return came ? Settle(obstacle_) : std::nullopt;
}

// The caller's copy keeps its picture; the frames that were held are let go.
std::optional<Verdict> Approach::Settle(std::optional<Verdict> verdict) {
  if (!verdict) return verdict;
  verdict_ = verdict;
  verdict_->look.sighting.picture.reset();
  best_.reset();
  obstacle_.reset();
  looks_.clear();
  return verdict;
}

Approach Approach::Again() const {
  Approach next;
  next.suspicion_ = suspicion_;
  return next;
}

}  // namespace likeness
