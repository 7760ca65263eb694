// Every descriptor under every learner on LFW's restricted protocol, accuracy against the size of
// the PCA, and nearest neighbours on ORL. docs/metric-results.md gives the methods.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <format>
#include <functional>
#include <iostream>
#include <map>
#include <ranges>
#include <span>

#include "algebra/product.h"
#include "core/collect.h"
#include "core/files.h"
#include "core/phrases.h"
#include "evaluate/main_faces.h"
#include "face/descriptors.h"
#include "likeness/evaluate.h"
#include "likeness/train.h"
#include "metric/weighted_pca.h"
#include "report/chart.h"
#include "report/html.h"
#include "tool.h"
#include "train/described.h"
#include "train/recipe.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;
using Eigen::placeholders::all;
using Names = std::vector<std::string>;
using Pairs = std::vector<LabelledPair>;

constexpr const char* kPlain = "hsv, plain PCA";
constexpr int kFolds = 10;
constexpr int kFullSize = 400;
constexpr std::array kSizes = {100, 200, 300, kFullSize};
constexpr std::array kLearners = {MetricLearner::kEuclidean, MetricLearner::kCosine,
                                  MetricLearner::kKissme, MetricLearner::kItml,
                                  MetricLearner::kSubSml};

void Ignore(std::size_t /*done*/, std::size_t /*total*/) {}

void Print(const TextTable& table) {
  for (const std::string& line : table.Lines()) std::cout << line << '\n';
  std::cout << std::flush;
}

// A data set's features of each kind. A missed face has zeros.
class Photos {
 public:
  Photos(const Dataset& dataset, const fs::path& file)
      : photos_(std::from_range, dataset.items | std::views::transform(&Dataset::Item::photo)),
        faces_(FindFacesToDescribe(file, photos_, Engine({.model = "standard"}), Ignore)) {}

  // Of a descriptor, or a pack.
  [[nodiscard]] Rows Features(const std::string& name) const {
    Rows rows;
    std::vector<bool> found(photos_.size());
    if (ModelLibrary::IsPublished(name)) {
      const MainFaces faces =
          EmbedMainFaces(Engine({.model = name}), photos_, DefaultCacheFolder(), Ignore);
      rows = UnitRows(faces.with_mirror);
      std::ranges::transform(faces.entries, found.begin(), &MainFaces::Entry::found);
    } else {
      rows = DescribeFaces(faces_, name == kPlain ? "hsv" : name, 0, Ignore);
      for (std::size_t i = 0; i < found.size(); ++i) found[i] = faces_.Has(i);
    }
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
      if (!found[i]) rows.row(i).setZero();
    }
    return rows;
  }

 private:
  std::vector<fs::path> photos_;
  FaceFile faces_;
};

bool Found(const Rows& features, std::size_t row) {
  return !features.row(static_cast<Eigen::Index>(row)).isZero(0);
}

class Lfw {
 public:
  Lfw(const fs::path& folder, const fs::path& scratch)
      : dataset_(ReadDataset(folder / "pairs.txt", {folder / "images"})),
        photos_(dataset_, scratch / "lfw") {}

  // A fold is tested. The next one sets the fusion and the threshold, and the other eight the rest.
  void Fit(const std::string& name) {
    const bool every_size = std::ranges::contains(DefaultDescriptors(), name);
    const bool weighted = std::ranges::contains(DescriptorNames(), name);
    const Rows features = photos_.Features(name);
    Run& run = runs_[name];
    run.folds.resize(kFolds);
    for (const Dataset::Pair& pair : dataset_.pairs) {
      if (Found(features, pair.a) && Found(features, pair.b))
        run.folds.at(pair.fold).push_back({pair.a, pair.b, pair.same});
    }
    run.scores = Collect(kFolds, 0, [&](std::size_t fold) {
      UseThreads(1);
      const std::size_t next = (fold + 1) % kFolds;
      Pairs training;
      for (std::size_t other = 0; other < kFolds; ++other) {
        if (other != fold && other != next) training.append_range(run.folds[other]);
      }
      const Rows projected =
          FitPcaOfPairs(features, training, {kFullSize}, weighted).Project(features);
      FoldScores scores;
      for (const auto [size, learner] : std::views::cartesian_product(kSizes, kLearners)) {
        if (size != kFullSize && !every_size) continue;
        const Rows points = projected.leftCols(std::min<Eigen::Index>(size, projected.cols()));
        const auto start = std::chrono::steady_clock::now();
        const MetricFit fit = FitMetric(points.cast<double>(), training, OptionsOf({learner}));
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        const MetricModel model = MetricModel::Of(fit.metric);
        scores[{size, learner}] = {model.Score(points, run.folds[next]),
                                   model.Score(points, run.folds[fold]), time.count(), fit.residual,
                                   fit.converged};
      }
      return scores;
    });
  }

