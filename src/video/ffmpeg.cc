#include "video/ffmpeg.h"

#include <gmodule.h>

#include <format>

#include "image/vips.h"
#include "likeness/error.h"

namespace likeness {

Ffmpeg& Ffmpeg::Load() {
  static Ffmpeg* const kLoaded = [] {
    StartImageLibraries();
    GModule* module = g_module_open(LIKENESS_FFMPEG_MODULE, G_MODULE_BIND_LAZY);
    void* start = nullptr;
    if (module == nullptr || g_module_symbol(module, "LikenessStartFfmpeg", &start) == FALSE) {
      throw Error(ErrorCode::kInternal,
                  std::format("cannot load the video module: {}. Build or install Likeness again.",
                              g_module_error()));
    }
    return reinterpret_cast<Ffmpeg* (*)()>(start)();
  }();
  return *kLoaded;
}

}  // namespace likeness
