#include "train/metric.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <format>
#include <functional>
#include <ranges>

#include "algebra/matrix_file.h"
#include "algebra/product.h"
#include "core/digest.h"
#include "core/phrases.h"
#include "core/thinned.h"
#include "evaluate/folds.h"
#include "evaluate/main_faces.h"
#include "face/descriptors.h"
#include "likeness/evaluate.h"
#include "match/learned.h"
#include "metric/weighted_pca.h"
#include "models/derive.h"
#include "train/calibration.h"
#include "train/cast.h"
#include "train/described.h"
#include "train/recipe.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;
using Eigen::placeholders::all;
using Pairs = std::vector<LabelledPair>;

constexpr const char* kProjectionFile = "projection.bin";
// Of each person, for measuring.
constexpr std::size_t kMostPhotos = 10;

class MetricTrainer {
 public:
  MetricTrainer(const Job& job, const Dataset& dataset, const Progress& fitting)
      : job_(job),
        recipe_(job.options.metric),
        dataset_(dataset),
        fitting_(fitting),
        described_(dataset.embeddings.empty() && !job.options.recipe.from),
        manifest_(Pack(job.base.model().folder).manifest()) {}

  TrainingSummary Run(const fs::path& folder) && {
    UseThreads(job_.options.threads);
    const Cast cast = described_ ? Describe() : Embed();
    const Pairs unseen = Deal(cast.validation);
    Matrix scores(unseen.size(), model_.parts.size());
    Eigen::Index first = 0;
    for (const auto [i, part] : std::views::enumerate(model_.parts)) {
      const Rows points =
          described_ ? Rows(faces_.with_mirror.middleCols(first, part.columns)) : Reduce(part);
      first += part.columns;
      part.metric = Fit(points, i);
      scores.col(i) = MetricModel::Of(part.metric).Score(points, unseen);
    }
    model_.fusion = FitFusion(scores, unseen);
    for (const auto [i, part] : std::views::enumerate(summary_.parts)) {
      const auto centred = scores.col(i).array() - scores.col(i).mean();
      part.weight = model_.fusion.weights[i] * std::sqrt(centred.square().mean());
    }
    cast.Describe(summary_);
    summary_.seed = job_.seed();
    summary_.pairs = pairs_.size();
    summary_.failures = faces_.failures;
    Deliver(cast, folder);
    return std::move(summary_);
  }

 private:
  [[nodiscard]] PcaOptions pca_options() const { return {recipe_.dimensions, recipe_.whiten}; }

  // The features are the descriptors after PCA, so the pack's embedder is that PCA.
  Cast Describe() {
    const FaceFile file =
        FindFacesToDescribe(job_.workshop / "faces", job_.data.photos, job_.base, job_.finding);
    faces_.failures = file.failures();
    Cast cast =
        Cast::ForPairs(job_, std::bind_front(&FaceFile::Has, &file), faces_.failures.size());
    pairs_ = TrainingPairs(cast.training);

    Rows& features = faces_.with_mirror = Rows(job_.data.photos.size(), 0);
    const std::vector<std::string>& names =
        recipe_.descriptors.empty() ? DefaultDescriptors() : recipe_.descriptors;
    for (const std::string& name : names) {
      const Rows rows = DescribeFaces(file, name, job_.options.threads, job_.finding);
      const Pca pca = FitPcaOfPairs(rows, pairs_, pca_options(), !recipe_.plain_pca);
      AppendPca(projection_, pca);
      const Eigen::Index width = pca.components.rows();
      features.conservativeResize(Eigen::NoChange, features.cols() + width);
      features.rightCols(width) = pca.Project(rows);
      model_.parts.push_back({width});
      summary_.parts.push_back({name, static_cast<int>(rows.cols())});
    }
    manifest_ = WithOtherEmbedder(manifest_, kDescribedSide, {}, static_cast<int>(features.cols()));
    manifest_.descriptors = names;
    manifest_.embedder.file = kProjectionFile;
    manifest_.embedder.weights = Sha256(std::format("{} {}", names, Sha256(projection_)));
    return cast;
  }