  struct Accuracy {
    double mean = 0;
    double standard_error = 0;
  };
  // A pair with a missed face is wrong.
  [[nodiscard]] Accuracy Fused(const Names& names, MetricLearner learner, int size) const {
    const std::vector<Pairs>& folds = runs_.at(names[0]).folds;
    Eigen::ArrayXd shares(kFolds);
    for (int fold = 0; fold < kFolds; ++fold) {
      const Pairs& tuning = folds[(fold + 1) % kFolds];
      Matrix tuned(tuning.size(), names.size());
      Matrix tested(folds[fold].size(), names.size());
      for (const auto& [i, name] : std::views::enumerate(names)) {
        const Scores& scores = runs_.at(name).scores[fold].at({size, learner});
        tuned.col(i) = scores.tuning;
        tested.col(i) = scores.test;
      }
      const Fusion fusion = FitFusion(tuned, tuning);
      int right = 0;
      for (const auto [i, pair] : std::views::enumerate(folds[fold]))
        right += (tested.row(i).dot(fusion.weights) + fusion.offset >= 0) == pair.same ? 1 : 0;
      shares[fold] = right * kFolds / static_cast<double>(dataset_.pairs.size());
    }
    return {shares.mean(), std::sqrt((shares - shares.mean()).square().mean() / (kFolds - 1))};
  }

  [[nodiscard]] TextTable::Row Effort(MetricLearner learner) const {
    std::vector<Scores> fits;
    for (const Run& run : runs_ | std::views::values) {
      for (const FoldScores& fold : run.scores) fits.push_back(fold.at({kFullSize, learner}));
    }
    std::ranges::sort(fits, {}, &Scores::seconds);
    return {
        std::string(ToString(learner)),
        std::format("{} of {}", std::ranges::count(fits, true, &Scores::converged), fits.size()),
        std::format("{:.1e}", std::ranges::max(fits, {}, &Scores::residual).residual),
        std::format("{:.1f}", fits[fits.size() / 2].seconds),
        std::format("{:.1f}", fits.back().seconds)};
  }

 private:
  struct Scores {
    Eigen::VectorXd tuning;
    Eigen::VectorXd test;
    double seconds = 0;
    double residual = 0;
    bool converged = false;
  };
  using FoldScores = std::map<std::pair<int, MetricLearner>, Scores>;
  struct Run {
    std::vector<Pairs> folds;
    std::vector<FoldScores> scores;
  };

  Dataset dataset_;
  Photos photos_;
  std::map<std::string, Run> runs_;
};

TextTable::Row Heading(const std::string& first) {
  TextTable::Row row = {first};
  for (const MetricLearner learner : kLearners) row.emplace_back(ToString(learner));
  return row;
}

TextTable::Row Accuracies(const Lfw& lfw, const std::string& label, const Names& names, int size) {
  TextTable::Row row = {label};
  for (const MetricLearner learner : kLearners) {
    const auto [mean, error] = lfw.Fused(names, learner, size);
    row.push_back(std::format("{:.2f} +/- {:.2f}", 100 * mean, 100 * error));
  }
  return row;
}

std::string Plot(const Lfw& lfw) {
  std::vector<Series> lines;
  for (const auto [learner, style] : std::views::zip(kLearners | std::views::drop(1),
                                                     std::array{"guide", "other", "bad", "good"})) {
    lines.push_back({std::string(ToString(learner)), style, {}, true});
    for (const int size : kSizes)
      lines.back().points.emplace_back(size, lfw.Fused(DefaultDescriptors(), learner, size).mean);
  }
  const auto whole = [](double value) { return std::format("{:.0f}", value); };
  return Chart("The default descriptors, fused", {"Size of each PCA", 100, kFullSize, false, whole},
               {"Accuracy", 0.7, 0.95, false, Percent}, lines);
}

// Half of ORL's people are for fitting. Of the other 20, 15 are enrolled from five photos each;
// their other five are probes, as are all of the last 5 people's. Then the halves swap.
class Orl {
 public:
  Orl(const Dataset& orl, Rows features, bool weighted)
      : orl_(orl), features_(std::move(features)), weighted_(weighted) {}

  [[nodiscard]] TextTable::Row Neighbours(MetricLearner learner) const {
    Tally tally;
    for (const int half : {0, 1}) Measure(learner, half, tally);
    return {std::string(ToString(learner)), Percent(tally.right[0] / tally.known),
            Percent(tally.right[1] / tally.known), Percent(tally.right[2] / tally.known),
            Percent(tally.unknown / tally.strangers)};
  }

 private:
  struct Tally {
    double known = 0;
    std::array<double, 3> right = {};
    double strangers = 0;
    double unknown = 0;
  };

  // The photos of the first 15 people of a half, or of its last 5.
  [[nodiscard]] std::vector<std::size_t> Group(int half, bool last) const {
    std::vector<std::size_t> photos;
    for (std::size_t i = 0; i < orl_.items.size(); ++i) {
      const int number = std::stoi(orl_.items[i].person.substr(1)) - 1;
      if (number / 20 == half && (number % 20 >= 15) == last) photos.push_back(i);
    }
    return photos;
  }

