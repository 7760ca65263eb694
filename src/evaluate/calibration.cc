#include "evaluate/calibration.h"

#include <algorithm>
#include <format>

#include "evaluate/main_faces.h"
#include "match/scoring.h"
#include "models/catalogue.h"

namespace likeness {
namespace {

constexpr std::size_t kMostPhotos = 5000;
constexpr std::size_t kMostPerPerson = 10;

constexpr double kVerifyRate = 1e-4;
// The photos may not be from the site where the pack is used. In deviations of strangers' scores,
// these are the margins that `standard` needs.
constexpr double kVerifyMargin = 1.2;
constexpr double kSearchMargin = 1.6;

}  // namespace

Crowd EmbedCrowd(const Engine& engine, std::span<const PersonPhotos> people,
                 const Progress& progress) {
  // Every person's first photo comes before anyone's second.
  std::vector<std::size_t> taken(people.size());
  std::size_t total = 0;
  for (std::size_t round = 0; round < kMostPerPerson; ++round) {
    for (std::size_t i = 0; i < people.size() && total < kMostPhotos; ++i) {
      if (round >= people[i].photos.size()) continue;
      ++taken[i];
      ++total;
    }
  }
  std::vector<std::filesystem::path> photos;
  for (std::size_t i = 0; i < people.size(); ++i) {
    for (std::size_t k = 0; k < taken[i]; ++k) {
      photos.push_back(people[i].photos[k * people[i].photos.size() / taken[i]]);
    }
  }

  MainFaces embedded = EmbedMainFaces(engine, photos, progress);
  Crowd crowd;
  crowd.failures = std::move(embedded.failures);
  std::vector<float> values;
  std::span rest(embedded.faces);
  for (const std::size_t count : taken) {
    for (const std::optional<EmbeddedFace>& face : rest.first(count)) {
      if (!face) continue;
      values.insert(values.end(), face->embedding.begin(), face->embedding.end());
      crowd.owners.push_back(crowd.people);
    }
    rest = rest.subspan(count);
    if (!crowd.owners.empty()) crowd.people = crowd.owners.back() + 1;
  }
  crowd.features = ToRows(values, engine.model().dimensions);
  return crowd;
}

ImpostorCurve FitImpostors(const Comparator& comparator, const Crowd& crowd) {
  if (crowd.people < ImpostorCurve::kFewestPeople) {
    throw Error(ErrorCode::kInvalidData,
                std::format("faces of {} people were found, and calibration needs {}. Add more "
                            "people, each in a folder of their own.",
                            crowd.people, ImpostorCurve::kFewestPeople));
  }
  const Rows scores = Compare(comparator, crowd.features, crowd.features);
  std::vector<float> impostors;
  for (Eigen::Index i = 0; i < scores.rows(); ++i) {
    for (Eigen::Index j = 0; crowd.owners[j] < crowd.owners[i]; ++j) {
      impostors.push_back(scores(i, j));
    }
  }
  ImpostorCurve curve = ImpostorCurve::Fit(std::move(impostors), crowd.people);
  if (!(curve.tail_per_decade > 1e-4)) {
    throw Error(ErrorCode::kInvalidData,
                "different people all score alike. Check the photos and the pack's preprocessing.");
  }
  return curve;
}

CalibrationReport Calibrate(const Engine& engine, std::span<const PersonPhotos> people,
                            const Progress& progress) {
  const ModelInfo& model = engine.model();
  if (IsPack(CatalogueFolder() / model.name)) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("the pack '{}' comes calibrated. Give --model a pack from `likeness "
                            "models add`.",
                            model.name));
  }
  Crowd crowd = EmbedCrowd(engine, people, progress);
  Scoring scoring = Scoring::Load(Pack(model.folder));
  const ImpostorCurve curve = FitImpostors(*scoring.MakeComparator(), crowd);
  const double deviation = curve.spread.deviation;
  const ThresholdRule rule = {curve, kVerifyRate, kVerifyMargin * deviation,
                              kSearchMargin * deviation};
  scoring.rule = rule;
  scoring.Save(model);
  return {crowd.people, crowd.owners.size(), std::move(crowd.failures), rule.ToVerify({})};
}

}  // namespace likeness
