#include "face/hog_scanner.h"

#include <dlib/opencv/cv_image.h>
#include <opencv2/imgproc.hpp>

#include "testing/fixtures.h"
#include "testing/photos.h"

namespace likeness::test {
namespace {

TEST(HogScanner, FindsWhatDlibFinds) {
  dlib::frontal_face_detector detector = dlib::get_frontal_face_detector();
  const HogScanner scanner(detector);
  // The last has a face that the edge cuts, and sides that are no whole cells.
  for (const cv::Mat& photo :
       {Couple(), Pixels(Hopper()), AstronautHead()(cv::Rect(85, 0, 171, 205))}) {
    cv::Mat grey;
    cv::cvtColor(photo, grey, cv::COLOR_RGB2GRAY);
    std::vector<dlib::rect_detection> expected;
    detector(dlib::cv_image<unsigned char>(grey), expected, -0.9);
    const std::vector<dlib::rect_detection> found = scanner.Scan(grey, -0.9);
    ASSERT_THAT(found, AllOf(Not(IsEmpty()), SizeIs(expected.size())));
    for (std::size_t i = 0; i < found.size(); ++i) {
      EXPECT_EQ(found[i].rect, expected[i].rect);
      EXPECT_NEAR(found[i].detection_confidence, expected[i].detection_confidence, 0.01);
    }
  }
}

}  // namespace
}  // namespace likeness::test
