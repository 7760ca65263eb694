#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "likeness/engine.h"

namespace likeness {

// Whether the file is an animated GIF, or is no image and has a video's ending.
[[nodiscard]] bool IsVideo(const std::filesystem::path& file);

struct VideoOptions {
  // As DecisionOptions::liveness.
  bool liveness = false;
  // Only the largest face of each frame.
  bool main_face = false;
  // An MP4 file to write, with boxes and names.
  std::filesystem::path annotate;
};

// One face, for as long as it stayed in view.
struct TrackReport {
  // From 0 at the first frame. Both ends are inclusive.
  double start_seconds = 0;
  double end_seconds = 0;
  std::int64_t first_frame = 0;
  std::int64_t last_frame = 0;
  // The frame that settled it, and what it showed.
  std::int64_t frame = 0;
  Identification result;
  // As Event::detail.
  std::string detail;
};

// In order of appearance. The false-accept rate is that of each track. Throws kUnreadableVideo.
[[nodiscard]] std::vector<TrackReport> IdentifyVideo(const Engine& engine,
                                                     const std::filesystem::path& video,
                                                     const VideoOptions& options = {},
                                                     const Progress& progress = {});

struct VideoVerification {
  // Of the best track.
  Verification overall;
  std::vector<TrackReport> tracks;
};

// Whether any track shows the person. The tracks share the false-accept rate. Throws kNoFace or
// kPoorImage where no face could be compared.
[[nodiscard]] VideoVerification VerifyVideo(const Engine& engine, const std::string& who,
                                            const std::filesystem::path& video,
                                            const VideoOptions& options = {},
                                            const Progress& progress = {});

// The best frame of the first two seconds in which `camera`, as a gate takes it, shows a main face
// that is fit to enrol. A live camera has 20 seconds to show one. Throws kCameraUnavailable,
// kNoFace, kPoorImage, or kAmbiguousFace where it is unclear who is meant.
[[nodiscard]] Photo TakePhoto(const Engine& engine, const std::string& camera);

}  // namespace likeness
