#include "image/codec.h"

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <turbojpeg.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <format>
#include <fstream>
#include <memory>
#include <optional>

#include "image/vips.h"
#include "likeness/error.h"

namespace likeness {
namespace {

using vips::VImage;

constexpr int kMostJpegShrink = 8;
constexpr std::size_t kBmpHeaderBytes = 26;

// libvips reads BMP only through ImageMagick, which should never see an upload. OpenCV decodes it,
// and has no call for the size alone.
std::optional<cv::Size2l> BmpSize(std::string_view bytes) {
  if (bytes.size() < kBmpHeaderBytes || !bytes.starts_with("BM")) return std::nullopt;
  std::array<std::int32_t, 3> fields{};  // The header's length, the width, the signed height.
  std::memcpy(fields.data(), bytes.substr(14).data(), sizeof fields);
  if (fields[0] < 40 || fields[0] > 124 || fields[1] <= 0) return std::nullopt;
  return cv::Size2l(fields[1], std::abs(std::int64_t{fields[2]}));
}

Error Damaged(const std::string& name) {
  vips_error_clear();  // All threads share that text, so it may be about another photo.
  return {ErrorCode::kUnreadableImage,
          std::format("'{}' is cut off or damaged, or is a rare kind of its format (such as 12-bit "
                      "JPEG). Copy it again, or save it as an ordinary JPEG or PNG.",
                      name)};
}

VImage Load(const std::string& bytes, int jpeg_shrink) {
  vips::VOption* options =
      VImage::option()->set("access", VIPS_ACCESS_SEQUENTIAL)->set("fail_on", VIPS_FAIL_ON_ERROR);
  if (jpeg_shrink > 1) options->set("shrink", jpeg_shrink);
  // The source interface, since the loader of PGM has no other for memory.
  return VImage::new_from_source(vips::VSource::new_from_memory(bytes.data(), bytes.size()), "",
                                 options);
}

VImage ToRgb(VImage image) {
  if (image.interpretation() != VIPS_INTERPRETATION_sRGB) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  if (image.has_alpha()) image = image.flatten(VImage::option()->set("background", 255.0));
  if (image.bands() > 3) image = image.extract_band(0, VImage::option()->set("n", 3));
  return image.format() == VIPS_FORMAT_UCHAR ? image : image.cast(VIPS_FORMAT_UCHAR);
}

cv::Mat PixelsToRgb(const std::string& pixels, cv::Size size) {
  const int channels = static_cast<int>(pixels.size() / size.area());
  char* start = const_cast<char*>(pixels.data());
  if (channels == 3) return cv::Mat(size, CV_8UC3, start).clone();
  return ToMat(ToRgb(VImage::new_from_memory(start, pixels.size(), size.width, size.height,
                                             channels, VIPS_FORMAT_UCHAR)
                         .copy(VImage::option()->set(
                             "interpretation",
                             channels == 1 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB))));
}

// The pixels that libvips would give for a flawless RGB or grey JPEG, without the thread and the
// pipeline that it starts for each photo. Empty for any other, which libvips then judges.
cv::Mat DecodePlainJpeg(const std::string& bytes, int shrink) {
  const std::unique_ptr<void, void (*)(tjhandle)> decoder(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  tjhandle jpeg = decoder.get();
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  tj3Set(jpeg, TJPARAM_STOPONWARNING, 1);
  tj3Set(jpeg, TJPARAM_SCANLIMIT, 100);
  if (tj3DecompressHeader(jpeg, data, bytes.size()) != 0 ||
      tj3SetScalingFactor(jpeg, {1, shrink}) != 0 || tj3Get(jpeg, TJPARAM_LOSSLESS) != 0) {
    return {};
  }
  const cv::Size size(tj3Get(jpeg, TJPARAM_JPEGWIDTH), tj3Get(jpeg, TJPARAM_JPEGHEIGHT));
  const cv::Mat pixels((size + cv::Size(shrink - 1, shrink - 1)) / shrink, CV_8UC3);
  if (tj3Decompress8(jpeg, data, bytes.size(), pixels.data, 0, TJPF_RGB) != 0) return {};
  return pixels(cv::Rect({}, size / shrink));
}

// What turns stored pixels upright: a transposition first, then mirrors.
struct Turn {
  bool transpose;
  bool mirror_x;
  bool mirror_y;
};

Turn TurnFor(int exif_orientation) {
  const int tag = exif_orientation;
  return {.transpose = tag >= 5,
          .mirror_x = tag == 2 || tag == 3 || tag == 6 || tag == 7,
          .mirror_y = tag == 3 || tag == 4 || tag == 7 || tag == 8};
}

}  // namespace

EncodedImage::EncodedImage(const Photo& photo) : name_(photo.name()), bytes_(photo.Read()) {
  StartImageLibraries();
  if (bytes_->empty()) {
    throw Error(ErrorCode::kUnreadableImage,
                std::format("'{}' is empty. Copy or save the photo again.", name_));
  }
  const auto [width, height] = photo.pixel_size();
  decoded_ = width > 0;
  std::optional<cv::Size2l> size = decoded_ ? cv::Size2l(width, height) : BmpSize(*bytes_);
  if (!size) {
    const char* loader = vips_foreign_find_load_source(
        vips::VSource::new_from_memory(bytes_->data(), bytes_->size()).get_source());
    if (loader == nullptr) {
      vips_error_clear();
      throw Error(ErrorCode::kUnreadableImage,
                  std::format("'{}' is not an image that can be read, or is cut off. Use a whole "
                              "JPEG, PNG, HEIC, AVIF, WebP, TIFF, GIF, BMP or PGM file.",
                              name_));
    }
    loader_ = loader;
    try {
      const VImage header = Load(*bytes_, 1);
      orientation_ = vips_image_get_orientation(header.get_image());
      animated_ = loader_.starts_with("VipsForeignLoadNsgif") &&
                  vips_image_get_n_pages(header.get_image()) > 1;
      size.emplace(header.width(), header.height());
    } catch (const vips::VError&) {
      throw Damaged(name_);
    }
  }
  if (static_cast<double>(size->area()) > photo.most_megapixels() * 1e6) {
    throw Error(ErrorCode::kImageTooLarge,
                std::format("'{}' is {} x {} pixels, over the limit of {} megapixels. Reduce it.",
                            name_, size->width, size->height, photo.most_megapixels()));
  }
  size_ = *size;
  if (TurnFor(orientation_).transpose) std::swap(size_.width, size_.height);
}

Raster EncodedImage::Decode(int shrink) const {
  if (decoded_) return {PixelsToRgb(*bytes_, size_)};
  Raster raster;
  if (loader_.starts_with("VipsForeignLoadJpeg")) {
    raster.shrink = std::min(shrink, kMostJpegShrink);
    while (raster.shrink > std::min(size_.width, size_.height)) raster.shrink /= 2;
    raster.pixels = DecodePlainJpeg(*bytes_, raster.shrink);
  }
  try {
    if (loader_.empty()) {
      raster.pixels = cv::imdecode(
          cv::_InputArray(bytes_->data(), static_cast<int>(bytes_->size())), cv::IMREAD_COLOR_RGB);
    } else if (raster.pixels.empty()) {
      raster.pixels = ToMat(ToRgb(Load(*bytes_, raster.shrink)));
    }
  } catch (const vips::VError&) {
    throw Damaged(name_);
  } catch (const cv::Exception&) {
    throw Damaged(name_);
  }
  if (raster.pixels.empty()) throw Damaged(name_);

  // Shrinking drops a remainder at the stored right and bottom, which a mirror moves to the front.
  const Turn turn = TurnFor(orientation_);
  if (turn.transpose) raster.pixels = raster.pixels.t();
  if (turn.mirror_x) {
    cv::flip(raster.pixels, raster.pixels, 1);
    raster.origin.x = size_.width - (raster.pixels.cols * raster.shrink);
  }
  if (turn.mirror_y) {
    cv::flip(raster.pixels, raster.pixels, 0);
    raster.origin.y = size_.height - (raster.pixels.rows * raster.shrink);
  }
  return raster;
}

bool HasImageContent(const std::filesystem::path& file) {
  StartImageLibraries();
  std::string start(kBmpHeaderBytes, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  if (BmpSize(start)) return true;
  // PGM's whole signature is two letters, with which any note may begin.
  const char* loader = vips_foreign_find_load(file.c_str());
  vips_error_clear();
  return loader != nullptr && !std::string_view(loader).starts_with("VipsForeignLoadPpm");
}

std::string EncodeJpeg(const cv::Mat& rgb) {
  StartImageLibraries();
  g_autofree void* jpeg = nullptr;
  std::size_t size = 0;
  ToVips(rgb).write_to_buffer(".jpg[Q=92,keep=none]", &jpeg, &size);
  return {static_cast<const char*>(jpeg), size};
}

}  // namespace likeness
