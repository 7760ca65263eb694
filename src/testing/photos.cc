#include "testing/photos.h"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "image/codec.h"
#include "image/vips.h"
#include "testing/fixtures.h"

namespace likeness::test {

cv::Mat Pixels(const Photo& photo) { return EncodedImage(photo).Decode().pixels; }

cv::Mat Scaled(const cv::Mat& pixels, double factor) {
  cv::Mat scaled;
  cv::resize(pixels, scaled, {}, factor, factor, factor < 1 ? cv::INTER_AREA : cv::INTER_CUBIC);
  return scaled;
}

Photo AsPhoto(const cv::Mat& pixels) { return Photo::FromBytes(EncodeJpeg(pixels.clone())); }

cv::Mat AstronautHead() { return Pixels(Astronaut())(cv::Rect(96, 0, 256, 256)).clone(); }

cv::Mat HopperHead() { return Scaled(Pixels(Hopper())(cv::Rect(0, 0, 512, 512)), 0.5); }

cv::Mat Couple() {
  cv::Mat both;
  cv::hconcat(AstronautHead(), HopperHead(), both);
  return both;
}

cv::Mat AlteredAstronaut() {
  cv::Mat pixels;
  cv::flip(AstronautHead(), pixels, 1);
  cv::warpAffine(pixels, pixels, cv::getRotationMatrix2D({128, 128}, 10, 0.9), pixels.size());
  return pixels * 0.8;
}

std::string StoredTurned(const cv::Mat& upright, int orientation) {
  // libvips's own turn for the inverse tag, so that the test does not share the product's table.
  const int inverse = orientation == 6 || orientation == 8 ? 14 - orientation : orientation;
  vips::VImage image = ToVips(upright).copy();
  image.set(VIPS_META_ORIENTATION, inverse);
  image = image.autorot().copy();
  image.set(VIPS_META_ORIENTATION, orientation);
  g_autofree void* jpeg = nullptr;
  std::size_t size = 0;
  image.write_to_buffer(".jpg[Q=95]", &jpeg, &size);
  return {static_cast<const char*>(jpeg), size};
}

Engine MakeEngine(const std::string& pack, const std::filesystem::path& gallery) {
  return Engine({.gallery = gallery, .model = pack, .models_folder = BuiltModels()});
}

}  // namespace likeness::test
