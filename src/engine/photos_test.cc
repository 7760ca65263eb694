// Photos as people really have them.

#include "testing/photos.h"

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "face/geometry.h"
#include "image/vips.h"
#include "testing/fixtures.h"

namespace likeness::test {
namespace {

class Photos : public ForEachPack {
 protected:
  void SetUp() override {
    ForEachPack::SetUp();
    if (!IsSkipped()) engine = std::make_unique<Engine>(MakeEngine(GetParam()));
  }

  // The astronaut's head on grey, scaled by `factor`. Returns where her face is.
  Box Place(cv::Mat& canvas, cv::Point corner, double factor) const {
    const cv::Mat head = Scaled(AstronautHead(), factor);
    head.copyTo(canvas(cv::Rect(corner, head.size())));
    const Similarity view(
        {}, {static_cast<float>(-corner.x / factor), static_cast<float>(-corner.y / factor)},
        1 / factor);
    return ToPhoto(engine->Detect(AsPhoto(AstronautHead())).at(0), view).box;
  }

  std::unique_ptr<Engine> engine;
};
LIKENESS_FOR_EACH_PACK(Photos);

cv::Mat Grey(int width, int height) { return {height, width, CV_8UC3, cv::Scalar::all(120)}; }

TEST_P(Photos, OnePersonMatchesAndAnotherDoesNot) {
  EXPECT_TRUE(engine->Verify(Astronaut(), AsPhoto(AlteredAstronaut())).match);
  EXPECT_FALSE(engine->Verify(Astronaut(), Hopper()).match);
}

TEST_P(Photos, AllOrientationsGiveTheUprightBox) {
  const cv::Mat upright = Pixels(Hopper());
  const EmbeddedFace plain = engine->Embed(Hopper(), FaceScope::kMain).at(0);
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const Photo photo = Photo::FromBytes(StoredTurned(upright, orientation));
    const EmbeddedFace turned = engine->Embed(photo, FaceScope::kMain).at(0);
    EXPECT_GT(Overlap(turned.face.box, plain.face.box), 0.75) << orientation;
    EXPECT_GT(engine->Score(turned, plain), engine->Score(plain, plain) - 0.06) << orientation;
  }
}

TEST_P(Photos, EveryFormatShowsTheSamePerson) {
  const cv::Mat rgb = AstronautHead();
  const vips::VImage image =
      ToVips(rgb).copy(vips::VImage::option()->set("interpretation", VIPS_INTERPRETATION_sRGB));
  const auto save = [&](const vips::VImage& source, const std::string& name,
                        const char* options = "") {
    source.write_to_file((Path("in/" + name).string() + options).c_str());
  };
  for (const char* name : {"a.JPG", "a.png", "a.webp", "a.tif", "a.heic", "a.avif", "a.ppm"})
    save(image, name);
  save(image, "progressive.jpg", "[interlace]");
  save(image, "palette.png", "[palette]");
  save(image.bandjoin(255), "alpha.png");
  save(image.colourspace(VIPS_INTERPRETATION_B_W), "grey.jpg");
  save(image.colourspace(VIPS_INTERPRETATION_B_W), "grey.pgm");
  save(image.colourspace(VIPS_INTERPRETATION_B_W).bandjoin(255), "grey-alpha.png");
  save(image.colourspace(VIPS_INTERPRETATION_GREY16), "grey16.pgm");
  save(image.colourspace(VIPS_INTERPRETATION_RGB16), "deep.png", "[bitdepth=16]");
  save(image.colourspace(VIPS_INTERPRETATION_RGB16).bandjoin(65535), "deep-alpha.tif");
  save(image.colourspace(VIPS_INTERPRETATION_RGB16), "deep.avif", "[bitdepth=10]");
  save(image.colourspace(VIPS_INTERPRETATION_CMYK), "cmyk.jpg");
  save(image.colourspace(VIPS_INTERPRETATION_CMYK), "cmyk.tif");
  cv::Mat bgr;
  cv::cvtColor(rgb, bgr, cv::COLOR_RGB2BGR);
  for (const char* name : {"in/a.bmp", "in/a.gif"}) cv::imwrite(Path(name), bgr);
  Copy(Path("in/a.png"), "in/really-png.jpg");
  Copy(Path("in/a.heic"), "in/no-ending");

  const std::vector<fs::path> files = ListPhotos(Path("in"));
  EXPECT_THAT(files, SizeIs(23));
  const Verification same = engine->Verify(Astronaut(), Astronaut());
  for (const fs::path& file : files) {
    const double allowed =
        file.filename().string().starts_with("grey") || file.extension() == ".gif" ? 0.25 : 0.15;
    EXPECT_GT(engine->Verify(Astronaut(), file).score, same.score - allowed) << file;
  }
}

TEST_P(Photos, AFaceThatFillsTheFrameIsFound) {
  for (const double factor : {0.7, 1.0, 8.0}) {
    const Photo badge = AsPhoto(Scaled(Pixels(Astronaut())(cv::Rect(178, 66, 94, 112)), factor));
    EXPECT_THAT(engine->Detect(badge), SizeIs(1)) << factor;
    EXPECT_TRUE(engine->Verify(Astronaut(), badge).match) << factor;
  }
}

TEST_P(Photos, FiftyMegapixelsWork) {
  cv::Mat canvas = Grey(8160, 6144);
  const Box box = Place(canvas, {5000, 900}, 8);
  const EmbeddedFace found = engine->Embed(AsPhoto(canvas), FaceScope::kMain).at(0);
  EXPECT_GT(Overlap(found.face.box, box), 0.6);
  EXPECT_TRUE(engine->Verify(found, engine->Embed(Astronaut(), FaceScope::kMain).at(0)).match);
}

TEST_P(Photos, ASmallFaceInALargePhotoIsEmbeddedInFullDetail) {
  cv::Mat canvas = Grey(3000, 2000);
  Place(canvas, {300, 1500}, 1);
  const Photo head = AsPhoto(AstronautHead());
  EXPECT_GT(engine->Verify(head, AsPhoto(canvas)).score, engine->Verify(head, head).score - 0.08);
}

// The faces fall on every seam between tiles and between scales.
TEST_P(Photos, EveryFaceOfACrowdIsFoundOnceLargestFirst) {
  cv::Mat canvas = Grey(3100, 1900);
  std::vector<Box> placed;
  int top = 0;
  for (const double factor : {0.46, 0.75, 1.3, 1.8, 2.9}) {
    const int side = cvCeil(256 * factor);
    for (int left = 0; left + side <= canvas.cols; left += side + 7) {
      placed.push_back(Place(canvas, {left, top}, factor));
    }
    top += side;
  }
  const std::vector<Face> faces = engine->Detect(AsPhoto(canvas));
  for (const Box& box : placed) {
    const auto on_it = [&](const Face& face) { return Overlap(face.box, box) > 0.5; };
    EXPECT_EQ(std::ranges::count_if(faces, on_it), 1) << ToRect(box);
  }
  EXPECT_TRUE(std::ranges::is_sorted(faces, std::greater(), [](const Face& face) {
    return std::round(face.box.width) * std::round(face.box.height);
  }));
}

TEST_P(Photos, TwoEqualFacesAreListedAndNotGuessedAt) {
  const Photo couple = AsPhoto(Couple());
  EXPECT_THAT(
      Refusal(ErrorCode::kAmbiguousFace, [&] { std::ignore = engine->Verify(Hopper(), couple); }),
      AllOf(HasSubstr("face 1 is"), HasSubstr("face 2 is"), HasSubstr("--face")));
  const std::vector<Face> faces = engine->Detect(couple);
  for (const int number : {1, 2}) {
    EXPECT_EQ(engine->Verify(Hopper(), couple.WithFace(number)).match,
              faces.at(number - 1).box.x > 256);
  }
  Refusal(ErrorCode::kInvalidArgument,
          [&] { std::ignore = engine->Verify(Hopper(), couple.WithFace(3)); });
}

TEST_P(Photos, AFaceInTheBackgroundIsNoRival) {
  cv::Mat canvas = Grey(900, 600);
  Pixels(Hopper()).copyTo(canvas(cv::Rect(200, 0, 512, 600)));
  Place(canvas, {0, 0}, 0.75);
  EXPECT_TRUE(engine->Verify(Hopper(), AsPhoto(canvas)).match);
}

TEST_P(Photos, WhatHasNoFaceIsAnErrorOrAnEmptyList) {
  cv::Mat noise = Grey(400, 300);
  cv::randu(noise, 0, 255);
  for (const cv::Mat& pixels : {Grey(640, 480), Grey(1, 1), Grey(5000, 3), noise}) {
    EXPECT_THAT(engine->Embed(AsPhoto(pixels)), IsEmpty());
    Refusal(ErrorCode::kNoFace, [&] { std::ignore = engine->Verify(Hopper(), AsPhoto(pixels)); });
  }
}

TEST_P(Photos, TwoPoorFacesAreNotCompared) {
  const auto blurred = [](cv::Mat pixels) {
    cv::GaussianBlur(pixels, pixels, {}, 4);
    return AsPhoto(pixels);
  };
  Refusal(ErrorCode::kPoorImage,
          [&] { std::ignore = engine->Verify(blurred(AstronautHead()), blurred(HopperHead())); });
  EXPECT_FALSE(engine->Verify(blurred(AstronautHead()), Hopper()).match);
}

TEST(StandardPack, RecognisesAPhotoThatIsUpsideDownWithNoTag) {
  REQUIRE_SHARED();
  cv::Mat turned;
  cv::rotate(AstronautHead(), turned, cv::ROTATE_180);
  EXPECT_GT(MakeEngine("standard").Verify(Astronaut(), AsPhoto(turned)).score, 0.9);
}

}  // namespace
}  // namespace likeness::test
