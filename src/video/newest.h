#pragma once

#include <condition_variable>
#include <mutex>

#include "video/source.h"

namespace likeness {

// A live source that others fill, and that keeps only the last frame.
class NewestFrame : public FrameSource {
 public:
  // RGB. Safe on any thread.
  void Put(cv::Mat pixels, Clock::time_point arrived);

  [[nodiscard]] std::optional<Frame> Next() override;
  [[nodiscard]] bool live() const override { return true; }
  [[nodiscard]] std::size_t length() const override { return 0; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  cv::Mat newest_;
  Clock::time_point arrived_;
  std::int64_t frames_ = 0;
};

}  // namespace likeness
