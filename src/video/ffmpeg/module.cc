// The module that video/ffmpeg.h describes: OpenCV's video classes, on FFmpeg.

#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "video/ffmpeg.h"

extern "C" {
#include <libavutil/log.h>
}

namespace likeness {
namespace {

thread_local std::string complaints;

void KeepComplaint(void* /*context*/, int level, const char* format, va_list arguments) {
  std::array<char, 256> line{};
  if (level > AV_LOG_ERROR || complaints.size() > 16 * line.size()) return;
  std::vsnprintf(line.data(), line.size(), format, arguments);
  complaints += line.data();
}

class Capture final : public Ffmpeg::Decoder {
 public:
  template <class Source>
  static std::unique_ptr<Decoder> Open(const Source& source, int backend,
                                       const std::vector<int>& settings) {
    auto decoder = std::make_unique<Capture>();
    if (!decoder->capture_.open(source, backend, settings)) return nullptr;
    decoder->capture_.set(cv::CAP_PROP_ORIENTATION_AUTO, 1);
    return decoder;
  }

  cv::Mat Read() override {
    cv::Mat rgb;
    if (capture_.read(bgr_)) cv::cvtColor(bgr_, rgb, cv::COLOR_BGR2RGB);
    return rgb;
  }

  [[nodiscard]] double seconds() const override { return Get(cv::CAP_PROP_POS_MSEC) / 1000; }
  [[nodiscard]] double fps() const override { return Get(cv::CAP_PROP_FPS); }
  [[nodiscard]] double frames() const override { return Get(cv::CAP_PROP_FRAME_COUNT); }

 private:
  [[nodiscard]] double Get(int property) const { return std::max(0.0, capture_.get(property)); }

  cv::VideoCapture capture_;
  cv::Mat bgr_;
};

class Writer final : public Ffmpeg::Encoder {
 public:
  Writer(const std::string& file, cv::Size size, double fps)
      : writer_(file, cv::CAP_FFMPEG, cv::VideoWriter::fourcc('a', 'v', 'c', '1'), fps, size) {}

  [[nodiscard]] bool is_open() const { return writer_.isOpened(); }

  void Write(const cv::Mat& rgb) override {
    cv::cvtColor(rgb, bgr_, cv::COLOR_RGB2BGR);
    writer_.write(bgr_);
  }

 private:
  cv::VideoWriter writer_;
  cv::Mat bgr_;
};

class Module final : public Ffmpeg {
 public:
  std::unique_ptr<Decoder> Open(const std::string& file_or_address) override {
    // More threads would each hold a frame back.
    return Capture::Open(file_or_address, cv::CAP_FFMPEG,
                         {cv::CAP_PROP_OPEN_TIMEOUT_MSEC, static_cast<int>(kOpenTimeout.count()),
                          cv::CAP_PROP_READ_TIMEOUT_MSEC, static_cast<int>(kReadTimeout.count()),
                          cv::CAP_PROP_N_THREADS, 1});
  }

  std::unique_ptr<Decoder> OpenDevice(int number) override {
    return Capture::Open(number, cv::CAP_ANY, {});
  }

  std::unique_ptr<Encoder> Create(const std::string& file, cv::Size size, double fps) override {
    auto writer = std::make_unique<Writer>(file, size, fps);
    return writer->is_open() ? std::move(writer) : nullptr;
  }

  std::string TakeComplaints() override { return std::exchange(complaints, {}); }
};

}  // namespace
}  // namespace likeness

extern "C" likeness::Ffmpeg* LikenessStartFfmpeg() {
  // Else a dead camera holds a lock, as it is opened, that every other camera needs.
  setenv("OPENCV_FFMPEG_IS_THREAD_SAFE", "1", 0);  // NOLINT(concurrency-mt-unsafe)
  av_log_set_callback(likeness::KeepComplaint);
  return new likeness::Module;
}
