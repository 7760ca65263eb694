#include "video/ffmpeg.h"

#include <format>

#include "core/module.h"
#include "image/vips.h"
#include "likeness/error.h"

namespace likeness {

Ffmpeg& Ffmpeg::Load() {
  static Ffmpeg* const kLoaded = [] {
    StartImageLibraries();
    const auto start = LoadFunction("ffmpeg", "LikenessStartFfmpeg");
    if (start) return reinterpret_cast<Ffmpeg* (*)()>(*start)();
    throw Error(ErrorCode::kInternal,
                std::format("cannot load the video module: {}. Build or install Likeness again.",
                            start.error()));
  }();
  return *kLoaded;
}

}  // namespace likeness
