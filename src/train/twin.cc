#include "train/twin.h"

#include <cmath>
#include <format>
#include <functional>
#include <numbers>

#include "evaluate/main_faces.h"
#include "face/embedder.h"
#include "face/tensor.h"
#include "models/derive.h"
#include "train/architectures.h"
#include "train/augment.h"
#include "train/face_file.h"

namespace likeness {
namespace {

// Around each side of a stored face, for augmenting it.
constexpr int kMargin = 10;

constexpr Twin::Defaults kHeadAlone = {32, 3, 2e-3, 10, 300, 3000};
constexpr Twin::Defaults kCompact = {24, 3, 2e-3, 20, 500, 50'000};
constexpr Twin::Defaults kKoch = {8, 4, 1e-4, 2, 300, 2000};
// A good network already keeps a margin of 0.2 on nearly every triplet, and would learn only from
// wrong labels.
constexpr Twin::Defaults kFineTuning = {16, 2, 4e-3, 2, 100, 5000, 0.5};

// A head starts with equal weights, and its bias at four fifths of what strangers lose.
void AddHead(Student& student, double strangers_apart, double loss_of_strangers) {
  student.head.assign(student.network.output().back(),
                      static_cast<float>(std::log(loss_of_strangers / strangers_apart)));
  student.head.push_back(static_cast<float>(std::log(0.8 * loss_of_strangers)));
}

// The L1 distance between random vectors of unit length.
double UnitApart(const Student& student) {
  return 1.128 * std::sqrt(static_cast<double>(student.network.output().back()));
}

// A pack's network, which does not learn: its embeddings are the inputs.
class FrozenTwin final : public Twin {
 public:
  explicit FrozenTwin(const Job& job)
      : job_(job), faces_(EmbedMainFaces(job.base, job.data.photos, job.cache(), job.finding)) {}

  [[nodiscard]] Defaults defaults() const override { return kHeadAlone; }

  [[nodiscard]] Student Untrained() const override {
    const Shape shape = {1, faces_.plain.cols()};
    Student student = {.network = Graph(shape, shape), .unit_head = true};
    student.network.AddNode("Flatten", {Graph::kInput});
    // Packs differ in how far apart they put strangers.
    const Rows unit = faces_.plain.rowwise().normalized();
    const double apart = (unit.rowwise() - unit.colwise().mean()).cwiseAbs().rowwise().sum().mean();
    AddHead(student, std::max(1e-3, std::numbers::sqrt2 * apart), 40);
    return student;
  }

  [[nodiscard]] Manifest manifest() const override {
    return Pack(job_.base.model().folder).manifest();
  }

  [[nodiscard]] bool Has(std::size_t photo) const override { return faces_.entries[photo].found; }

  // Decisions see both forms.
  [[nodiscard]] std::vector<float> Input(std::size_t photo, Random* random) const override {
    const Rows& rows =
        random != nullptr && Below(2, *random) == 0 ? faces_.plain : faces_.with_mirror;
    const auto row = rows.row(static_cast<Eigen::Index>(photo));
    return {row.begin(), row.end()};
  }

  [[nodiscard]] const std::vector<PhotoFailure>& failures() const override {
    return faces_.failures;
  }

 private:
  const Job& job_;
  MainFaces faces_;
};

// A network that learns, from scratch or from a pack's weights.
class LearningTwin final : public Twin {
 public:
  LearningTwin(const Job& job, Student student, Manifest manifest, Defaults defaults)
      : student_(std::move(student)),
        manifest_(std::move(manifest)),
        defaults_(defaults),
        side_(manifest_.alignment.size),
        faces_(job.workshop / "faces", job.data.photos, job.base, side_ + (2 * kMargin),
               std::bind_front(&LearningTwin::Align, this), job.finding) {}

  [[nodiscard]] Defaults defaults() const override { return defaults_; }
  [[nodiscard]] Student Untrained() const override { return student_; }
  [[nodiscard]] Manifest manifest() const override { return manifest_; }
  [[nodiscard]] bool Has(std::size_t photo) const override { return faces_.Has(photo); }

  [[nodiscard]] std::vector<float> Input(std::size_t photo, Random* random) const override {
    const cv::Mat stored = faces_.Pixels(photo);
    return ToTensor(random == nullptr ? Middle(stored, side_)
                                      : Augmented(stored, side_, Grain::kSmoothed, *random),
                    manifest_.embedder.preprocessing);
  }

  [[nodiscard]] const std::vector<PhotoFailure>& failures() const override {
    return faces_.failures();
  }

 private:
  [[nodiscard]] cv::Mat Align(const Picture& picture, const Face& face) const {
    Landmarks pattern = PatternOf(manifest_.alignment);
    for (Point& point : pattern) point = {point.x + kMargin, point.y + kMargin};
    const int side = side_ + (2 * kMargin);
    return picture.Cut(Similarity(face.landmarks, pattern), {side, side});
  }

  Student student_;
  Manifest manifest_;
  Defaults defaults_;
  int side_;
  FaceFile faces_;
};

std::unique_ptr<Twin> FineTuned(const Job& job, const Pack& base) {
  std::optional<Graph> network = Graph::FromOnnx(base.Read(base.manifest().embedder.file));
  if (!network) {
    throw Error(ErrorCode::kInvalidModel,
                std::format("the network of '{0}' came from elsewhere, and cannot be fine-tuned. "
                            "Use a built-in pack, or `likeness train siamese --from {0}`.",
                            base.Info().name));
  }
  Student student = {
      .network = std::move(*network), .pretrained = true, .layers = job.options.recipe.layers};
  return std::make_unique<LearningTwin>(job, std::move(student), base.manifest(), kFineTuning);
}

std::unique_ptr<Twin> FromScratch(const Job& job, const Pack& base) {
  const Random random = RandomFor(job.seed(), Purpose::kWeights);
  const bool koch = job.options.recipe.network == Architecture::kKoch;
  Student student = {.network = koch ? KochNetwork(random) : CompactNetwork(random),
                     .unit_head = !koch,
                     .head_pace = koch ? 20.0 : 1.0,
                     .weight_decay = 0.05};
  if (job.options.method == TrainingMethod::kSiamese)
    AddHead(student, koch ? 400 : UnitApart(student), koch ? 6 : 12);
  Manifest manifest = WithOtherEmbedder(base.manifest(), kTwinSide, {},
                                        static_cast<int>(student.network.output().back()));
  return std::make_unique<LearningTwin>(job, std::move(student), std::move(manifest),
                                        koch ? kKoch : kCompact);
}

}  // namespace

std::unique_ptr<Twin> Twin::Prepare(const Job& job) {
  const Pack base(job.base.model().folder);
  if (!job.options.recipe.from) return FromScratch(job, base);
  if (job.options.method == TrainingMethod::kTriplet) return FineTuned(job, base);
  return std::make_unique<FrozenTwin>(job);
}

}  // namespace likeness
