#include "video/newest.h"

#include <utility>

namespace likeness {

void NewestFrame::Put(cv::Mat pixels, Clock::time_point arrived) {
  const std::scoped_lock lock(mutex_);
  newest_ = std::move(pixels);
  arrived_ = arrived;
  ++frames_;
  changed_.notify_all();
}

std::optional<Frame> NewestFrame::Next() {
  constexpr std::chrono::seconds kStaleAfter(1);
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::milliseconds(50), [&] { return !newest_.empty(); });
  const cv::Mat pixels = std::exchange(newest_, {});
  Frame frame = {nullptr, {frames_ - 1, LiveSeconds(arrived_)}, arrived_};
  lock.unlock();
  if (pixels.empty() || Clock::now() - frame.arrived > kStaleAfter) return std::nullopt;
  frame.picture = std::make_shared<Picture>(pixels);
  return frame;
}

}  // namespace likeness
