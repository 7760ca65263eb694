#include "likeness/train.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <ranges>

#include "core/digest.h"
#include "evaluate/liveness.h"
#include "evaluate/people.h"
#include "likeness/dataset.h"
#include "models/pack.h"
#include "network/network.h"
#include "train/loop.h"
#include "train/metric.h"
#include "train/recipe.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;
using Stage = TrainingProgress::Stage;

constexpr double kExportTolerance = 1e-4;

// In a list of pairs that names nobody, true pairs tell who is who.
LabelledPhotos Labelled(const Dataset& dataset) {
  const People people = People::Of(dataset);
  LabelledPhotos data;
  for (const auto& [item, number] : std::views::zip(dataset.items, people.of)) {
    const Dataset::Item& first = dataset.items[people.items[number].front()];
    data.photos.push_back(item.photo);
    data.people.push_back(first.person.empty() ? first.photo.string() : first.person);
  }
  return data;
}

void RequireNamedPhotos(const Dataset& dataset, const fs::path& source) {
  if (dataset.embeddings.empty() &&
      !std::ranges::contains(dataset.items, "", &Dataset::Item::person))
    return;
  throw Error(ErrorCode::kInvalidData,
              std::format("'{}' does not give photos with their people's names. Give a folder of "
                          "Name/*.jpg, or a CSV of photo,person.",
                          source.string()));
}

LabelledPhotos ReadLiveness(const fs::path& folder) {
  LabelledPhotos data;
  for (const auto& [photo, kind, live] : ListLivenessPhotos(folder)) {
    const fs::path inside = photo.lexically_relative(folder / kind).parent_path();
    data.photos.push_back(photo);
    data.people.push_back(inside.empty() ? "" : inside.begin()->string());
    data.live.push_back(live);
  }
  return data;
}

// Differs where a checkpoint's faces would: it is of the photos' labels and sizes, not their paths,
// so their folder may be moved or named in another way.
std::string FingerprintOf(const LabelledPhotos& data, const Engine& base) {
  std::string text = Pack(base.model().folder).manifest().ToText();
  for (const auto& [photo, person] : std::views::zip(data.photos, data.people)) {
    std::error_code unreadable;
    text += std::format("{}/{}/{}\n", person, photo.filename().string(),
                        fs::file_size(photo, unreadable));
  }
  return Fingerprint(text + std::format("{}", data.live));
}

// Takes the recipe and the model from the checkpoint, if there is to be one.
nlohmann::json Resume(const Workshop& workshop, TrainOptions& options) {
  if (options.resume != workshop.HasCheckpoint()) {
    throw Error(
        ErrorCode::kInvalidArgument,
        options.resume
            ? std::format("'{}' has no checkpoint. Check the name, or leave out --resume.",
                          options.name)
            : std::format("'{0}' has an unfinished training. Add --resume, or delete it with "
                          "`likeness models remove {0}`.",
                          options.name));
  }
  if (!options.resume) return {};
  nlohmann::json notes = workshop.Notes();
  if (notes.at("method") != options.method) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("'{}' was begun by another method. Repeat that command with --resume.",
                            options.name));
  }
  options.recipe = Resumed(options.recipe, notes.at("recipe"));
  options.model = notes.at("model");
  return notes;
}

// The largest, on a few validation faces; in units of the largest output where that is over 1.
double ExportDifference(const std::string& onnx, const Shape& shape, Learner& learner, Batch exam) {
  constexpr std::size_t kFaces = 8;
  const Network network(onnx, "the trained network");
  double worst = 0;
  for (const auto input : exam.inputs | std::views::chunk(exam.inputs.size() / exam.labels.size()) |
                              std::views::take(kFaces)) {
    const Rows trained = ToRows(learner.Run(input), 1);
    const Rows exported = ToRows(network.Run(input, shape).front(), 1);
    worst = std::max<double>(worst, (exported - trained).cwiseAbs().maxCoeff() /
                                        std::max(1.0F, trained.cwiseAbs().maxCoeff()));
  }
  if (worst <= kExportTolerance) return worst;
  throw Error(ErrorCode::kTrainingDiverged,
              std::format("the exported network differs from the trained one by {:.2g}, so its "
                          "weights are unstable. Train again with a lower --learning-rate.",
                          worst));
}

