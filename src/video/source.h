#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "image/picture.h"

namespace likeness {

using Clock = std::chrono::steady_clock;

// A place in a video, on its own clock.
struct Moment {
  std::int64_t frame = 0;
  double seconds = 0;
};

struct Frame {
  std::shared_ptr<Picture> picture;
  Moment moment;
  Clock::time_point arrived;
};

// The clock of live sources, in seconds.
[[nodiscard]] double LiveSeconds(Clock::time_point time = Clock::now());

// For one thread at a time.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  // A recording gives every frame, and then none. A live source gives its newest, or none if
  // 50 ms bring no new one. A recording throws for a frame that cannot be read, and can go on.
  [[nodiscard]] virtual std::optional<Frame> Next() = 0;

  [[nodiscard]] virtual bool live() const = 0;
  // About how many frames a recording has; 0 if that is not known.
  [[nodiscard]] virtual std::size_t length() const = 0;
};

// Told when a live source comes or goes, on a thread of the source's. No report holds a password.
using Health = std::function<void(bool up, const std::string& report)>;

// A device number, an RTSP or HTTP address, a video file or a folder of frames. `fps` sets a
// recording's clock. Throws kCameraUnavailable or kUnreadableVideo; a live source keeps trying.
[[nodiscard]] std::unique_ptr<FrameSource> OpenSource(const std::string& camera,
                                                      std::optional<double> fps,
                                                      const Health& health);

[[nodiscard]] bool IsLive(const std::string& camera);
[[nodiscard]] std::unique_ptr<FrameSource> OpenLive(const std::string& camera,
                                                    const Health& health);
[[nodiscard]] std::unique_ptr<FrameSource> OpenRecording(const std::filesystem::path& path,
                                                         std::optional<double> fps = {});

}  // namespace likeness
