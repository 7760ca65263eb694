// Video files and folders of frames, read frame by frame.

#include <algorithm>
#include <cstring>
#include <format>

#include "core/pattern.h"
#include "likeness/error.h"
#include "video/ffmpeg.h"
#include "video/source.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

constexpr double kFolderFps = 10;

class Folder final : public FrameSource {
 public:
  Folder(const fs::path& folder, double fps) : fps_(fps) {
    for (const fs::path& photo : ListPhotos(folder)) photos_.push_back(photo);
    if (photos_.empty()) {
      throw Error(ErrorCode::kCameraUnavailable,
                  std::format("'{}' holds no frames. Check the path.", folder.string()));
    }
    // Frame 9 comes before frame 10.
    std::ranges::sort(photos_, [](const std::string& a, const std::string& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    });
  }

  std::optional<Frame> Next() override {
    if (next_ == std::ssize(photos_)) return std::nullopt;
    const std::int64_t number = next_++;
    return Frame{std::make_shared<Picture>(EncodedImage(photos_[number]).Decode().pixels),
                 {number, static_cast<double>(number) / fps_},
                 Clock::now()};
  }

  [[nodiscard]] bool live() const override { return false; }
  [[nodiscard]] std::size_t length() const override { return photos_.size(); }

 private:
  std::vector<std::string> photos_;
  double fps_;
  std::int64_t next_ = 0;
};

class VideoFile final : public FrameSource {
 public:
  // An absolute path cannot be taken for one of FFmpeg's protocols.
  VideoFile(const fs::path& file, std::optional<double> fps)
      : file_(file), fps_(fps), decoder_(Ffmpeg::Load().Open(fs::absolute(file))) {
    if (!decoder_) throw Unreadable("is not a video that can be read, or is cut off");
    length_ = static_cast<std::size_t>(std::min(decoder_->frames(), 1e9));
  }

  std::optional<Frame> Next() override {
    if (!decoder_) return std::nullopt;
    const cv::Mat pixels = decoder_->Read();
    const std::string complaints = Ffmpeg::Load().TakeComplaints();
    cut_off_ = cut_off_ || !Match("(?s).*(prematurely|partial file).*", complaints).empty();
    if (pixels.empty()) {
      decoder_.reset();
      if (!cut_off_ && complaints.empty() && last_) return std::nullopt;
      throw Unreadable(
          std::format("is cut off or damaged after {} frames", last_ ? last_->frame + 1 : 0));
    }
    Moment moment;
    if (last_) {
      moment = {last_->frame + 1, decoder_->seconds() - start_};
      if (fps_ || moment.seconds <= last_->seconds) {
        moment.seconds = last_->seconds + (1 / fps_.value_or(std::max(decoder_->fps(), 1.0)));
      }
    } else {
      start_ = decoder_->seconds();
    }
    last_ = moment;
    return Frame{std::make_shared<Picture>(pixels), moment, Clock::now()};
  }

  [[nodiscard]] bool live() const override { return false; }
  [[nodiscard]] std::size_t length() const override { return length_; }

 private:
  [[nodiscard]] Error Unreadable(std::string_view why) const {
    return {ErrorCode::kUnreadableVideo,
            std::format("'{}' {}. Copy it again, or save it as an MP4.", file_.string(), why)};
  }

  fs::path file_;
  std::optional<double> fps_;
  std::unique_ptr<Ffmpeg::Decoder> decoder_;
  std::size_t length_ = 0;
  double start_ = 0;
  std::optional<Moment> last_;
  bool cut_off_ = false;
};

}  // namespace

std::unique_ptr<FrameSource> OpenRecording(const fs::path& path, std::optional<double> fps) {
  if (fs::is_directory(path)) return std::make_unique<Folder>(path, fps.value_or(kFolderFps));
  return std::make_unique<VideoFile>(path, fps);
}

std::unique_ptr<FrameSource> OpenSource(const std::string& camera, std::optional<double> fps,
                                        const Health& health) {
  if (IsLive(camera)) return OpenLive(camera, health);
  if (std::error_code ignored; !fs::exists(camera, ignored)) {
    throw Error(ErrorCode::kCameraUnavailable,
                std::format("there is no camera '{}'. Give a device number, an rtsp:// or http:// "
                            "address, a video file or a folder of frames.",
                            WithoutPasswords(camera)));
  }
  return OpenRecording(camera, fps);
}

}  // namespace likeness