  // Every true pair, and one false pair in `stride`.
  [[nodiscard]] Pairs PairsOf(const std::vector<std::size_t>& photos, std::size_t stride) const {
    Pairs pairs;
    for (const auto [a, b] : std::views::cartesian_product(photos, photos)) {
      const bool same = orl_.items[a].person == orl_.items[b].person;
      if (a < b && Found(features_, a) && Found(features_, b) && (same || (a + b) % stride == 0))
        pairs.push_back({a, b, same});
    }
    return pairs;
  }

  void Measure(MetricLearner learner, int half, Tally& tally) const {
    const Pairs pairs = PairsOf(Group(half, false), 10);
    const Rows points = FitPcaOfPairs(features_, pairs, {kFullSize}, weighted_).Project(features_);
    const MetricModel model =
        MetricModel::Of(FitMetric(points.cast<double>(), pairs, OptionsOf({learner})).metric);
    Pairs strangers = PairsOf(Group(half, true), 1);
    std::erase_if(strangers, std::mem_fn(&LabelledPair::same));
    const auto threshold = static_cast<float>(model.Score(points, strangers).maxCoeff());

    std::vector<std::size_t> samples;
    std::vector<std::size_t> probes;
    Names names;
    for (const std::size_t i : Group(1 - half, false)) {
      if (std::stoi(orl_.items[i].photo.stem()) > 5) {
        probes.push_back(i);
      } else if (Found(features_, i)) {
        samples.push_back(i);
        names.push_back(orl_.items[i].person);
      }
    }
    const NearestNeighbours classifier(model, points(samples, all), names);
    const auto name = [&](std::size_t i, int k, float least) {
      return Found(features_, i)
                 ? classifier.Classify(points.row(static_cast<Eigen::Index>(i)), k, least)
                 : "nobody";
    };
    for (const std::size_t i : probes) {
      const std::array answers = {name(i, 1, -HUGE_VALF), name(i, 3, -HUGE_VALF),
                                  name(i, 3, threshold)};
      ++tally.known;
      for (const auto [count, answer] : std::views::zip(tally.right, answers))
        count += answer == orl_.items[i].person ? 1 : 0;
    }
    for (const std::size_t i : Group(1 - half, true)) {
      ++tally.strangers;
      if (!name(i, 3, threshold)) ++tally.unknown;
    }
  }

  const Dataset& orl_;
  Rows features_;
  bool weighted_;
};

void Report(const fs::path& data, const fs::path& page) {
  const ScratchFolder scratch(fs::temp_directory_path());
  std::vector<TextTable> tables;
  const Dataset orl = ReadDataset(data / "orl");
  const Photos orl_photos(orl, scratch.path() / "orl");
  for (const std::string name : {kPlain, "sqrt-lbp"}) {
    TextTable table = {"Nearest neighbours on ORL, by " + name,
                       {"Learner", "k = 1", "k = 3", "k = 3, with unknown", "Strangers unknown"}};
    const Orl people(orl, orl_photos.Features(name), name != kPlain);
    for (const MetricLearner learner : kLearners) table.rows.push_back(people.Neighbours(learner));
    Print(tables.emplace_back(table));
  }

  Lfw lfw(data / "lfw", scratch.path());
  TextTable table = {"LFW, 10 folds, PCA to 400, in %", Heading("Features")};
  Names names = DescriptorNames();
  names.insert(names.end(), {kPlain, "dlib", "standard"});
  for (const std::string& name : names) {
    std::cerr << name << "...\n";
    lfw.Fit(name);
    table.rows.push_back(Accuracies(lfw, name, {name}, kFullSize));
  }
  table.rows.push_back(Accuracies(lfw, "The default four, fused", DefaultDescriptors(), kFullSize));
  table.rows.push_back(Accuracies(lfw, "All ten, fused", DescriptorNames(), kFullSize));
  Print(tables.emplace_back(table));
  table = {"The default four, fused, in %", Heading("PCA to")};
  for (const int size : kSizes)
    table.rows.push_back(Accuracies(lfw, std::to_string(size), DefaultDescriptors(), size));
  Print(tables.emplace_back(table));
  Print(tables.emplace_back(
      TextTable{"One fold's fit, on one thread",
                {"Learner", "Converged", "Largest residual", "Median seconds", "Most seconds"},
                {lfw.Effort(MetricLearner::kItml), lfw.Effort(MetricLearner::kSubSml)}}));

  std::string html =
      PageStart("Metric learning", {}) + R"(<div class="charts">)" + Plot(lfw) + "</div>";
  for (const TextTable& one : tables) html += ToHtml(one);
  WriteFile(page, html + "</html>\n");
  std::cout << "\nThe plot is in " << page.string() << '\n';
}

}  // namespace
}  // namespace likeness

int main(int argc, char** argv) {
  return likeness::RunTool(argc, argv, "metric_table DATA PAGE.html", 2,
                           [](auto words) { likeness::Report(words[0], words[1]); });
}
