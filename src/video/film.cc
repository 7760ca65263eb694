#include "video/film.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <format>

#include "core/files.h"
#include "core/pattern.h"
#include "image/drawing.h"

namespace likeness {
namespace {

constexpr double kFps = 15;
constexpr double kLongestGap = 1;
constexpr double kMostHeight = 720;

}  // namespace

Film::Film(const std::filesystem::path& file, const std::filesystem::path& source)
    : file_(std::filesystem::absolute(file)) {
  if (std::error_code absent; Match(R"(\.mp4)", file.extension()).empty() ||
                              std::filesystem::equivalent(file, source, absent)) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("cannot save the annotated video as '{}'. Give a name that ends in "
                            ".mp4, and is not the source's.",
                            file.string()));
  }
  std::filesystem::remove(file_);  // An old file would keep its permissions.
  WriteFile(file_, "", 0600);
}

void Film::Add(const Frame& frame, std::span<const Annotation> annotations) {
  const double now = frame.moment.seconds;
  if (!encoder_) {
    const cv::Size2d size = frame.picture->size();
    const double half = std::min(kMostHeight / std::min(size.width, size.height), 1.0) / 2;
    size_ = cv::Size(size * half) * 2;  // H.264 takes even sides.
    encoder_ = Ffmpeg::Load().Create(file_, size_, kFps);
    if (!encoder_) {
      throw Error(ErrorCode::kIo, std::format("cannot write a video to '{}'. Check the free space.",
                                              file_.string()));
    }
    due_ = now;
  }
  due_ = std::max(due_, now - kLongestGap);
  const auto is_due = [&] { return due_ < now + (0.25 / kFps); };
  if (!is_due()) return;
  cv::Mat canvas = frame.picture->pixels().clone();
  Draw(annotations, canvas);
  cv::resize(canvas, canvas, size_);
  while (is_due()) {
    encoder_->Write(canvas);
    due_ += 1 / kFps;
  }
}

}  // namespace likeness
