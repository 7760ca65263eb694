// dlib's HOG detector and 5-point predictor. Landmarks are the outer and inner corner of the eye on
// the right, the same of the eye on the left, and the base of the nose.

#include <dlib/image_processing/shape_predictor.h>
#include <dlib/opencv/cv_image.h>
#include <opencv2/imgproc.hpp>

#include <cmath>
#include <sstream>

#include "face/detector.h"
#include "face/geometry.h"
#include "face/hog_scanner.h"

namespace likeness {
namespace {

// In dlib's own score. Its default threshold, 0, misses tilted and partly hidden faces.
constexpr double kCandidateScore = -0.7;
constexpr double kFaceScore = -0.25;
constexpr double kCertainScore = 0.5;
// Seen at another tilt, a face's landmarks stay put. On a badge or a bush they wander.
constexpr double kMostDrift = 0.03;
constexpr int kConfirmSide = 160;
constexpr double kConfirmExtent = 104;
constexpr double kFollowExtent = 88;

// A logistic curve on which dlib's default threshold is kClearFace.
float ToConfidence(double score) {
  return static_cast<float>(kClearFace / (kClearFace + ((1 - kClearFace) * std::exp(-4 * score))));
}

// The mean distance between two sets of landmarks, in widths of the face.
double Drift(const Face& a, const Face& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.landmarks.size(); ++i) {
    sum += Distance(a.landmarks.at(i), b.landmarks.at(i));
  }
  return sum / static_cast<double>(a.landmarks.size()) / a.box.width;
}

template <class T>
T Deserialize(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  T value;
  dlib::deserialize(value, stream);
  return value;
}

cv::Mat ToGrey(const cv::Mat& rgb) {
  cv::Mat grey;
  cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
  return grey;
}

class Hog final : public Detector {
 public:
  explicit Hog(const Pack& pack)
      : detector_(Deserialize<dlib::frontal_face_detector>(
            pack.Read(pack.manifest().detector.files.at(0)))),
        predictor_(
            Deserialize<dlib::shape_predictor>(pack.Read(pack.manifest().detector.files.at(1)))) {}

  [[nodiscard]] float smallest_face() const override { return 72; }
  // With 0.3 it is a fifth faster, and 0.15 points worse on LFW.
  [[nodiscard]] float first_look_share() const override { return 0.25F; }

  [[nodiscard]] std::vector<Face> Scan(const cv::Mat& rgb) const override {
    std::vector<Face> faces;
    for (const auto& [score, filter, box] : detector_.Scan(ToGrey(rgb), kCandidateScore)) {
      Face& face = faces.emplace_back();
      face.box = {static_cast<float>(box.left()), static_cast<float>(box.top()),
                  static_cast<float>(box.width()), static_cast<float>(box.height())};
      face.confidence = ToConfidence(score);
    }
    return faces;
  }

  [[nodiscard]] std::optional<Face> Confirm(const Picture& picture,
                                            const Face& rough) const override {
    Face face = WithLandmarks(picture, rough, 0);
    if (face.confidence >= ToConfidence(kCertainScore)) return face;
    const double tilt = Slope(face.landmarks[2], face.landmarks[0]);
    if (Drift(face, WithLandmarks(picture, rough, tilt + 0.15)) > kMostDrift) return std::nullopt;
    if (face.confidence >= kClearFace) return face;
    // The score changes much with the tilt, and a doubtful face's landmarks give that only roughly.
    for (const double angle : {tilt, tilt - 0.2, tilt + 0.2}) {
      const Similarity view = Centred(rough.box, kConfirmSide, kConfirmExtent, angle);
      const std::vector<Face> seen = Scan(picture.Cut(view, {kConfirmSide, kConfirmSide}));
      if (!seen.empty() && seen.front().confidence > face.confidence) {
        face = WithLandmarks(picture, ToPhoto(seen.front(), view), angle);
      }
    }
    return face.confidence >= ToConfidence(kFaceScore) ? std::optional(face) : std::nullopt;
  }

  [[nodiscard]] std::optional<Face> Follow(const Picture& picture,
                                           const Face& before) const override {
    const Similarity view = Centred(before.box, kConfirmSide, kFollowExtent);
    const std::vector<Face> seen = Scan(picture.Cut(view, {kConfirmSide, kConfirmSide}));
    if (seen.empty() || seen.front().confidence < ToConfidence(kFaceScore)) return std::nullopt;
    return WithLandmarks(picture, ToPhoto(seen.front(), view), 0);
  }

 private:
  [[nodiscard]] Face WithLandmarks(const Picture& picture, Face face, double tilt) const {
    const Similarity view = Centred(face.box, kConfirmSide, kConfirmExtent, tilt);
    const cv::Mat grey = ToGrey(picture.Cut(view, {kConfirmSide, kConfirmSide}));
    const auto side = static_cast<unsigned>(kConfirmExtent);
    const dlib::full_object_detection shape =
        predictor_(dlib::cv_image<unsigned char>(grey),
                   dlib::centered_rect(kConfirmSide / 2, kConfirmSide / 2, side, side));
    for (std::size_t i = 0; i < face.landmarks.size(); ++i) {
      face.landmarks.at(i) = view.ToPhoto(
          {static_cast<float>(shape.part(i).x()), static_cast<float>(shape.part(i).y())});
    }
    return face;
  }

  HogScanner detector_;
  dlib::shape_predictor predictor_;
};

}  // namespace

std::unique_ptr<Detector> LoadHog(const Pack& pack) { return std::make_unique<Hog>(pack); }

}  // namespace likeness
