#include "track/tracker.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <format>
#include <numeric>

#include "face/geometry.h"
#include "face/quality.h"

namespace likeness {
namespace {

// In seconds.
constexpr double kBetweenEagerScans = 0.19;
constexpr double kBetweenScans = 0.99;
constexpr double kLostAfter = 1;
constexpr double kBeforeAnotherTry = 3;
constexpr double kBetweenDoubtfulChecks = 0.29;

// More faces than this are a crowd, of which the largest are followed.
constexpr std::size_t kMostTracks = 64;

// Thumbnails of one face in consecutive frames mostly correlate better than this.
constexpr double kAlike = 0.72;

// The aligned face in grey, less its lighting.
cv::Mat Thumbnail(const Picture& picture, const Face& face, const Embedder& embedder) {
  constexpr int kSide = 20;
  Landmarks pattern = embedder.pattern();
  const float scale = kSide / static_cast<float>(embedder.side());
  for (Point& point : pattern) point = {point.x * scale, point.y * scale};
  cv::Mat grey;
  cv::cvtColor(picture.Cut({face.landmarks, pattern}, {kSide, kSide}), grey, cv::COLOR_RGB2GRAY);
  grey.convertTo(grey, CV_32F);
  cv::Mat light;
  cv::blur(grey, light, {7, 7});
  return grey - light;
}

// At the best of a few shifts, since the landmarks of a face that nods are unsteady.
double Correlation(const cv::Mat& a, const cv::Mat& b) {
  constexpr int kShift = 2;
  const cv::Size size(b.cols - (2 * kShift), b.rows - (2 * kShift));
  const cv::Mat middle = b({{kShift, kShift}, size}).clone();
  double best = 0;  // cv::matchTemplate takes longer over this than the detector does.
  for (int y = 0; y <= 2 * kShift; ++y) {
    for (int x = 0; x <= 2 * kShift; ++x) {
      const cv::Mat part = a({{x, y}, size}).clone();
      best = std::max(best, part.dot(middle) / std::sqrt(part.dot(part) * middle.dot(middle)));
    }
  }
  return best;
}

void Doubt(Track& track, const Frame& frame) {
  track.doubted_after = track.doubted_after.value_or(track.last);
  track.changed = frame.moment.frame;
}

}  // namespace

Tracker::Tracker(const Engine::Parts& engine, const TrackerOptions& options, Ended ended)
    : engine_(engine),
      options_(options),
      liveness_(options.liveness ? &engine.analyzer.liveness() : nullptr),
      same_face_(engine.judge.rule().ToVerify({}).score),
      ended_(std::move(ended)) {}

void Tracker::Move(Track& track, const Face& face, const Frame& frame) const {
  const cv::Mat thumbnail = Thumbnail(*frame.picture, face, engine_.analyzer.embedder());
  if (!track.thumbnail.empty() && Correlation(track.thumbnail, thumbnail) < kAlike) {
    Doubt(track, frame);
  }
  track.thumbnail = thumbnail;
  track.face = face;
  track.last = frame.moment;
  track.in_view = true;
}

void Tracker::Follow(const Frame& frame, bool eager) {
  const double now = frame.moment.seconds;
  bool lost = false;
  std::vector<Box> taken;
  for (Track& track : tracks_) {
    if (!std::exchange(track.in_view, false)) continue;
    const auto face = engine_.analyzer.finder().detector().Follow(*frame.picture, track.face);
    // Where two tracks run together, the older one keeps the face.
    if (!face || std::ranges::any_of(
                     taken, [&](const Box& box) { return OnTopOfEachOther(box, face->box); })) {
      lost = true;
      continue;
    }
    taken.push_back(face->box);
    Move(track, *face, frame);
  }
  if (lost || !scanned_ || now - *scanned_ >= (eager ? kBetweenEagerScans : kBetweenScans)) {
    scanned_ = now;
    Scan(frame);
  }
  const auto gone = [&](const Track& track) {
    return !track.in_view && (track.number == 0 || now - track.last.seconds > kLostAfter);
  };
  for (Track& track : tracks_) {
    if (gone(track)) End(track);
  }
  std::erase_if(tracks_, gone);
}

void Tracker::Scan(const Frame& frame) {
  const FaceFinder& finder = engine_.analyzer.finder();
  std::vector<Face> found = finder.Candidates(*frame.picture, options_.smallest_face);
  const auto followed = [&](const Face& face) {
    return std::ranges::any_of(tracks_, [&](const Track& track) {
      return track.in_view && OnTopOfEachOther(track.face.box, face.box);
    });
  };
  std::erase_if(found,
                [&](const Face& face) { return face.confidence < kLikelyFace || followed(face); });
  found = finder.Confirmed(*frame.picture, found);
  std::ranges::sort(found, std::greater(), [](const Face& face) { return Extent(face.box); });
  for (const Face& face : found) {
    if (face.box.width < options_.smallest_face || followed(face)) continue;
    const auto was_here = std::ranges::find_if(tracks_, [&](const Track& track) {
      return !track.in_view && track.number != 0 && Overlap(track.face.box, face.box) > 0.2F;
    });
    if (was_here != tracks_.end()) {
      Doubt(*was_here, frame);
      Move(*was_here, face, frame);
    } else if (tracks_.size() < kMostTracks || &face == found.data()) {
      Move(tracks_.emplace_back(Track{.number = ++count_, .first = frame.moment}), face, frame);
    }
  }
}

void Tracker::End(Track& track) {
  if (track.number == 0) return;
  if (track.features.size() > 0) track.last = track.doubted_after.value_or(track.last);
  ended_(track);
  track = {.in_view = false};
}

void Tracker::EndLostBefore(double seconds) {
  for (Track& track : tracks_) {
    if (track.last.seconds < seconds) End(track);
  }
}

Sighting Tracker::Inspect(const Track& track, const Frame& frame) const {
  const Picture& picture = *frame.picture;
  const std::optional<Face> face =
      engine_.analyzer.finder().detector().Confirm(picture, track.face);
  if (!face) return {frame.picture, frame.moment, track.face, 0, Flaw::kUnclear};
  const Landmarks& pattern = engine_.analyzer.embedder().pattern();
  return {frame.picture, frame.moment, *face, Quality(*face, pattern),
          FindFlaw(picture, *face, pattern)};
}

// A print of someone who was live a moment ago is another face.
bool Tracker::Shows(const Track& track, const Sighting& sighting, const Rows& features) const {
  if (track.features.size() == 0 ||
      Compare(engine_.judge.comparator(), features, track.features).value() < same_face_) {
    return false;
  }
  if (liveness_ == nullptr || !track.approach.matched() || (track.in_view && !track.doubted_after))
    return true;
  const auto room = FindRoom(engine_.analyzer.finder(), *sighting.picture, sighting.face.box);
  return !room || liveness_->Score(*sighting.picture, sighting.face.box, *room) >= kPlainSpoof;
}

// A face that was lost a moment ago, and is found elsewhere, goes on with its own evidence.
void Tracker::Resume(Track& track, const Sighting& sighting, const Rows& features) {
  for (Track& lost : tracks_) {
    if (lost.in_view || !Shows(lost, sighting, features)) continue;
    track.number = lost.number;
    track.first = lost.first;
    track.approach = std::move(lost.approach);
    track.claim = lost.claim;
    track.looked = lost.looked;
    track.looked_at = lost.looked_at;
    lost = {.in_view = false};
    return;
  }
}

void Tracker::Check(Track& track, const Sighting& sighting) {
  const Embedder& embedder = engine_.analyzer.embedder();
  const Rows features = engine_.judge.Features(
      embedder.Embed(embedder.Align(*sighting.picture, sighting.face.landmarks)));
  const bool same = Shows(track, sighting, features);
  const bool good = sighting.flaw == Flaw::kNone;
  track.next_check = track.last.seconds + (kBetweenDoubtfulChecks * (same || good ? 1 : 3));
  if (!same && !good) {  // A poor face shows neither that it is the same nor that it is another.
    track.doubted_after = track.doubted_after.value_or(track.checked);
    return;
  }
  if (!same && track.features.size() > 0) {
    Track next = {.number = ++count_,
                  .face = track.face,
                  .first = sighting.moment,
                  .last = track.last,
                  .thumbnail = track.thumbnail};
    track.doubted_after = track.doubted_after.value_or(track.checked);
    End(track);
    track = std::move(next);
  }
  if (!same) Resume(track, sighting, features);
  if (good) track.features = features;
  track.checked = sighting.moment;
  track.doubted_after.reset();
}

std::optional<Sighting> Tracker::Examine(Track& track, const Frame& frame, bool open) {
  const double now = frame.moment.seconds;
  if (!open || track.approach.verdict()) {
    const bool due = track.doubted_after || now - track.checked.seconds >= options_.between_checks;
    if (track.features.size() > 0 && due && now >= track.next_check)
      Check(track, Inspect(track, frame));
    return std::nullopt;
  }
  if (track.approach.Wants(now)) track.approach.Offer(Inspect(track, frame));
  std::optional<Sighting> due = track.approach.TakeDue(now);
  if (!due) return due;
  // An earlier frame stands for the face only if nothing can have taken its place since.
  if (due->moment.frame < track.changed || now - due->moment.seconds > kLostAfter) {
    due = Inspect(track, frame);
  }
  if (liveness_ != nullptr && due->flaw == Flaw::kNone) {
    const auto room = FindRoom(engine_.analyzer.finder(), *due->picture, due->face.box);
    due->room = room.value_or(cv::Rect2f());
    if (!room) due->flaw = Flaw::kTooClose;
  }
  if (due->flaw != Flaw::kNone) {
    track.approach.Offer(*due);
    return std::nullopt;
  }
  Check(track, *due);
  if (track.approach.verdict()) return std::nullopt;  // It was settled before it was lost.
  track.looked = track.features;
  track.looked_at = now;
  return due;
}

bool Tracker::LooksDifferent(const Track& track) const {
  if (track.checked.seconds - track.looked_at < kBeforeAnotherTry) return false;
  const auto against = [&](const Rows& other) {
    return Compare(engine_.judge.comparator(), track.features, other).value();
  };
  return against(track.looked) < std::midpoint(against(track.features), same_face_);
}

Look Tracker::LookAt(Sighting sighting, Finding finding) const {
  std::optional<float> liveness;
  if (liveness_ != nullptr)
    liveness = liveness_->Score(*sighting.picture, sighting.face.box, sighting.room);
  return {std::move(sighting), std::move(finding), liveness};
}

std::vector<Annotation> Tracker::Annotations() const {
  std::vector<Annotation> annotations;
  for (const Track& track : tracks_) {
    if (!track.in_view) continue;
    Annotation& annotation =
        annotations.emplace_back(track.face.box, std::format("{}", track.number));
    const std::optional<Verdict>& verdict = track.approach.verdict();
    if (!verdict || track.doubted_after) continue;
    const std::optional<Person>& person = verdict->look.finding.closest;
    annotation.known = verdict->reason == Reason::kMatch;
    annotation.label = annotation.known && person ? person->name : ToString(verdict->reason);
  }
  return annotations;
}

}  // namespace likeness
