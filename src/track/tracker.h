#pragma once

#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "engine/parts.h"
#include "likeness/annotate.h"
#include "track/approach.h"

namespace likeness {

// One face, for as long as it stays in view.
struct Track {
  int number = 0;
  Face face;
  Moment first;
  Moment last;
  bool in_view = true;
  Approach approach;
  // For the caller: which badge the approach answers to.
  int claim = 0;

  // The features of the face at its last check. Empty before the first.
  Rows features;
  Moment checked;
  double next_check = 0;
  // The same at its last look.
  Rows looked;
  double looked_at = 0;
  // A tiny picture of the face in the last frame.
  cv::Mat thumbnail;
  // The last frame in which that changed abruptly.
  std::int64_t changed = 0;
  // The moment before such a change, until a check finds the same face.
  std::optional<Moment> doubted_after;
};

struct TrackerOptions {
  bool liveness = false;
  // Narrower faces are not followed.
  float smallest_face = kSmallestFace;
  // Seconds between checks that a settled track still shows the same face.
  double between_checks = 2;
};

// Follows faces from frame to frame, cheaply, and spends recognition where it is asked to. A track
// whose face changes ends, and a new one begins with no evidence. For one thread.
class Tracker {
 public:
  // Told of each track that ends, with its approach as it stood.
  using Ended = std::function<void(Track&)>;
  // Throws kNoLivenessModel.
  Tracker(const Engine::Parts& engine, const TrackerOptions& options, Ended ended);

  // `eager` looks for new faces more often.
  void Follow(const Frame& frame, bool eager);
  void EndLostBefore(double seconds);

  // Stable until the next call of Follow. Examine may leave some of them empty and out of view.
  [[nodiscard]] std::list<Track>& tracks() { return tracks_; }

  // Offers this frame to the track's approach, and gives a sighting once one is due for a look.
  // The track's `features` are then that sighting's. With `open` unset, or a settled approach, it
  // only checks now and then that the face is the same.
  [[nodiscard]] std::optional<Sighting> Examine(Track& track, const Frame& frame, bool open);

  // Whether the face has changed enough since its last look, as by taking off glasses, for another
  // try to end differently.
  [[nodiscard]] bool LooksDifferent(const Track& track) const;

  // Completes a look, with liveness from the very pixels that were compared.
  [[nodiscard]] Look LookAt(Sighting sighting, Finding finding) const;

  [[nodiscard]] std::vector<Annotation> Annotations() const;

 private:
  void Move(Track& track, const Face& face, const Frame& frame) const;
  void Scan(const Frame& frame);
  void End(Track& track);
  [[nodiscard]] Sighting Inspect(const Track& track, const Frame& frame) const;
  void Check(Track& track, const Sighting& sighting);
  [[nodiscard]] bool Shows(const Track& track, const Sighting& sighting,
                           const Rows& features) const;
  void Resume(Track& track, const Sighting& sighting, const Rows& features);

  const Engine::Parts& engine_;
  TrackerOptions options_;
  const LivenessModel* liveness_;
  float same_face_;
  Ended ended_;
  std::list<Track> tracks_;
  int count_ = 0;
  std::optional<double> scanned_;
};

}  // namespace likeness