  // The features are a pack's embeddings, or were given. The PCA is then part of the comparator.
  Cast Embed() {
    const std::optional<std::string>& from = job_.options.recipe.from;
    if (!recipe_.descriptors.empty()) {
      throw Error(ErrorCode::kInvalidArgument,
                  "descriptors are made from photos, in place of a pack's embedding or ready "
                  "features. Leave out --descriptors.");
    }
    faces_ = dataset_.embeddings.empty()
                 ? EmbedMainFaces(job_.base, job_.data.photos, job_.cache(), job_.finding)
                 : ReadyFaces(dataset_);
    if (!dataset_.embeddings.empty()) faces_.plain = Rows();
    const auto columns = static_cast<int>(faces_.with_mirror.cols());
    if (from && columns != manifest_.embedder.dimensions) {
      throw Error(ErrorCode::kModelMismatch,
                  std::format("the features have {} values, and the embeddings of '{}' {}. Name "
                              "the pack that made them, or leave out --from.",
                              columns, *from, manifest_.embedder.dimensions));
    }
    if (!from) {
      manifest_ = WithOtherEmbedder(manifest_, manifest_.alignment.size, {}, columns);
      manifest_.embedder.file.clear();
    }
    // An embedding's length tells of the photo's quality, and not of the person.
    model_.parts.push_back({.columns = columns, .unit = from && manifest_.descriptors.empty()});
    summary_.parts.push_back({from.value_or("features"), columns});
    Cast cast = Cast::ForPairs(
        job_, [&](std::size_t i) { return faces_.entries[i].found; }, faces_.failures.size());
    pairs_ = TrainingPairs(cast.training);
    return cast;
  }

  // Gives the only part its PCA.
  [[nodiscard]] Rows Reduce(MetricModel::Part& part) const {
    const auto reduce = [&](const Rows& features) {
      return part.pca.emplace(FitPcaOfPairs(features, pairs_, pca_options(), false))
          .Project(features);
    };
    return part.unit ? reduce(UnitRows(faces_.with_mirror)) : reduce(faces_.with_mirror);
  }

  // As many false pairs as true ones.
  [[nodiscard]] Pairs Deal(const Cast::Part& part) const {
    People people;
    for (const Cast::Member& member : part)
      people.items.emplace_back(std::from_range, member.faces);
    Random random = RandomFor(job_.seed(), Purpose::kLesson);
    return DealToLearn(people, random);
  }

  [[nodiscard]] Pairs TrainingPairs(const Cast::Part& training) const {
    if (dataset_.pairs.empty()) return Deal(training);
    std::vector<bool> usable(dataset_.items.size());
    for (const Cast::Member& member : training) {
      for (const std::size_t face : member.faces) usable[face] = true;
    }
    Pairs pairs;
    for (const Dataset::Pair& pair : dataset_.pairs) {
      if (usable[pair.a] && usable[pair.b]) pairs.push_back({pair.a, pair.b, pair.same});
    }
    return pairs;
  }

  // Within its share of the time that is left.
  LearnedMetric Fit(const Rows& points, std::size_t part) {
    const auto start = std::chrono::steady_clock::now();
    const auto spent = [&] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    const double allowed =
        ((60 * job_.options.recipe.minutes.value_or(INFINITY)) - summary_.seconds) /
        static_cast<double>(model_.parts.size() - part);
    MetricOptions options = OptionsOf(recipe_);
    options.go_on = [&] {
      fitting_(part, model_.parts.size());
      if (spent() < allowed) return true;
      summary_.ending = TrainingSummary::Ending::kOutOfTime;
      return false;
    };
    MetricFit fit = FitMetric(points.cast<double>(), pairs_, options);
    summary_.seconds += spent();
    TrainingSummary::MetricPart& told = summary_.parts[part];
    told.dimensions = static_cast<int>(points.cols());
    told.iterations = fit.iterations;
    told.converged = fit.converged;
    return std::move(fit.metric);
  }

