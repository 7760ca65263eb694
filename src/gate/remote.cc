#include "gate/remote.h"

#include <opencv2/imgproc.hpp>

#include <format>
#include <utility>

namespace likeness {

void Remote::Show(const Photo& frame) {
  constexpr int kMostMegapixels = 9;  // 4K.
  if (!settings_.takes_frames()) {
    throw Error(
        ErrorCode::kInvalidArgument,
        std::format("the door '{}' takes no frames: it has its own camera, or asks only for "
                    "badges. Send them to a door with no `camera`.",
                    settings_.door));
  }
  const Clock::time_point arrived = Clock::now();
  frames_->Put(EncodedImage(frame.WithMostMegapixels(kMostMegapixels)).Decode().pixels, arrived);
}

Event Remote::Open(const std::string& by) {
  // Longer than a grant lives, so an opening that is given up here never happens later.
  constexpr std::chrono::seconds kPatience(4);
  std::unique_lock lock(mutex_);
  std::future answer = openings_.emplace_back(by, Clock::now()).answer.get_future();
  lock.unlock();
  if (answer.wait_for(kPatience) == std::future_status::ready) {
    const Outcome<Event> event = answer.get();
    if (!event) throw event.error();
    if (event->granted()) return *event;
  }
  throw Error(ErrorCode::kOverloaded,
              std::format("the door '{}' did not answer in time, and stayed shut. Try again.",
                          settings_.door));
}

std::vector<Remote::Opening> Remote::TakeOpenings() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(openings_, {});
}

void Remote::Saw(const Frame& frame) {
  const std::scoped_lock lock(mutex_);
  seen_ = frame.picture->pixels();
  seen_at_ = Clock::now();
}

cv::Mat Remote::LastSeen() {
  const std::scoped_lock lock(mutex_);
  return Clock::now() - seen_at_ < std::chrono::seconds(2) ? seen_ : cv::Mat();
}

std::string Remote::View() {
  const cv::Mat pixels = LastSeen();
  if (pixels.empty()) {
    throw Error(ErrorCode::kCameraUnavailable,
                std::format("the door '{}' has no picture now. Check its camera.", settings_.door));
  }
  const double scale = std::min(720.0 / pixels.rows, 1.0);
  cv::Mat small;
  cv::resize(pixels, small, {cvCeil(pixels.cols * scale), cvCeil(pixels.rows * scale)});
  return EncodeJpeg(small);
}

}  // namespace likeness
