// The compact network as an ordinary classifier of ORL's people, trained on the first photo of each
// or the first five, and tested on the last five. It prints a JSON object for each;
// bench/training.py runs it.

#include <format>
#include <iostream>
#include <span>

#include "engine/parts.h"
#include "face/tensor.h"
#include "models/derive.h"
#include "tool.h"
#include "train/architectures.h"
#include "train/augment.h"
#include "train/learner.h"

namespace likeness {
namespace {

constexpr int kPeople = 40;
constexpr int kPhotos = 10;
constexpr int kFirstProbe = 5;
constexpr std::size_t kSteps = 200;

// Empty where no face is found.
cv::Mat Aligned(const Engine& engine, const std::filesystem::path& photo) {
  const Manifest manifest =
      WithOtherEmbedder(Pack(engine.model().folder).manifest(), kTwinSide, {}, 0);
  Picture picture(photo);
  const std::optional<Face> face = engine.parts().analyzer.finder().FindMain(picture);
  if (!face) return {};
  return picture.Cut({face->landmarks, PatternOf(manifest.alignment)}, {kTwinSide, kTwinSide});
}

// `faces` holds each person's ten in turn.
int CountRight(const std::vector<cv::Mat>& faces, std::size_t photos) {
  Random random = RandomFor(1, Purpose::kBatch);
  Student student = {.network = CompactClassifier(kPeople, random), .weight_decay = 0.05};
  const std::unique_ptr<Learner> learner = Torch::Load().Teach(student, 0);
  for (std::size_t step = 0; step < kSteps; ++step) {
    std::vector<float> inputs;
    ClassLesson lesson;
    for (std::int64_t person = 0; person < kPeople; ++person) {
      const cv::Mat& face = faces[(person * kPhotos) + Below(photos, random)];
      if (face.empty()) continue;
      inputs.append_range(ToTensor(Augmented(face, kTwinSide, Grain::kSmoothed, random), {}));
      lesson.classes.push_back(person);
    }
    learner->Step(
        inputs, [&](std::span<const float> /*outputs*/) { return lesson; }, step,
        2e-3 * static_cast<double>(kSteps - step) / kSteps);
  }
  int right = 0;
  for (int i = 0; i < kPeople * kPhotos; ++i) {
    if (i % kPhotos < kFirstProbe || faces[i].empty()) continue;
    const std::vector<float> logits = learner->Run(ToTensor(faces[i], {}));
    if (std::ranges::max_element(logits) - logits.begin() == i / kPhotos) ++right;
  }
  return right;
}

void Report(const std::filesystem::path& orl) {
  const Engine engine({.model = "standard"});
  std::vector<cv::Mat> faces;
  for (int person = 1; person <= kPeople; ++person) {
    for (int photo = 1; photo <= kPhotos; ++photo)
      faces.push_back(Aligned(engine, orl / std::format("s{}/{}.pgm", person, photo)));
  }
  for (const std::size_t photos : {1, kFirstProbe}) {
    std::cout << std::format(R"({{"photos": {}, "right": {}, "probes": {}}})", photos,
                             CountRight(faces, photos), kPeople * (kPhotos - kFirstProbe))
              << '\n';
  }
}

}  // namespace
}  // namespace likeness

int main(int argc, char** argv) {
  return likeness::RunTool(argc, argv, "softmax DATA/orl", 1,
                           [](auto words) { likeness::Report(words[0]); });
}