Progress ProgressOf(Stage stage, const TrainingObserver& observe, const Workshop& workshop) {
  return [&, stage](std::size_t done, std::size_t total) {
    if (observe({stage, done, total})) return;
    throw Error(ErrorCode::kInterrupted, workshop.HasCheckpoint()
                                             ? "stopped. Repeat the command with --resume to go on."
                                             : "stopped before there was anything to keep.");
  };
}

TrainingSummary TrainNetwork(const Job& job, const Workshop& workshop, const nlohmann::json& saved,
                             const TrainingObserver& observe, const fs::path& folder) {
  const TrainOptions& options = job.options;
  const std::string& base = job.base.model().name;
  const nlohmann::json notes = {{"method", options.method},
                                {"recipe", ToJson(options.recipe)},
                                {"model", base},
                                {"data", FingerprintOf(job.data, job.base)}};
  if (options.resume && saved.at("data") != notes.at("data")) {
    throw Error(ErrorCode::kInvalidData,
                std::format("the photos or the pack '{}' are not as they were when the run began. "
                            "Put them back, or run `likeness models remove {}` and train again.",
                            base, options.name));
  }
  Torch& torch = Torch::Load();
  const std::unique_ptr<Course> course =
      options.method == TrainingMethod::kLiveness ? PrepareLiveness(job) : PrepareRecognition(job);
  Student student = course->Untrained();
  const std::unique_ptr<Learner> learner = torch.Teach(student, options.threads);
  TrainingSummary summary = RunLoop(job, *course, student, *learner, workshop, notes, observe);

  const std::string onnx = student.network.ToOnnx();
  if (!student.network.constants().empty()) {
    summary.export_difference =
        ExportDifference(onnx, student.network.input(), *learner, course->Exam());
  }
  course->Deliver(student, onnx, folder, summary);
  return summary;
}

}  // namespace

TrainingSummary Train(const fs::path& source, const TrainOptions& options,
                      const TrainingObserver& observer) {
  options.Check();
  const ModelLibrary library(options.models_folder);
  const fs::path place = library.PlaceFor(options.name);
  const Workshop workshop(library.WorkshopFor(options.name));
  TrainOptions settled = options;
  const nlohmann::json saved = Resume(workshop, settled);

  const bool liveness = options.method == TrainingMethod::kLiveness;
  const bool metric = options.method == TrainingMethod::kMetric;
  const Dataset dataset =
      liveness ? Dataset() : ReadDataset(source, {options.images, options.labels});
  if (!metric) RequireNamedPhotos(dataset, source);
  const LabelledPhotos data = liveness ? ReadLiveness(source) : Labelled(dataset);
  const Engine base({.model = settled.recipe.from.value_or(settled.model),
                     .models_folder = options.models_folder,
                     .threads = options.threads});
  const TrainingObserver observe =
      observer ? observer : [](const TrainingProgress& /*progress*/) { return true; };
  const Progress finding = ProgressOf(Stage::kFindingFaces, observe, workshop);
  const Progress fitting = ProgressOf(Stage::kTraining, observe, workshop);
  const Progress measuring = ProgressOf(Stage::kMeasuring, observe, workshop);
  const Job job = {settled, data, base, workshop.folder(), finding, measuring};

  // Nobody sees the pack until it is calibrated.
  const ScratchFolder drafts(workshop.folder());
  const fs::path draft = drafts.path() / options.name;
  TrainingSummary summary = metric ? TrainMetric(job, dataset, draft, fitting)
                                   : TrainNetwork(job, workshop, saved, observe, draft);
  fs::rename(draft, place);
  workshop.DropCheckpoint();
  summary.method = options.method;
  if (summary.base.empty()) summary.base = base.model().name;
  summary.pack = Pack(place).Info();
  return summary;
}

}  // namespace likeness
