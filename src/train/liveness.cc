// Learns to tell live faces from attacks, at one site's camera.

#include "evaluate/liveness.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "core/phrases.h"
#include "core/thinned.h"
#include "face/liveness.h"
#include "face/tensor.h"
#include "models/derive.h"
#include "train/architectures.h"
#include "train/augment.h"
#include "train/cast.h"
#include "train/face_file.h"
#include "train/naming.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFile = "liveness_site.onnx";
constexpr double kEnlargement = 2.7;
// Of each kind.
constexpr std::size_t kFewestPeople = 4;
constexpr std::size_t kFewestInTraining = 2;
constexpr std::size_t kFewestFaces = 50;
constexpr std::size_t kFacesPerBatch = 32;
constexpr std::size_t kFacesMeasured = 200;
// The base's networks know attacks that the site's photos may lack, so they stay unless they add
// this much to the error.
constexpr double kPriceOfBase = 0.02;

std::int64_t ClassOf(bool live) { return live ? kLiveClass : 1 - kLiveClass; }

cv::Mat CutView(const Picture& picture, const Face& face) {
  return LivenessView(picture, face.box, {{}, cv::Size2f(picture.size())}, kEnlargement);
}

class LivenessCourse final : public Course {
 public:
  explicit LivenessCourse(const Job& job)
      : job_(job),
        faces_(job.workshop / "faces", job.data.photos, job.base, kLivenessSide, CutView,
               job.finding),
        cast_(NameByFace(job), [&](std::size_t photo) { return faces_.Has(photo); }, job.seed()) {
    for (const bool live : {true, false}) {
      const std::vector<Album> albums = Albums(cast_.training, &Cast::Member::faces, live);
      const std::size_t faces = std::ranges::distance(albums | std::views::join);
      if (albums.size() < kFewestPeople || faces < kFewestFaces) Refuse(live, albums.size(), faces);
    }
    for (const bool live : {true, false}) {
      cast_.SetAside([&](const Cast::Member& one) { return !OfKind(one.faces, live).empty(); }, 1);
    }
    for (const bool live : {true, false}) {
      const std::vector<Album>& albums = training_.at(ClassOf(live)) =
          Albums(cast_.training, &Cast::Member::faces, live);
      if (albums.size() < kFewestInTraining)
        Refuse(live, albums.size(), std::ranges::distance(albums | std::views::join));
    }
  }

  [[nodiscard]] Student Untrained() const override {
    return {.network = LivenessNetwork(RandomFor(job_.seed(), Purpose::kWeights)),
            .weight_decay = 0.05};
  }

  // On a site's one or two validation people, a half-trained network often leads by luck.
  [[nodiscard]] Pace pace() const override { return {.steps = 300, .rate = 2e-3, .chance = 0.05}; }

  // Each person counts alike, however long they stood before the camera.
  [[nodiscard]] Batch Draw(Random& random) const override {
    Batch batch;
    for (const auto& [kind, albums] : std::views::enumerate(training_)) {
      for (std::size_t i = 0; i < kFacesPerBatch; ++i) {
        const Album& album = albums[Below(albums.size(), random)];
        cv::Mat view = faces_.Pixels(album[Below(album.size(), random)]);
        if (job_.options.recipe.augment.value_or(true))
          view = Augmented(view, kLivenessSide, Grain::kKept, random);
        batch.Add(ToTensor(view, kRawBgr), kind);
      }
    }
    return batch;
  }

  [[nodiscard]] Lesson Teach(const Batch& batch, const Rows& /*outputs*/,
                             Random& /*random*/) const override {
    return ClassLesson{batch.labels};
  }

  [[nodiscard]] Batch Exam() const override {
    Batch exam;
    for (const std::size_t photo : Sample(cast_.validation, &Cast::Member::faces))
      exam.Add(ToTensor(faces_.Pixels(photo), kRawBgr), ClassOf(job_.data.live[photo]));
    return exam;
  }

