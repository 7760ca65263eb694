#include "likeness/annotate.h"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <format>

#include "core/files.h"
#include "image/codec.h"
#include "image/drawing.h"
#include "image/picture.h"
#include "image/vips.h"

namespace likeness {
namespace {

// White text on a coloured plate; empty where the text leaves no ink.
cv::Mat RenderLabel(const std::string& label, int height, const cv::Scalar& colour) {
  g_autofree const char* markup = g_markup_escape_text(label.c_str(), -1);
  const std::string font = std::format("sans bold {}px", height);
  vips::VImage ink;
  try {
    ink = vips::VImage::text(markup, vips::VImage::option()->set("font", font.c_str()));
  } catch (const vips::VError&) {
    return {};
  }
  const int pad = height / 4;
  const vips::VImage padded =
      ink.embed(pad, pad, ink.width() + (2 * pad), ink.height() + (2 * pad));
  return ToMat(padded.ifthenelse(std::vector{255.0, 255.0, 255.0},
                                 std::vector{colour[0], colour[1], colour[2]},
                                 vips::VImage::option()->set("blend", true)));
}

}  // namespace

void Draw(std::span<const Annotation> annotations, cv::Mat& canvas) {
  StartImageLibraries();
  const cv::Rect whole({}, canvas.size());
  for (const auto& [box, label, known] : annotations) {
    const cv::Scalar colour = known ? cv::Scalar(0, 135, 60) : cv::Scalar(200, 35, 35);
    const cv::Rect frame = cv::Rect2f(box.x, box.y, box.width, box.height);
    cv::rectangle(canvas, frame, colour, std::max(2, frame.width / 60));

    // Under the box, or as near to there as the photo allows.
    const cv::Mat plate = RenderLabel(label, std::clamp(frame.width / 6, 12, 120), colour);
    if (plate.empty()) continue;
    const cv::Point corner(std::max(0, std::min(frame.x, canvas.cols - plate.cols)),
                           std::max(0, std::min(frame.br().y, canvas.rows - plate.rows)));
    const cv::Rect shown = cv::Rect(corner, plate.size()) & whole;
    plate(shown - corner).copyTo(canvas(shown));
  }
}

void SaveAnnotated(const Photo& photo, std::span<const Annotation> annotations,
                   const std::filesystem::path& file) {
  const EncodedImage encoded(photo);
  const PixelReservation reservation(encoded.size().area());
  cv::Mat canvas = encoded.Decode().pixels;
  Draw(annotations, canvas);
  WriteFile(file, EncodeJpeg(canvas), 0600);
}

}  // namespace likeness
