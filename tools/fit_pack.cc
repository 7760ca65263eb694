// Fits the scoring.json of a published pack; docs/development.md says when and how.

#include <opencv2/core.hpp>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <numeric>
#include <set>
#include <span>

#include "evaluate/calibration.h"
#include "match/scoring.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

struct Policy {
  double verify_rate;
  double verify_margin;  // Both are chosen on ORL and NUAA.
  double search_margin;
  bool cohort;
};

const std::map<std::string, Policy>& Policies() {
  static const std::map<std::string, Policy> kPolicies = {{"standard", {1e-4, 0.07, 0.095, false}},
                                                          {"dlib", {1e-3, 0.1, 0.12, true}}};
  return kPolicies;
}

// Chosen on the calibration people, ORL and NUAA.
constexpr float kCentring = 0.75F;
constexpr int kClusters = 256;
constexpr int kNeighbours = 5;
// No member of the cohort may stand for one person.
constexpr Eigen::Index kFewestInCluster = 6;

std::vector<PersonPhotos> CalibrationPeople(const fs::path& lfw) {
  std::map<std::string, std::vector<fs::path>> photos;
  std::ifstream list(lfw / "open-set/calibration.txt");
  for (std::string line; std::getline(list, line);) {
    photos[fs::path(line).parent_path()].push_back(lfw / "images" / line);
  }
  std::vector<PersonPhotos> people;
  people.reserve(photos.size());
  for (const auto& [name, own] : photos) people.push_back({name, own});
  return people;
}

// One photo of each person who is in no test or calibration list, even under another name.
std::vector<PersonPhotos> CohortPeople(const fs::path& lfw, const fs::path& whole_lfw) {
  std::set<std::string> doubtful;
  std::ifstream list(lfw / "doubtful.tsv");
  for (std::string word; list >> word;) doubtful.insert(word);
  std::vector<PersonPhotos> people = ListPeoplePhotos(whole_lfw);
  std::erase_if(people, [&](const PersonPhotos& person) {
    return doubtful.contains(person.name) || fs::exists(lfw / "images" / person.name);
  });
  for (PersonPhotos& person : people) person.photos.resize(1);
  return people;
}

std::vector<float> ToVector(const Eigen::RowVectorXf& row) { return {row.begin(), row.end()}; }

Cohort FitCohort(const Rows& features) {
  const Eigen::RowVectorXf centre = kCentring * features.colwise().mean();
  Rows points = (features.rowwise() - centre).rowwise().normalized();
  std::vector<int> labels;
  cv::setRNGSeed(1);
  cv::kmeans(cv::Mat(static_cast<int>(points.rows()), static_cast<int>(points.cols()), CV_32F,
                     points.data()),
             kClusters, labels, {cv::TermCriteria::COUNT, 100, 0}, 3, cv::KMEANS_PP_CENTERS);

  Cohort cohort = {ToVector(centre), {}, kNeighbours};
  for (int cluster = 0; cluster < kClusters; ++cluster) {
    std::vector<Eigen::Index> members;
    for (Eigen::Index i = 0; i < points.rows(); ++i) {
      if (labels[i] == cluster) members.push_back(i);
    }
    Eigen::RowVectorXf mean = points(members, Eigen::placeholders::all).colwise().mean();
    if (std::ssize(members) < kFewestInCluster) {
      const Eigen::VectorXf nearness = points * mean.transpose();
      members.resize(points.rows());
      std::ranges::iota(members, 0);
      std::ranges::sort(members, std::greater(), [&](Eigen::Index i) { return nearness[i]; });
      members.resize(kFewestInCluster);
      mean = points(members, Eigen::placeholders::all).colwise().mean();
    }
    cohort.members.push_back(ToVector(mean));
  }
  return cohort;
}

void FitPack(const fs::path& recipe, const fs::path& lfw, const fs::path& whole_lfw) {
  const std::string name = fs::canonical(recipe).filename();
  const Policy policy = Policies().at(name);
  const Engine engine({.model = name});
  Scoring scoring;
  if (policy.cohort) {
    scoring.comparator =
        FitCohort(EmbedCrowd(engine, CohortPeople(lfw, whole_lfw), {}).with_mirror);
  }
  const Crowd crowd = EmbedCrowd(engine, SampleCrowd(CalibrationPeople(lfw)), {});
  const CrowdScores scores(*scoring.MakeComparator(), crowd, ImpostorCurve::kFewestPeople);
  const ThresholdRule rule = {scores.FitCurve(), policy.verify_rate, policy.verify_margin,
                              policy.search_margin};
  scoring.rule = rule;
  scoring.Save(Pack(recipe).Info());
  std::cout << name << ": " << crowd.people() << " people; " << scores.set_aside().size()
            << " pairs set aside; verification threshold " << rule.ToVerify({}).score << '\n';
}

}  // namespace
}  // namespace likeness

int main(int argc, char** argv) {
  const std::span arguments(argv, argc);
  if (arguments.size() < 3) {
    std::cerr << "usage: fit_pack packs/NAME DATA/lfw [FOLDER_OF_ALL_13233_LFW_PHOTOS]\n";
    return 2;
  }
  try {
    likeness::FitPack(arguments[1], arguments[2], arguments.size() > 3 ? arguments[3] : "");
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << "fit_pack: " << failure.what() << '\n';
    return 2;
  }
}
