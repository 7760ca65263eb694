// Takes a photo for enrolment from a camera.

#include <format>
#include <mutex>

#include "core/pattern.h"
#include "engine/parts.h"
#include "face/quality.h"
#include "likeness/video.h"
#include "video/source.h"

namespace likeness {
namespace {

constexpr std::chrono::seconds kLongestWait(20);
constexpr double kSitting = 2;
constexpr double kBetweenFrames = 0.09;

// Keeps the best frame of one person.
class Sitting {
 public:
  Sitting(const Engine::Parts& engine, std::string name)
      : engine_(engine),
        name_(std::move(name)),
        obstacle_(ErrorCode::kNoFace, std::format("no face was found in '{}'. Look at the camera "
                                                  "from an arm's length, and try again.",
                                                  name_)) {}

  [[nodiscard]] bool started() const { return !best_.empty(); }
  [[nodiscard]] bool Over(double now) const { return started() && now - start_ >= kSitting; }

  void See(const Frame& frame) {
    if (frame.moment.seconds < next_) return;
    next_ = frame.moment.seconds + kBetweenFrames;
    const std::optional<Face> face = engine_.analyzer.finder().FindMain(*frame.picture);
    if (!face) return;
    const Embedder& embedder = engine_.analyzer.embedder();
    if (face->contested) {
      obstacle_ = Crowded();
    } else if (const Flaw flaw = FindFlaw(*frame.picture, *face, embedder.pattern());
               flaw != Flaw::kNone) {
      obstacle_ = {ErrorCode::kPoorImage, Explain(flaw, *face, name_)};
    } else {
      const Rows features =
          engine_.judge.Features(embedder.Embed(embedder.Align(*frame.picture, face->landmarks)));
      if (!started()) start_ = frame.moment.seconds;
      if (started() && Compare(engine_.judge.comparator(), features, before_).value() <
                           engine_.judge.rule().ToJoin()) {
        throw Crowded();
      }
      before_ = features;
      if (const float quality = Quality(*face, embedder.pattern()); quality > quality_) {
        quality_ = quality;
        best_ = frame.picture->pixels();
      }
    }
  }

  [[nodiscard]] Photo Result() const {
    if (!started()) throw obstacle_;
    return Photo::FromBytes(EncodeJpeg(best_), name_);
  }

 private:
  [[nodiscard]] Error Crowded() const {
    return {ErrorCode::kAmbiguousFace, std::format("'{}' shows more than one person. Let one stand "
                                                   "alone before the camera, and try again.",
                                                   name_)};
  }

  const Engine::Parts& engine_;
  std::string name_;
  Error obstacle_;
  double next_ = 0;
  double start_ = 0;
  Rows before_;
  float quality_ = -1;
  cv::Mat best_;
};

}  // namespace

Photo TakePhoto(const Engine& engine, const std::string& camera) {
  std::mutex mutex;
  std::string fault;
  const auto source = OpenSource(camera, {}, [&](bool up, const std::string& report) {
    const std::scoped_lock lock(mutex);
    if (!up) fault = report.substr(0, report.rfind(" Trying"));
  });
  Sitting sitting(engine.parts(), source->live() ? "the camera's video" : camera);
  for (const auto end = Clock::now() + kLongestWait; !source->live() || Clock::now() < end;) {
    if (const std::optional<Frame> frame = source->Next()) {
      if (sitting.Over(frame->moment.seconds)) break;
      sitting.See(*frame);
      continue;
    }
    const std::scoped_lock lock(mutex);
    if (!fault.empty() && !sitting.started()) throw Error(ErrorCode::kCameraUnavailable, fault);
    if (!source->live() || !fault.empty()) break;
  }
  return sitting.Result();
}

}  // namespace likeness
