#include "image/picture.h"

#include <opencv2/core.hpp>

#include <atomic>
#include <thread>

#include "core/collect.h"
#include "likeness/annotate.h"
#include "testing/fixtures.h"
#include "testing/photos.h"

namespace likeness::test {
namespace {

TEST(Similarity, RecoversATurnAScalingAndAShift) {
  const Landmarks from = {{{0, 0}, {10, 0}, {5, 5}, {2, 9}, {8, 9}}};
  Landmarks to;
  std::ranges::transform(from, to.begin(),
                         [](Point p) { return Point{7 - (2 * p.y), 3 + (2 * p.x)}; });
  const Similarity fit(from, to);
  EXPECT_NEAR(fit.scale(), 2, 1e-6);
  EXPECT_NEAR(fit.ToPatch({1, 1}).x, 5, 1e-5);
  EXPECT_NEAR(fit.ToPatch({1, 1}).y, 5, 1e-5);
  EXPECT_NEAR(fit.ToPhoto({7, 23}).x, 10, 1e-5);
}

TEST(Picture, CutsFromAPhotoOfAnyWidthAndIsBlackOutsideIt) {
  const cv::Mat strip(64, 40'000, CV_8UC3, cv::Scalar::all(0));
  strip.colRange(39'000, 40'000).setTo(cv::Scalar::all(200));
  Picture picture(AsPhoto(strip));
  picture.Resolve(1);
  const cv::Mat patch = picture.Cut(Similarity({40'000, 32}, {16, 16}, 1), {32, 32});
  EXPECT_EQ(patch.at<cv::Vec3b>(16, 4), cv::Vec3b(200, 200, 200));
  EXPECT_EQ(patch.at<cv::Vec3b>(16, 28), cv::Vec3b(0, 0, 0));
}

TEST(PixelReservation, LetsTwoPhotosOf50MegapixelsInAtOnce) {
  std::atomic<int> inside = 0;
  const std::vector<int> crowds = Collect(16, 8, [&](std::size_t) {
    const PixelReservation reservation(50'000'000);
    const int crowd = ++inside;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    --inside;
    return crowd;
  });
  EXPECT_EQ(std::ranges::max(crowds), 2);
}

using Annotate = InFolder;

TEST_F(Annotate, DrawsMarkupAsText) {
  const auto plate_area = [&](const std::string& label) {
    const cv::Mat grey(300, 600, CV_8UC3, cv::Scalar::all(128));
    const std::vector<Annotation> marks = {{{20, 20, 120, 120}, label, true}};
    SaveAnnotated(AsPhoto(grey), marks, Path("out.jpg"));
    const cv::Mat drawn = Pixels(Path("out.jpg"));
    EXPECT_GT(cv::norm(drawn.at<cv::Vec3b>(80, 20), cv::Vec3b(128, 128, 128)), 60);  // The box.
    cv::Mat untouched;
    cv::inRange(drawn.rowRange(145, 300), cv::Scalar::all(110), cv::Scalar::all(146), untouched);
    return cv::countNonZero(~untouched);
  };
  EXPECT_GT(plate_area("<b>Ada</b>"), 2 * plate_area("Ada"));
  EXPECT_GT(plate_area("A & <"), 0);
  EXPECT_NO_THROW(plate_area("\u200b"));  // A name with no ink.
}

using Listing = InFolder;

TEST_F(Listing, KeepsPhotosByNameOrContentAndSkipsLitter) {
  for (const char* litter : {".DS_Store", "._a.jpg", "Thumbs.db", "notes.txt", ".git/x.jpg",
                             "__MACOSX/a.jpg", "@eaDir/a.jpg"}) {
    Put(fs::path("in") / litter, "P1 meeting, and BMW parking");
  }
  const fs::path broken = Put("in/broken.JPG", "x");
  const fs::path misnamed = Copy(Hopper(), "in/photo.dat");
  const fs::path nested = Copy(Hopper(), "in/sub/a.jpg");
  fs::create_directory_symlink("..", Path("in/sub/loop"));
  EXPECT_THAT(ListPhotos(Path("in")), ElementsAre(broken, misnamed, nested));
}

TEST_F(Listing, JoinsBothLayoutsAndBothSpellingsOfAName) {
  Copy(Hopper(), "in/Zoe\u0308/1.jpg");
  Copy(Hopper(), "in/Zo\u00eb.jpg");
  Copy(Hopper(), "in/G. Hopper.jpg");
  Put("in/Nobody/notes.txt", "x");
  const std::vector<PersonPhotos> people = ListPeoplePhotos(Path("in"));
  ASSERT_THAT(people, SizeIs(2));
  EXPECT_EQ(people[0].name, "G. Hopper");
  EXPECT_THAT(people[1].photos, SizeIs(2));
}

}  // namespace
}  // namespace likeness::test