  void Deliver(const Cast& cast, const fs::path& folder) {
    const std::string metric = ToBytes(model_);
    if (manifest_.embedder.file.empty()) manifest_.embedder.weights = Sha256(metric);
    manifest_.summary =
        std::format("{} on {:n:s}", ToString(recipe_.learner),
                    summary_.parts | std::views::transform(&TrainingSummary::MetricPart::name));
    manifest_.licences.push_back(
        {"metric: trained here", "its trainer's", Count(summary_.pairs, "pair")});
    std::map<std::string, std::string_view> files = {{kMetricFile, metric}};
    if (described_) files[kProjectionFile] = projection_;
    const Pack pack = Derive(Pack(job_.base.model().folder), folder, manifest_, files);
    summary_.calibration =
        CalibratePack(pack.Info(), {Learned::Of(pack, HighestScore(model_))}, UnseenCrowd(cast));

    const Dataset held_out = Embedded(cast.held_out);
    const EvaluateOptions options = {.threads = job_.options.threads};
    const auto error = [](const Evaluation& result) {
      return result.verification.equal_error_rate.value;
    };
    summary_.error_after = error(Evaluate(job_.Open(folder), held_out, options));
    if (described_) return;
    const bool from = job_.options.recipe.from.has_value();
    summary_.error_before =
        error(from ? Evaluate(job_.base, held_out, options) : Evaluate(held_out, options));
    if (!from) summary_.base = "the features' cosine";
  }

  [[nodiscard]] Crowd UnseenCrowd(const Cast& cast) const {
    Crowd crowd;
    Album rows;
    for (const Cast::Part* part : {&cast.validation, &cast.held_out}) {
      for (const Cast::Member& member : *part) {
        const Album own = Thinned(member.faces, kMostPhotos);
        crowd.owners.insert(crowd.owners.end(), own.size(), crowd.people());
        rows.append_range(own);
      }
    }
    crowd.photos.resize(rows.size());
    crowd.with_mirror = faces_.with_mirror(rows, all);
    crowd.plain = faces_.plain.size() == 0 ? crowd.with_mirror : faces_.plain(rows, all);
    return crowd;
  }

  // A missed face has zeros, and counts as an error.
  [[nodiscard]] Dataset Embedded(const Cast::Part& part) const {
    Dataset dataset;
    for (const Cast::Member& member : part) {
      for (const std::size_t photo : Thinned(member.photos, kMostPhotos)) {
        dataset.items.push_back({job_.data.photos[photo], member.name});
        Eigen::RowVectorXf row = faces_.with_mirror.row(static_cast<Eigen::Index>(photo));
        if (!std::ranges::binary_search(member.faces, photo)) row.setZero();
        dataset.embeddings.append_range(row);
      }
    }
    return dataset;
  }

  const Job& job_;
  const MetricRecipe& recipe_;
  const Dataset& dataset_;
  const Progress& fitting_;
  bool described_;
  Manifest manifest_;
  MainFaces faces_;  // It has no `plain` where that would be a copy.
  Pairs pairs_;      // Of the training people.
  std::string projection_;
  MetricModel model_;
  TrainingSummary summary_;
};

}  // namespace

const std::vector<std::string>& DefaultDescriptors() {
  static const std::vector<std::string> kNames = {"sqrt-hsv", "sqrt-lbp", "sqrt-sift",
                                                  "sqrt-gabor"};
  return kNames;
}

TrainingSummary TrainMetric(const Job& job, const Dataset& dataset, const fs::path& folder,
                            const Progress& fitting) {
  return MetricTrainer(job, dataset, fitting).Run(folder);
}

}  // namespace likeness
