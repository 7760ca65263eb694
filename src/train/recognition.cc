// Learns who is who, by pairs or by triplets.

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <ranges>

#include "core/digest.h"
#include "core/phrases.h"
#include "core/thinned.h"
#include "likeness/evaluate.h"
#include "match/scoring.h"
#include "models/derive.h"
#include "train/calibration.h"
#include "train/cast.h"
#include "train/mining.h"
#include "train/twin.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLargestBatch = 256;  // Fine-tuning takes 30 MB for each.
constexpr std::size_t kExamFaces = 240;

Sampler SamplerOf(const Job& job, const Cast& cast, const Twin::Defaults& defaults) {
  const TrainingRecipe& recipe = job.options.recipe;
  const std::size_t people = recipe.people ? *recipe.people : defaults.people;
  const std::size_t photos = recipe.photos ? *recipe.photos : defaults.photos;
  if (people * photos > kLargestBatch) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("a batch of {} x {} photos is over the limit of {}. Lower --people or "
                            "--photos.",
                            people, photos, kLargestBatch));
  }
  return {
      cast.training | std::views::transform(&Cast::Member::faces) | std::ranges::to<std::vector>(),
      people, photos};
}

Scoring ScoringOf(const Student& student) {
  if (student.head.empty()) return {PlainCosine{.stretched = true}};
  SiameseHead head = {student.head, std::exp(student.head.back()), student.unit_head};
  head.weights.pop_back();
  for (float& weight : head.weights) weight = std::exp(weight);
  return {std::move(head)};
}

class Recognition final : public Course {
 public:
  explicit Recognition(const Job& job)
      : job_(job),
        recipe_(job.options.recipe),
        twin_(Twin::Prepare(job)),
        cast_(Cast::ForPairs(job, std::bind_front(&Twin::Has, twin_.get()),
                             twin_->failures().size())),
        sampler_(SamplerOf(job, cast_, twin_->defaults())) {}

  [[nodiscard]] Student Untrained() const override { return twin_->Untrained(); }

  [[nodiscard]] Pace pace() const override {
    const Twin::Defaults defaults = twin_->defaults();
    const std::size_t steps = defaults.passes * job_.data.photos.size() / sampler_.size();
    return {std::clamp(steps, defaults.fewest_steps, defaults.most_steps), defaults.rate};
  }

  [[nodiscard]] Batch Draw(Random& random) const override {
    Batch batch;
    for (const auto [photo, person] : sampler_.Draw(random))
      batch.Add(twin_->Input(photo, recipe_.augment.value_or(true) ? &random : nullptr), person);
    return batch;
  }

  [[nodiscard]] Lesson Teach(const Batch& batch, const Rows& outputs,
                             Random& random) const override {
    if (siamese()) return AllPairs(batch.labels);
    return MineTriplets(outputs, batch.labels, recipe_.mining.value_or(Mining::kSemiHard),
                        recipe_.margin.value_or(twin_->defaults().margin), random);
  }

  [[nodiscard]] Batch Exam() const override {
    Batch exam;
    const std::size_t each = std::min<std::size_t>(kExamFaces / cast_.validation.size(), 20);
    for (const auto& [person, member] : std::views::enumerate(cast_.validation)) {
      for (const std::size_t photo : Thinned(member.faces, each))
        exam.Add(twin_->Input(photo, nullptr), person);
    }
    return exam;
  }

  // 1 less the area under the ROC curve, which is steadier on few people than any one point of it.
  [[nodiscard]] double ErrorOn(const Batch& exam, const Rows& outputs,
                               const Student& student) const override {
    const Rows scores = Compare(*ScoringOf(student).MakeComparator(), outputs, outputs);
    const PairLesson pairs = AllPairs(exam.labels);
    double errors = 0;
    for (const auto [a, b] : pairs.same) {
      errors += static_cast<double>(std::ranges::count_if(
          pairs.different, [&](auto other) { return scores(other.a, other.b) >= scores(a, b); }));
    }
    return errors / static_cast<double>(pairs.same.size() * pairs.different.size());
  }

  void Deliver(const Student& student, const std::string& onnx, const fs::path& folder,
               TrainingSummary& summary) const override {
    cast_.Describe(summary);
    summary.failures = twin_->failures();
    Manifest manifest = twin_->manifest();
    manifest.summary = Summary();
    manifest.fingerprints.erase(kMetricFile);
    manifest.licences.push_back(
        {frozen() ? "head: trained here" : "embedder: trained here", "its trainer's",
         std::format("{} of {}", Count(summary.training.photos, "photo"),
                     Count(summary.training.people.size(), "person", "people"))});
    std::map<std::string, std::string_view> files;
    if (!frozen()) {
      manifest.embedder.weights = Sha256(onnx);
      files[manifest.embedder.file] = onnx;
    }
    Derive(Pack(job_.base.model().folder), folder, manifest, files);
    std::vector<PersonPhotos> unseen = PhotosOf(cast_.validation);
    unseen.append_range(PhotosOf(cast_.held_out));
    summary.calibration =
        CalibratePack(Pack(folder).Info(), ScoringOf(student),
                      EmbedCrowd(job_.Open(folder), unseen, job_.measuring, Cache()));
    summary.error_after = HeldOutError(job_.Open(folder));
    if (recipe_.from) summary.error_before = HeldOutError(job_.base);
  }

 private:
  [[nodiscard]] bool siamese() const { return job_.options.method == TrainingMethod::kSiamese; }
  [[nodiscard]] bool frozen() const { return siamese() && recipe_.from; }

  [[nodiscard]] fs::path Cache() const { return frozen() ? job_.cache() : job_.workshop; }

  [[nodiscard]] std::string Summary() const {
    const std::string& base = job_.base.model().name;
    if (frozen()) return base + " with a Siamese head";
    if (recipe_.from) return base + ", fine-tuned by triplets";
    return std::format("{} network trained by {}, with the detector of {}",
                       recipe_.network == Architecture::kKoch ? "Koch's" : "A compact",
                       siamese() ? "pairs" : "triplets", base);
  }

  [[nodiscard]] std::vector<PersonPhotos> PhotosOf(const Cast::Part& part) const {
    std::vector<PersonPhotos> people;
    for (const Cast::Member& member : part) {
      people.push_back({member.name});
      for (const std::size_t photo : member.photos)
        people.back().photos.push_back(job_.data.photos[photo]);
    }
    return SampleCrowd(people);
  }

  [[nodiscard]] double HeldOutError(const Engine& engine) const {
    Dataset dataset;
    for (const auto& [name, photos] : PhotosOf(cast_.held_out)) {
      for (const fs::path& photo : photos) dataset.items.push_back({photo, name});
    }
    return Evaluate(engine, dataset, {.cache = Cache(), .threads = job_.options.threads},
                    job_.measuring)
        .verification.equal_error_rate.value;
  }

  const Job& job_;
  const TrainingRecipe& recipe_;
  std::unique_ptr<Twin> twin_;
  Cast cast_;
  Sampler sampler_;
};

}  // namespace

std::unique_ptr<Course> PrepareRecognition(const Job& job) {
  return std::make_unique<Recognition>(job);
}

}  // namespace likeness
