#include "image/vips.h"

#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

#include <mutex>

#include "likeness/error.h"

namespace likeness {

void StartImageLibraries() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Warnings about odd but readable files are no concern of the user; faults become errors.
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, [](auto...) {}, nullptr);
    if (VIPS_INIT("likeness") != 0) throw Error(ErrorCode::kInternal, vips_error_buffer());
    vips_operation_block_set("VipsForeignLoad", TRUE);
    for (const char* loader :
         {"VipsForeignLoadJpeg", "VipsForeignLoadPng", "VipsForeignLoadWebp", "VipsForeignLoadHeif",
          "VipsForeignLoadTiff", "VipsForeignLoadNsgif", "VipsForeignLoadPpm"}) {
      vips_operation_block_set(loader, FALSE);
    }
    vips_cache_set_max(0);  // The cache would keep photos, and pointers to their bytes.
    vips_concurrency_set(1);
    cv::setNumThreads(0);
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  });
}

cv::Mat ToMat(const vips::VImage& image) {
  cv::Mat pixels(image.height(), image.width(), CV_8UC3);
  image.write(ToVips(pixels));
  return pixels;
}

vips::VImage ToVips(const cv::Mat& rgb) {
  return vips::VImage::new_from_memory(rgb.data, rgb.total() * rgb.elemSize(), rgb.cols, rgb.rows,
                                       3, VIPS_FORMAT_UCHAR);
}

}  // namespace likeness