  [[nodiscard]] double ErrorOn(const Batch& exam, const Rows& outputs,
                               const Student& /*student*/) const override {
    double error = 0;
    for (const auto [row, kind] : std::views::enumerate(exam.labels)) {
      if (outputs(row, kind) <= outputs(row, 1 - kind))
        error += 0.5 / static_cast<double>(std::ranges::count(exam.labels, kind));
    }
    return error;
  }

  void Deliver(const Student& /*student*/, const std::string& onnx, const fs::path& folder,
               TrainingSummary& summary) const override {
    cast_.Describe(summary);
    summary.failures = faces_.failures();
    const Pack base(job_.base.model().folder);
    const auto make = [&](bool with_base) {
      Manifest manifest = base.manifest();
      manifest.summary = base.Info().name + " with a site's own liveness";
      std::erase_if(manifest.liveness,
                    [&](const LivenessSpec& view) { return view.has_veto || !with_base; });
      summary.keeps_base_liveness = !manifest.liveness.empty();
      manifest.liveness.push_back({kFile, kEnlargement, true});
      manifest.licences.push_back(
          {"liveness: trained here", "its trainer's", Count(summary.training.photos, "photo")});
      Derive(base, folder, manifest, {{kFile, onnx}});
      if (const auto scoring = base.ReadScoring()) WriteFile(folder / kScoringFile, *scoring);
      return job_.Open(folder);
    };
    Engine engine = make(false);
    if (!base.manifest().liveness.empty()) {
      summary.error_before = ErrorOf(job_.base, cast_.held_out);
      if (!job_.options.recipe.alone.value_or(false)) {
        const double alone = ErrorOf(engine, cast_.validation);
        engine = make(true);
        if (ErrorOf(engine, cast_.validation) > alone + kPriceOfBase) engine = make(false);
      }
    }
    summary.error_after = ErrorOf(engine, cast_.held_out);
  }

 private:
  [[noreturn]] static void Refuse(bool live, std::size_t people, std::size_t faces) {
    throw Error(ErrorCode::kInvalidData,
                std::format("the {} photos give {} of {} to train on. Each of live/ and attack/ "
                            "needs {} faces of {} people, since some are kept for validation.",
                            live ? "live" : "attack", Count(faces, "face"),
                            Count(people, "person", "people"), kFewestFaces, kFewestPeople));
  }

  [[nodiscard]] Album OfKind(Album album, bool live) const {
    std::erase_if(album, [&](std::size_t photo) { return job_.data.live[photo] != live; });
    return album;
  }

  // Of those in `part` who have any of that kind.
  [[nodiscard]] std::vector<Album> Albums(const Cast::Part& part, Album Cast::Member::* which,
                                          bool live) const {
    std::vector<Album> albums;
    for (const Cast::Member& member : part) {
      if (Album album = OfKind(member.*which, live); !album.empty())
        albums.push_back(std::move(album));
    }
    return albums;
  }

  [[nodiscard]] Album Sample(const Cast::Part& part, Album Cast::Member::* which) const {
    Album sample;
    for (const bool live : {true, false}) {
      const Album all(std::from_range, Albums(part, which, live) | std::views::join);
      sample.append_range(Thinned(all, kFacesMeasured));
    }
    return sample;
  }

  // The mean of APCER and BPCER, as the pack decides.
  [[nodiscard]] double ErrorOf(const Engine& engine, const Cast::Part& part) const {
    std::vector<LivenessPhoto> photos;
    for (const std::size_t photo : Sample(part, &Cast::Member::photos))
      photos.push_back({job_.data.photos[photo], "", job_.data.live[photo]});
    const LivenessReport report = MeasureLiveness(engine, photos, job_.measuring);
    const auto accepted = [](const LivenessReport::Tally& tally) {
      return static_cast<double>(tally.accepted) / static_cast<double>(tally.photos);
    };
    return (accepted(report.attacks.at("")) + 1 - accepted(report.live)) / 2;
  }

  const Job& job_;
  FaceFile faces_;
  Cast cast_;
  // By class.
  std::array<std::vector<Album>, 2> training_;
};

}  // namespace

std::unique_ptr<Course> PrepareLiveness(const Job& job) {
  return std::make_unique<LivenessCourse>(job);
}

}  // namespace likeness
