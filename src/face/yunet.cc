// YuNet: landmarks are the eyes, the tip of the nose and the corners of the mouth, left to right.

#include <opencv2/core.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "face/detector.h"
#include "face/geometry.h"
#include "face/tensor.h"
#include "network/network.h"

namespace likeness {
namespace {

constexpr std::array kStrides = {8, 16, 32};

constexpr float kCandidateConfidence = 0.4F;
// A face needs one of these two: at the second look, or at the first.
constexpr float kConfirmedConfidence = 0.6F;
constexpr float kUnconfirmedConfidence = 0.7F;
// A face on its side or upside down can pass for an upright one, but not this well.
constexpr float kUprightConfidence = 0.915F;
// At a glance, which costs a quarter of a close look.
constexpr float kWorthALook = 0.75F;

// A square that shows one face: its side, and the face's extent in it.
struct Patch {
  int side;
  double extent;
  bool mirrored = false;
};
constexpr Patch kCloseLook = {128, 84};
constexpr Patch kMirroredLook = {kCloseLook.side, kCloseLook.extent, true};
constexpr Patch kGlance = {64, 34};

// From the eyes to the mouth, which holds even in profile, where the eyes meet.
double Tilt(const Landmarks& points) {
  const Point eyes = {points[0].x + points[1].x, points[0].y + points[1].y};
  const Point mouth = {points[3].x + points[4].x, points[3].y + points[4].y};
  return Slope(eyes, mouth) - (CV_PI / 2);
}

// What was seen in the mirror image of a patch, as it is in the patch.
Face Unmirrored(Face face, int side) {
  const auto last = static_cast<float>(side - 1);
  face.box.x = last - face.box.x - face.box.width;
  for (Point& point : face.landmarks) point.x = last - point.x;
  std::swap(face.landmarks[0], face.landmarks[1]);
  std::swap(face.landmarks[3], face.landmarks[4]);
  return face;
}

// Moves each landmark `share` of the way to its like in `other`.
void Blend(Landmarks& landmarks, const Landmarks& other, float share) {
  for (std::size_t i = 0; i < landmarks.size(); ++i) {
    Point& point = landmarks.at(i);
    point = {std::lerp(point.x, other.at(i).x, share), std::lerp(point.y, other.at(i).y, share)};
  }
}

class Yunet final : public Detector {
 public:
  explicit Yunet(const Pack& pack)
      : network_(pack.Read(pack.manifest().detector.files.at(0)), "YuNet", Arithmetic::kInteger) {}

  [[nodiscard]] float smallest_face() const override { return 20; }
  [[nodiscard]] float first_look_share() const override { return 0.3F; }

  // The outputs are class, objectness, box and landmarks, each at every stride, a cell to a row.
  [[nodiscard]] std::vector<Face> Scan(const cv::Mat& rgb) const override {
    std::vector<float> input = ToTensor(rgb, kRawBgr);
    const auto outputs = network_.Run(input, {1, 3, rgb.rows, rgb.cols});
    std::vector<Face> faces;
    for (std::size_t level = 0; level < kStrides.size(); ++level) {
      const auto output = [&](std::size_t kind) -> const std::vector<float>& {
        return outputs.at((kind * kStrides.size()) + level);
      };
      const auto stride = static_cast<float>(kStrides.at(level));
      for (std::size_t cell = 0; cell < output(0).size(); ++cell) {
        const float confidence = std::sqrt(output(0)[cell] * output(1)[cell]);
        if (!(confidence >= kCandidateConfidence)) continue;
        const auto [row, column] = std::div(static_cast<int>(cell), rgb.cols / kStrides.at(level));
        const auto place = [&](const float* offset) -> Point {
          return {(static_cast<float>(column) + offset[0]) * stride,
                  (static_cast<float>(row) + offset[1]) * stride};
        };
        const float* box = &output(2)[cell * 4];
        const Point centre = place(box);
        const float width = std::exp(box[2]) * stride;
        const float height = std::exp(box[3]) * stride;
        Face& face = faces.emplace_back();
        face.box = {centre.x - (width / 2), centre.y - (height / 2), width, height};
        face.confidence = confidence;
        for (std::size_t i = 0; i < face.landmarks.size(); ++i) {
          face.landmarks.at(i) = place(&output(3)[(cell * 10) + (i * 2)]);
        }
      }
    }
    return faces;
  }

  [[nodiscard]] std::optional<Face> Confirm(const Picture& picture,
                                            const Face& rough) const override {
    const double tilt = Tilt(rough.landmarks);
    Face face = LookAt(picture, rough.box, tilt);
    if (face.confidence >= kUprightConfidence) return Steadied(picture, face);
    for (const int quarters : {1, 2, 3}) {
      const double turn = tilt + (quarters * CV_PI / 2);
      if (LookAt(picture, rough.box, turn, kGlance).confidence < kWorthALook) continue;
      const Face turned = LookAt(picture, rough.box, turn);
      if (turned.confidence >= std::max(kClearFace, face.confidence + 0.01F)) {
        face = LookAt(picture, turned.box, Tilt(turned.landmarks));
      }
    }
    if (face.confidence >= kConfirmedConfidence) return Steadied(picture, face);
    if (rough.confidence < kUnconfirmedConfidence) return std::nullopt;
    face = rough;
    face.confidence = kConfirmedConfidence;  // Its landmarks are not to be trusted.
    return face;
  }

  [[nodiscard]] std::optional<Face> Follow(const Picture& picture,
                                           const Face& before) const override {
    const Face face = LookAt(picture, before.box, 0, kGlance);
    return face.confidence >= kConfirmedConfidence ? std::optional(face) : std::nullopt;
  }

 private:
  // The face at `box`, with no confidence if there is none. Several cells see one face, and its
  // landmarks are their mean, weighted steeply by confidence.
  [[nodiscard]] Face LookAt(const Picture& picture, const Box& box, double tilt,
                            Patch patch = kCloseLook) const {
    const Similarity view = Centred(box, patch.side, patch.extent, tilt);
    cv::Mat pixels = picture.Cut(view, {patch.side, patch.side});
    if (patch.mirrored) cv::flip(pixels, pixels, 1);
    std::vector<Face> faces = Scan(pixels);
    Face best;
    for (Face& face : faces) {
      face = ToPhoto(patch.mirrored ? Unmirrored(face, patch.side) : face, view);
      if (face.confidence > best.confidence && Overlap(face.box, box) > 0.3F) best = face;
    }
    float weights = 0;
    for (const Face& face : faces) {
      if (Overlap(face.box, best.box) < 0.5F) continue;
      const float weight = std::pow(face.confidence, 8.0F);
      weights += weight;
      Blend(best.landmarks, face.landmarks, weight / weights);
    }
    return best;
  }

  // The network errs differently on a face and on its mirror image.
  [[nodiscard]] Face Steadied(const Picture& picture, Face face) const {
    const Face again = LookAt(picture, face.box, Tilt(face.landmarks), kMirroredLook);
    if (again.confidence >= kConfirmedConfidence) Blend(face.landmarks, again.landmarks, 0.5F);
    return face;
  }

  Network network_;
};

}  // namespace

std::unique_ptr<Detector> LoadYunet(const Pack& pack) { return std::make_unique<Yunet>(pack); }

}  // namespace likeness
