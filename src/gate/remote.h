#pragma once

#include <future>
#include <mutex>
#include <vector>

#include "gate/badges.h"
#include "likeness/gate.h"
#include "video/newest.h"

namespace likeness {

// What passes between a door's own thread and the others. It outlives the door's Station.
class Remote final : public RemoteDoor {
 public:
  explicit Remote(DoorSettings settings)
      : settings_(std::move(settings)), inbox_(settings_.badges == BadgeInput::kStdin) {}

  [[nodiscard]] const DoorSettings& settings() const override { return settings_; }
  void Show(const Photo& frame) override;
  void Present(const std::string& badge) override { inbox_.Put(badge); }
  Event Open(const std::string& by) override;
  [[nodiscard]] bool camera_up() override { return !LastSeen().empty(); }
  [[nodiscard]] std::string View() override;

  // The rest is for the station.
  struct Opening {
    std::string by;
    Clock::time_point asked;
    std::promise<Outcome<Event>> answer;
  };
  [[nodiscard]] std::vector<Opening> TakeOpenings();
  [[nodiscard]] BadgeInbox& inbox() { return inbox_; }
  [[nodiscard]] std::shared_ptr<FrameSource> frames() const { return frames_; }
  void Saw(const Frame& frame);

 private:
  [[nodiscard]] cv::Mat LastSeen();

  const DoorSettings settings_;
  BadgeInbox inbox_;
  const std::shared_ptr<NewestFrame> frames_ = std::make_shared<NewestFrame>();

  std::mutex mutex_;
  std::vector<Opening> openings_;
  cv::Mat seen_;
  Clock::time_point seen_at_;
};

}  // namespace likeness
