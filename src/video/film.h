#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "likeness/annotate.h"
#include "video/ffmpeg.h"
#include "video/source.h"

namespace likeness {

// Writes frames, with boxes and labels, to an MP4 file that only its owner can read. The file is
// whole once this is destroyed.
class Film {
 public:
  // Throws kInvalidArgument for another ending or for the `source` itself, or kIo.
  Film(const std::filesystem::path& file, const std::filesystem::path& source);

  // Frames are repeated or left out, to keep the source's time at a steady rate.
  void Add(const Frame& frame, std::span<const Annotation> annotations);

 private:
  std::filesystem::path file_;
  std::unique_ptr<Ffmpeg::Encoder> encoder_;
  cv::Size size_;
  double due_ = 0;  // The source's time at the next frame to write.
};

}  // namespace likeness
