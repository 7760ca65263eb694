#include "image/codec.h"

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include <format>

#include "image/picture.h"
#include "image/vips.h"
#include "testing/fixtures.h"
#include "testing/photos.h"

namespace likeness::test {
namespace {

using Codec = InFolder;

double MeanDifference(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_L1) / static_cast<double>(a.total() * 3);
}

std::string WhyUnreadable(const fs::path& file, ErrorCode code = ErrorCode::kUnreadableImage) {
  std::string message = Refusal(code, [&] { std::ignore = Pixels(file); });
  EXPECT_THAT(message, HasSubstr(file.filename().string()));
  return message;
}

// The sides leave a remainder of 7 when shrunk by 8, which must not move anything.
TEST_F(Codec, EveryOrientationGivesTheSamePatchAtEveryShrink) {
  const cv::Mat upright = Scaled(Pixels(Astronaut()), 3)(cv::Rect(0, 0, 1207, 1007)).clone();
  const Similarity view({670, 350}, {40, 40}, 1.0 / 8);
  Picture plain(AsPhoto(upright));
  plain.Resolve(1);
  for (int orientation = 1; orientation <= 8; ++orientation) {
    Picture turned(Photo::FromBytes(StoredTurned(upright, orientation)));
    EXPECT_EQ(turned.size(), upright.size());
    for (const double scale : {1.0 / 8, 1.0 / 2, 1.0}) {
      turned.Resolve(scale);
      // A shift of 7 pixels would differ by 12 or more.
      EXPECT_LT(MeanDifference(turned.Cut(view, {80, 80}), plain.Cut(view, {80, 80})), 5)
          << orientation << " at " << scale;
    }
  }
}

TEST_F(Codec, TurnsOtherPeoplesOrientationSamplesUpright) {
  REQUIRE_SHARED();
  const auto sample = [](int tag) {
    return Pixels(Shared(std::format("data/formats/exif_orientation/Portrait_{}.jpg", tag)));
  };
  for (int tag = 0; tag <= 8; ++tag) EXPECT_LT(MeanDifference(sample(tag), sample(1)), 6) << tag;
}

TEST_F(Codec, ReadsEveryValidSampleButTwelveBitJpeg) {
  REQUIRE_SHARED();
  const std::vector<fs::path> samples = ListPhotos(Shared("data/formats"));
  EXPECT_GT(samples.size(), 200U);
  for (const fs::path& sample : samples) {
    if (sample.filename() == "testorig12.jpg") {
      EXPECT_THAT(WhyUnreadable(sample), HasSubstr("12-bit"));
    } else {
      EXPECT_EQ(Pixels(sample).size(), EncodedImage(sample).size()) << sample;
    }
  }
}

TEST_F(Codec, RefusesACutOffFileOfEachFormat) {
  const cv::Mat pixels = AstronautHead();
  std::vector<fs::path> files = {Path("a.bmp")};
  cv::imwrite(files[0], pixels);
  for (const std::string ending : {"jpg", "png", "webp", "tif", "gif", "ppm", "heic", "avif"}) {
    files.push_back(Path("a." + ending));
    if (ending == "gif") {
      cv::imwrite(files.back(), pixels);
    } else {
      ToVips(pixels).write_to_file(files.back().c_str());
    }
  }
  files.push_back(Path("progressive.jpg"));
  ToVips(pixels).write_to_file((files.back().string() + "[interlace]").c_str());
  for (const fs::path& file : files) {
    SCOPED_TRACE(file);
    const std::string whole = Bytes(file);
    EXPECT_EQ(Pixels(file).size(), pixels.size());
    WriteFile(file, whole.substr(0, whole.size() * 2 / 3));
    EXPECT_THAT(WhyUnreadable(file), HasSubstr("cut off"));
  }
}

TEST_F(Codec, NamesWhatIsWrongWithOtherFiles) {
  EXPECT_THAT(WhyUnreadable(Put("empty.jpg", "")), HasSubstr("is empty"));
  EXPECT_THAT(WhyUnreadable(Path("absent.jpg")), HasSubstr("No such file"));
  EXPECT_THAT(WhyUnreadable(Put("text.jpg", "hello")), HasSubstr("not an image"));
  const char* svg = R"(<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>)";
  EXPECT_THAT(WhyUnreadable(Put("drawing.jpg", svg)), HasSubstr("not an image"));
}

// None of these has the pixels that it claims, so only its header can have been read.
TEST_F(Codec, RefusesWhatIsPastTheLimitsFromTheHeader) {
  std::string jpeg = EncodeJpeg(AstronautHead());
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\x4e\xc0\x4e\xc0");  // 20,160 x 20,160
  EXPECT_THAT(WhyUnreadable(Put("wide.jpg", jpeg), ErrorCode::kImageTooLarge),
              HasSubstr("250 megapixels"));

  cv::imwrite(Path("wide.bmp"), AstronautHead());
  std::string bmp = Bytes(Path("wide.bmp"));
  bmp.replace(18, 8, "\xff\xff\xff\x7f\xff\xff\xff\x7f");
  WhyUnreadable(Put("wide.bmp", bmp), ErrorCode::kImageTooLarge);

  fs::resize_file(Copy(Hopper(), "heavy.jpg"), 100'000'001);
  EXPECT_THAT(WhyUnreadable(Path("heavy.jpg"), ErrorCode::kImageTooLarge), HasSubstr("100 MB"));
}

TEST_F(Codec, ReadsAJpegWithStrayBytes) {
  std::string jpeg = Bytes(Hopper());
  jpeg.insert(jpeg.size() - 2, std::string(40, '\0'));  // Some cameras pad the last scan.
  jpeg.insert(jpeg.find("\xff\xdb"), "xx");
  EXPECT_EQ(MeanDifference(Pixels(Put("padded.jpg", jpeg + "trailer")), Pixels(Hopper())), 0);
}

}  // namespace
}  // namespace likeness::test
