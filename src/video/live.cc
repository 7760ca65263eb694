// Devices and streams: a thread reads every frame, and keeps only the newest.

#include <algorithm>
#include <array>
#include <cmath>
#include <condition_variable>
#include <format>
#include <mutex>
#include <thread>
#include <utility>

#include "core/pattern.h"
#include "likeness/error.h"
#include "video/ffmpeg.h"
#include "video/newest.h"

namespace likeness {
namespace {

using namespace std::chrono_literals;

constexpr const char* kDevice = R"((?:/dev/video)?(\d{1,3}))";
constexpr auto kFirstWait = 500ms;
constexpr auto kLongestWait = 16s;

// In words of our own, since FFmpeg's may quote the address.
std::string WhyUnopened(const std::string& complaints) {
  constexpr auto kCauses = std::to_array<std::pair<const char*, const char*>>(
      {{"\\b40[13] ", "it refused the name or password"},
       {"\\b404 ", "it has no stream at that path"},
       {"Connection refused", "nothing listens there"},
       {"resolve hostname", "its host name is not known"}});
  for (const auto& [pattern, cause] : kCauses) {
    if (!Match(std::format("(?s).*{}.*", pattern), complaints).empty()) return cause;
  }
  return "it gave no video; check the address, the password and the cable";
}

// How far a stream has fallen behind its own timestamps, as frames queue up on the way.
class Lag {
 public:
  [[nodiscard]] double Measure(double arrived, double stamped) {
    constexpr double kClockDrift = 1e-3;
    const double delay = (arrived * (1 - kClockDrift)) - stamped;
    least_ = std::min(least_, delay);
    return delay - least_;
  }

 private:
  double least_ = HUGE_VAL;
};

class Live final : public NewestFrame {
 public:
  Live(std::string camera, Health health)
      : camera_(std::move(camera)),
        device_(Match(kDevice, camera_)),
        name_(device_.empty() ? PublicAddress(camera_) : "device " + device_[1]),
        health_(std::move(health)),
        ffmpeg_(Ffmpeg::Load()),
        reader_([this](const std::stop_token& stop) { KeepReading(stop); }) {}

 private:
  void KeepReading(const std::stop_token& stop) {
    std::chrono::milliseconds wait = kFirstWait;
    std::string reported;
    while (!stop.stop_requested()) {
      const std::int64_t before = read_;
      const auto fault = Attempt([&] { return ReadUntilFault(stop); });
      if (stop.stop_requested()) return;
      if (read_ - before > 25) wait = kFirstWait;
      // A camera that stays away is reported once, not at every try.
      const std::string cause = fault.value_or("its video cannot be decoded");
      if (read_ > before || cause != reported || wait < kLongestWait) {
        health_(false, std::format("the camera at {} is down: {}. Trying again in {:g} s.", name_,
                                   cause, static_cast<double>(wait.count()) / 1000));
      }
      reported = cause;
      std::mutex unshared;
      std::unique_lock lock(unshared);
      std::condition_variable_any().wait_for(lock, stop, wait, [] { return false; });
      wait = std::min<std::chrono::milliseconds>(2 * wait, kLongestWait);
    }
  }

  std::string ReadUntilFault(const std::stop_token& stop) {
    std::ignore = ffmpeg_.TakeComplaints();
    const auto decoder =
        device_.empty() ? ffmpeg_.Open(camera_) : ffmpeg_.OpenDevice(std::stoi(device_[1]));
    if (!decoder && device_.empty()) return WhyUnopened(ffmpeg_.TakeComplaints());
    if (!decoder) return "it is absent or in use, or this user is not in the group `video`";
    Lag lag;
    for (bool first = true; !stop.stop_requested(); first = false) {
      const Clock::time_point asked = Clock::now();
      cv::Mat pixels = decoder->Read();
      const Clock::time_point now = Clock::now();
      // A read that times out may still give a frame, which is an old one.
      if (now - asked > 0.9 * Ffmpeg::kReadTimeout) return "it has stalled";
      if (pixels.empty()) return "its video has ended";
      // Other streams have no timestamps of their own.
      if (camera_.starts_with("rtsp") && decoder->seconds() > 0 &&
          lag.Measure(LiveSeconds(now), decoder->seconds()) > 2) {
        return "its frames come too late";
      }
      if (first)
        health_(true, std::format("the camera at {} is up, at {} x {}.", name_, pixels.cols,
                                  pixels.rows));
      Put(std::move(pixels), now);
      ++read_;
    }
    return {};
  }

  const std::string camera_;
  const std::vector<std::string> device_;
  const std::string name_;
  const Health health_;
  Ffmpeg& ffmpeg_;

  std::int64_t read_ = 0;  // Frames.
  std::jthread reader_;
};

}  // namespace

double LiveSeconds(Clock::time_point time) {
  return std::chrono::duration<double>(time.time_since_epoch()).count();
}

bool IsLive(const std::string& camera) {
  return !Match(std::format("(?:rtsps?|https?)://.+|{}", kDevice), camera).empty();
}

std::unique_ptr<FrameSource> OpenLive(const std::string& camera, const Health& health) {
  return std::make_unique<Live>(camera, health);
}

}  // namespace likeness
