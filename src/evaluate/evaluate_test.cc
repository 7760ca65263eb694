#include "likeness/evaluate.h"

#include <cmath>
#include <format>
#include <map>
#include <set>

#include "evaluate/calibration.h"
#include "evaluate/folds.h"
#include "evaluate/tally.h"
#include "testing/fixtures.h"

namespace likeness::test {
namespace {

People Singles(std::size_t count) {
  return People::Of({.items = std::vector<Dataset::Item>(count)});
}

// Each person is a random point, and each photo that point with noise.
Dataset Cloud(int people, int photos, float noise, std::size_t seed = 1) {
  constexpr int kDimensions = 64;
  std::mt19937 random = SeededRandom(seed);
  std::normal_distribution<float> normal;
  Dataset dataset;
  for (int person = 0; person < people; ++person) {
    std::vector<float> centre(kDimensions);
    std::ranges::generate(centre, [&] { return normal(random); });
    for (int photo = 0; photo < photos; ++photo) {
      dataset.items.push_back({std::format("{}/{}", person, photo), std::to_string(person)});
      for (const float value : centre)
        dataset.embeddings.push_back(value + (noise * normal(random)));
    }
  }
  return dataset;
}

TEST(CrossValidate, TakesEachThresholdFromTheOtherFolds) {
  // Either fold alone could be split without error.
  const auto folds =
      CrossValidate({{0.1F, false, 0}, {0.3F, true, 0}, {0.5F, false, 1}, {0.9F, true, 1}}, 1, 1)
          .folds;
  ASSERT_THAT(folds, SizeIs(2));
  EXPECT_FLOAT_EQ(folds[0].threshold, 0.7F);
  EXPECT_FLOAT_EQ(folds[1].threshold, 0.2F);
  EXPECT_EQ(folds[0].accuracy, 0.5);
  EXPECT_EQ(folds[1].accuracy, 0.5);
}

TEST(CrossValidate, CountsAMissedFaceAsWrongInBothKindsOfPair) {
  const FoldAccuracy result = CrossValidate({{0.1F, false, 0},
                                             {0.9F, true, 0},
                                             {kMissed, false, 0},
                                             {kMissed, true, 0},
                                             {0.2F, false, 1},
                                             {0.8F, true, 1}},
                                            1, 1);
  EXPECT_EQ(result.folds.at(0).accuracy, 0.5);
  EXPECT_EQ(result.folds.at(1).accuracy, 1);
  EXPECT_EQ(result.accuracy.value, 0.75);
}

TEST(DealPairs, GivesBalancedFoldsThatShareNoPeople) {
  const People people = People::Of(Cloud(45, 3, 0));
  std::map<std::uint32_t, std::set<int>> folds_of;
  int balance = 0;
  for (const Dataset::Pair& pair : DealPairs(people)) {
    EXPECT_EQ(pair.same, people.of[pair.a] == people.of[pair.b]);
    for (const std::size_t item : {pair.a, pair.b}) folds_of[people.of[item]].insert(pair.fold);
    balance += pair.same ? 1 : -1;
  }
  EXPECT_EQ(balance, 0);
  EXPECT_THAT(folds_of,
              AllOf(SizeIs(45), ::testing::Each(::testing::Pair(::testing::_, SizeIs(1)))));
}

// From roc_curve and roc_auc_score of scikit-learn 1.9, on the same scores, which have many ties.
TEST(ErrorCurve, AgreesWithScikitLearn) {
  const People people = Singles(2001);
  PairTally tally(people);
  for (std::uint32_t i = 0; i < 300; ++i)
    tally.Add({static_cast<float>((i * 37 % 101) + (i * 53 % 89) + 70) / 256, i, i}, true);
  for (std::uint32_t i = 0; i < 2000; ++i)
    tally.Add({static_cast<float>((i * 41 % 97) + (i * 29 % 83)) / 256, i, i + 1}, false);
  const VerificationRates rates = tally.TakeWhole({}, 1).verification;
  EXPECT_NEAR(rates.area_under_curve, 0.9170933333, 1e-9);
  EXPECT_NEAR(rates.equal_error_rate.value, 0.1751898734, 1e-9);
  EXPECT_NEAR(rates.points.at(0).accepted.value, 0.4666666667, 1e-9);
  EXPECT_NEAR(rates.points.at(1).accepted.value, 0.39, 1e-9);
  EXPECT_FALSE(rates.points[1].extrapolated);
  EXPECT_TRUE(rates.points.at(2).extrapolated);
  EXPECT_GT(rates.points.at(4).threshold, rates.points.at(3).threshold);
}

TEST(TrialSample, KeepsTheHardestWholeAndWeighsTheRest) {
  TrialSample sample(TrialSample::Hardest::kHighest, 5000);
  for (std::uint32_t i = 0; i < 100'000; ++i) sample.Add({static_cast<float>(i * 7919 % 100'000)});
  std::vector<Trial> trials = sample.Take();
  EXPECT_LE(trials.size(), 6000U);
  const ErrorCurve curve({}, std::move(trials), Singles(1), 1e5);
  EXPECT_NEAR(curve.Whole().impostors.Reaching(96'000), 0.04, 1e-9);
  EXPECT_NEAR(curve.Whole().impostors.Reaching(50'000), 0.5, 0.05);
}

// Resampling pairs would give a range a tenth as wide.
TEST(Bootstrap, ResamplesPeopleAndNotPairs) {
  std::vector<ScoredPair> pairs;
  pairs.reserve(2500);
  for (std::uint32_t i = 0; i < 2500; ++i)
    pairs.push_back({i % 25 < 5 ? 0.0F : 1.0F, true, 0, i % 25, i % 25});
  const Estimate accuracy = AccuracyAt(0.5F, pairs, 25, 1);
  EXPECT_DOUBLE_EQ(accuracy.value, 0.8);
  EXPECT_NEAR(accuracy.high - accuracy.low, 2 * 1.96 * std::sqrt(0.8 * 0.2 / 25), 0.06);
}

TEST(Evaluate, GivesKnownSearchRates) {
  // On a line. A's probe is nearest A; B's is nearer C than B; C's has no face.
  Dataset dataset = {.embeddings = {1, 1, 2, 1, 11, 1, 18, 1, 21, 1, 0, 0}};
  for (const char* person : {"A", "A", "B", "B", "C", "C"}) dataset.items.push_back({"", person});
  const Evaluation result = Evaluate(dataset, {.metric = Metric::kEuclidean, .threshold = 3});
  EXPECT_EQ(result.same_pairs + result.different_pairs, 15U);
  EXPECT_EQ(result.failed_pairs, 5U);
  const Rates given = result.given.value_or(Evaluation::Given()).rates;
  EXPECT_DOUBLE_EQ(given.true_accepts.value, 1.0 / 3);
  EXPECT_DOUBLE_EQ(given.false_accepts.value, 1.0 / 8);  // At exactly 3.
  const SearchRates search = result.search.value_or(SearchRates());
  EXPECT_DOUBLE_EQ(search.rank.at(0).share.value, 1.0 / 3);
  EXPECT_DOUBLE_EQ(search.n_way.at(0).share.value, (1 + 0.5) / 3);
}

TEST(Evaluate, StrangersPassMoreOftenInALargerGallery) {
  const SearchRates search = Evaluate(Cloud(400, 2, 1)).search.value_or(SearchRates());
  ASSERT_THAT(search.sizes, SizeIs(4));
  EXPECT_NEAR(search.fixed_rate, 1e-3, 2e-4);
  const SearchRates::OfSize& hundred = search.sizes[2];
  EXPECT_NEAR(hundred.let_in.value, 1 - std::pow(1 - search.fixed_rate, 100), 0.02);
  EXPECT_LT(hundred.points.at(0).accepted.value, search.sizes[0].points.at(0).accepted.value - 0.1);
}

TEST(Evaluate, FindsTheWorseGroupAndTheWrongLabel) {
  Dataset dataset = Cloud(30, 6, 0.3F);
  for (Dataset::Item& item : dataset.items) item.group = "day";
  dataset.items[3].person = "7";
  const Evaluation clean = Evaluate(dataset);
  ASSERT_THAT(clean.suspects, SizeIs(1));
  EXPECT_EQ(clean.suspects[0].item, 3U);
  EXPECT_EQ(dataset.items[clean.suspects[0].other_item].person, "0");

  const Dataset noisy = Cloud(30, 6, 2, 2);
  for (const Dataset::Item& item : noisy.items)
    dataset.items.push_back({"", "n" + item.person, "night"});
  dataset.embeddings.insert(dataset.embeddings.end(), noisy.embeddings.begin(),
                            noisy.embeddings.end());
  const std::vector<GroupRates> groups = Evaluate(dataset).groups;
  ASSERT_THAT(groups, SizeIs(2));
  EXPECT_EQ(groups[1].same_pairs + groups[1].different_pairs, 180U * 179 / 2);
  EXPECT_GT(groups[0].rates.at(0).true_accepts.low, groups[1].rates.at(0).true_accepts.high);
}

TEST(Evaluate, NeedsPairsOfBothKinds) {
  EXPECT_THAT(Refusal(ErrorCode::kInvalidData, [] { std::ignore = Evaluate(Cloud(5, 1, 1)); }),
              HasSubstr("no true pairs"));
  EXPECT_THAT(Refusal(ErrorCode::kInvalidData, [] { std::ignore = Evaluate(Cloud(1, 5, 1)); }),
              HasSubstr("no strangers"));
  EXPECT_EQ(Evaluate(Cloud(2, 2, 0.1F)).accuracy.accuracy.value, 1);
}

Crowd ToCrowd(const Dataset& dataset, std::size_t photos_each) {
  Crowd crowd = {ToRows(dataset.embeddings, 64), ToRows(dataset.embeddings, 64)};
  for (const Dataset::Item& item : dataset.items) {
    crowd.owners.push_back(crowd.photos.size() / photos_each);
    crowd.photos.push_back(item.photo);
  }
  return crowd;
}

TEST(CrowdScores, AFewWrongLabelsHardlyMoveTheCurve) {
  const ImpostorCurve pack = CrowdScores(Cosine(), ToCrowd(Cloud(600, 1, 0, 2), 1), 30).FitCurve();
  const auto fit = [&](const Crowd& crowd) {
    return CrowdScores(Cosine(), crowd, 5).FitSite(pack).curve.ScoreAt(1e-3);
  };
  Crowd crowd = ToCrowd(Cloud(40, 5, 0.3F), 5);
  const double clean = fit(crowd);
  EXPECT_GT(clean, pack.ScoreAt(1e-3));
  EXPECT_LT(clean, pack.ScoreAt(1e-4));

  crowd.plain.row(7) = crowd.plain.row(0);
  crowd.plain.middleRows(100, 5) = crowd.plain.middleRows(50, 5);
  crowd.with_mirror = crowd.plain;
  EXPECT_THAT(CrowdScores(Cosine(), crowd, 5).set_aside(), SizeIs(2));
  EXPECT_NEAR(fit(crowd), clean, 0.015);

  crowd.with_mirror.topRows(100) = crowd.plain.topRows(100) = crowd.plain.bottomRows(100);
  EXPECT_THAT(Refusal(ErrorCode::kInvalidData, [&] { fit(crowd); }),
              HasSubstr("seem to be one person"));
}

}  // namespace
}  // namespace likeness::test
