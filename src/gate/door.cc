#include "gate/door.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/names.h"
#include "face/geometry.h"

namespace likeness {
namespace {

// Guessing at faces and guessing at badge numbers slow each their own kind.
constexpr const char* kFaces = "faces";
constexpr const char* kBadges = "badges";

// Another face must be this much larger to become the subject.
constexpr float kClearlyNearer = 1.15F;
// In seconds. Someone in front who looks away for a moment is still in front.
constexpr double kStillInFront = 0.5;
constexpr double kCameraSilence = 2;

Event::Subject AsSubject(const Person& person) { return {person.id, person.name}; }

}  // namespace

Door::Door(Engine::Parts& engine, const DoorSettings& settings, Store& store, Throttle& badges,
           Hooks hooks)
    : engine_(engine),
      settings_(settings),
      store_(store),
      badge_throttle_(badges),
      hooks_(std::move(hooks)),
      tracker_(engine, {settings.liveness && settings.sees(), settings.min_face},
               [this](Track& track) { Close(track); }) {}

cv::Rect2f Door::Zone() const {
  const cv::Size2f size = size_;
  const auto [x, y, width, height] = settings_.zone.value_or(Box{0, 0, 1, 1});
  if (std::max({x, y, width, height}) > 1) return {x, y, width, height};
  return {x * size.width, y * size.height, width * size.width, height * size.height};
}

Track* Door::ChooseSubject() {
  Track* nearest = nullptr;
  float largest = 0;
  for (Track& track : tracker_.tracks()) {
    const bool present = track.in_view || (track.number == subject_ && !track.approach.matched() &&
                                           now_ - track.last.seconds < kStillInFront);
    const auto [x, y] = Centre(track.face.box);
    const float size = Extent(track.face.box) * (track.number == subject_ ? kClearlyNearer : 1);
    if (present && size > largest && Zone().contains(cv::Point2f(x, y))) {
      nearest = &track;
      largest = size;
    }
  }
  return nearest;
}

void Door::See(const Frame& frame) {
  now_ = frame.moment.seconds;
  if (std::exchange(size_, frame.picture->size()) != frame.picture->size() &&
      (Zone() & cv::Rect2f({}, cv::Size2f(size_))).empty()) {
    hooks_.note(std::format("--zone lies outside the frame of {} x {}, so no face will be seen.",
                            size_.width, size_.height));
  }
  tracker_.Follow(frame, !settled_);
  Track* subject = ChooseSubject();
  if (subject != nullptr && subject->in_view) Attend(*subject, frame);
  subject_ = subject != nullptr ? subject->number : 0;
  settled_ = subject != nullptr && subject->approach.verdict() && !claim_;
}

bool Door::Arm(Track& track) {
  if (!claim_) {
    if (track.claim != 0 && !track.approach.verdict()) track.claim = 0;
    return settings_.mode == Mode::kFace;
  }
  const int claim = claim_->number;
  if (track.claim == claim) return true;
  // Someone who is walking through is not the one who holds the next badge.
  if (const auto& verdict = track.approach.verdict();
      verdict && track.approach.matched() && !track.doubted_after) {
    const std::optional<Person>& admitted = verdict->look.finding.closest;
    if (admitted && admitted->id != claim_->person.id) return false;
  }
  if (track.approach.failed()) Strike(kFaces);
  track.approach = track.approach.Again();
  track.claim = claim;
  return true;
}

void Door::Attend(Track& track, const Frame& frame) {
  if (const std::optional<Verdict>& last = track.approach.verdict();
      last && last->reason == Reason::kUnknown && tracker_.LooksDifferent(track)) {
    track.approach = track.approach.Again();
  }
  const bool armed = Arm(track);
  const bool slowed = armed && throttle_.Holds(kFaces, now_);
  const bool lacks_badge = !claim_ && settings_.mode == Mode::kBadgeAndFace;
  if ((slowed || lacks_badge) && track.approach.Wants(now_)) {
    track.approach.Obstruct({frame.picture, frame.moment, track.face}, Reason::kNotAllowed,
                            slowed ? "slowed" : "badge_needed");
  }
  const std::optional<Sighting> due = tracker_.Examine(track, frame, armed && !slowed);
  std::optional<Verdict> verdict;
  // The face may have turned out to be another, with an approach of its own.
  if (due && Arm(track) && !track.approach.verdict() && !throttle_.Holds(kFaces, now_)) {
    verdict = track.approach.Add(tracker_.LookAt(*due, Compare(track.features)));
  } else if (!claim_) {
    verdict = track.approach.TakeStalled();
  }
  if (verdict) Conclude(track, *verdict);
}

double Door::Rate(bool claimed) const {
  const ThresholdRule& rule = engine_.judge.rule();
  return engine_.options.false_accept_rate.value_or(claimed ? rule.verify_rate
                                                            : rule.search_rate());
}

Finding Door::Compare(const Rows& features) const {
  const double rate = Rate(claim_.has_value()) * Approach::kShareOfRate;
  return claim_ ? engine_.roster.Verify(claim_->person.id, features, rate)
                : engine_.roster.Identify(features, rate);
}

void Door::Close(Track& track) {
  // A badge is not used up by a face that was never looked at.
  if (track.claim != 0 && !track.approach.started()) return;
  if (const std::optional<Verdict> verdict = track.approach.Close()) Conclude(track, *verdict);
}

void Door::Strike(const char* key) {
  if (const double wait = throttle_.Strike(key, now_); wait > 0) {
    hooks_.note(std::format("after repeated refusals, {} must wait {:g} s.", key, wait));
  }
}

std::string Door::Objection(const Person& person, Mode means) const {
  const Access& access = person.access;
  if (std::string bar = access.Bar(settings_.door); !bar.empty()) return bar;
  if (means == Mode::kFace && access.mode != Mode::kFace) return "badge_needed";
  if (means == Mode::kBadgeAndFace && person.samples == 0) return "no_photo";
  if (means == Mode::kBadgeAndFace && !settings_.sees()) return "no_camera";
  return {};
}

void Door::Conclude(Track& track, const Verdict& verdict) {
  const auto& [sighting, finding, liveness] = verdict.look;
  std::optional<Claim> claim;
  if (claim_ && claim_->number == track.claim) claim = std::exchange(claim_, std::nullopt);
  if (verdict.failed) Strike(kFaces);
  if (claim && verdict.failed) badge_throttle_.Strike(claim->person.id, now_);

  Event event = {.mode = claim ? Mode::kBadgeAndFace : settings_.mode,
                 .reason = verdict.reason,
                 .detail = verdict.detail,
                 .frame = sighting.moment.frame,
                 .liveness = liveness};
  if (sighting.quality > 0) event.quality = sighting.quality;
  if (finding.score) {
    event.score = finding.score;
    event.threshold = finding.threshold.score;
    event.false_accept_rate = Rate(claim.has_value());
  }
  // Read again, since their rights may have changed during the approach.
  std::optional<Person> person = claim ? claim->person : finding.closest;
  if (person) person = store_.FindById(person->id);
  if (!person) {
    if (event.granted()) event.reason = Reason::kUnknown;
  } else if (event.granted()) {
    event.person = AsSubject(*person);
    const bool badge_stands = !claim || claim->person.access.badge == person->access.badge;
    event.detail = badge_stands ? Objection(*person, event.mode) : "unknown_badge";
    if (!event.detail.empty()) event.reason = Reason::kNotAllowed;
    if (claim) badge_throttle_.Forgive(person->id);
  } else {
    event.candidate = AsSubject(*person);
  }
  track.approach.Overrule(event.reason);
  if (settings_.keep_faces && !event.granted())
    event.crop = CropFace(*sighting.picture, sighting.face.box);
  hooks_.decide(std::move(event));
}

void Door::Present(const std::string& badge, double now) {
  now_ = now;
  const Outcome<std::string> number = Attempt([&] { return CanonicalBadge(badge); });
  const std::optional<Person> person = number ? store_.FindByBadge(*number) : std::nullopt;
  if (claim_ && person && claim_->person.id == person->id) return;  // Readers repeat themselves.
  EndClaim();

  const Mode own = person ? person->access.mode : Mode::kFace;
  const bool alone = (own == Mode::kFace ? settings_.mode : own) == Mode::kBadge;
  Event event = {.mode = alone ? Mode::kBadge : Mode::kBadgeAndFace, .reason = Reason::kNotAllowed};
  if (throttle_.Holds(kBadges, now) ||
      (person && !alone &&
       (throttle_.Holds(kFaces, now) || badge_throttle_.Holds(person->id, now)))) {
    event.detail = "slowed";
    if (person) event.candidate = AsSubject(*person);
  } else if (!person) {
    event.reason = Reason::kUnknown;
    event.detail = "unknown_badge";
    Strike(kBadges);
  } else {
    event.person = AsSubject(*person);
    event.detail = Objection(*person, event.mode);
    if (event.detail.empty()) event.reason = Reason::kMatch;
    if (event.granted() && !alone) {
      claim_ = {++claims_, *person, now + settings_.badge_seconds};
      return;
    }
  }
  hooks_.decide(std::move(event));
}

// Every badge gets a decision: on what its face has shown, or for the want of one.
void Door::EndClaim() {
  for (Track& track : tracker_.tracks()) {
    if (!claim_ || track.claim != claim_->number) continue;
    if (const std::optional<Verdict> verdict = track.approach.Close()) Conclude(track, *verdict);
  }
  if (const std::optional<Claim> claim = std::exchange(claim_, std::nullopt)) {
    hooks_.decide({.mode = Mode::kBadgeAndFace,
                   .reason = Reason::kPoorImage,
                   .detail = "no_face",
                   .candidate = AsSubject(claim->person)});
  }
}

void Door::Wait(double now) {
  now_ = now;
  if (claim_ && now > claim_->expires) EndClaim();
  tracker_.EndLostBefore(now - kCameraSilence);
}

void Door::Finish() {
  EndClaim();
  tracker_.EndLostBefore(HUGE_VAL);
}

void Door::Forget() {
  claim_.reset();
  tracker_.tracks().clear();
  settled_ = false;
}

std::vector<Annotation> Door::Annotations() const {
  std::vector<Annotation> annotations = tracker_.Annotations();
  if (const cv::Rect2f zone = Zone(); settings_.zone)
    annotations.push_back({{zone.x, zone.y, zone.width, zone.height}});
  return annotations;
}

}  // namespace likeness
