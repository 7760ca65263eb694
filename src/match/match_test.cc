#include <cmath>
#include <map>
#include <numbers>
#include <random>

#include "match/index.h"
#include "match/threshold_rule.h"
#include "testing/fixtures.h"

namespace likeness::test {
namespace {

std::mt19937 Seeded() { return std::mt19937(7); }  // NOLINT(bugprone-random-generator-seed)

TEST(Comparator, CosineIgnoresLength) {
  EXPECT_FLOAT_EQ(Compare(Cosine(), Rows{{3, 4}}, Rows{{8, 6}}).value(), 0.96F);
}

TEST(Comparator, CohortTakesHalfOfEachSidesNearestScores) {
  const CohortAdjusted comparator(Eigen::RowVector2f(1, 1), Rows{{1, 0}, {0, 1}, {-1, 0}}, 2);
  // Centred, these are (0.6, 0.8) and (1, 0), whose two nearest average 0.7 and 0.5.
  EXPECT_NEAR(Compare(comparator, Rows{{4, 5}}, Rows{{3, 1}}).value(), 0.6 - 0.35 - 0.25, 1e-6);
}

TEST(Comparator, APersonsSamplesAreAlsoMatchedAsTheirMean) {
  const Templates person = PreparePerson(Cosine(), Rows{{1, 1}, {1, -1}});
  EXPECT_FLOAT_EQ(Score(Cosine().Prepare(Rows{{1, 0}}, Side::kProbe), person).maxCoeff(), 1);
  EXPECT_EQ(PreparePerson(Cosine(), Rows{{1, 1}}).vectors.rows(), 1);
}

TEST(Metric, GivesKnownValues) {
  using Values = std::vector<float>;
  using enum Metric;
  EXPECT_NEAR(Measure(kEuclidean, Values{0.1, 0.2, 0.3}, Values{0.1, 0.25, 0.35}), 0.0707, 5e-5);
  EXPECT_FLOAT_EQ(Measure(kManhattan, Values{3, 4}, Values{0, 2}), 5);
  EXPECT_FLOAT_EQ(Measure(kManhattanL2, Values{3, 4}, Values{0, 2}), 0.8F);
  EXPECT_FLOAT_EQ(Measure(kEuclideanL2, Values{3, 4}, Values{0, 2}), std::sqrt(0.4F));

  const RawThreshold distance = {kEuclidean, 0.05F};
  EXPECT_TRUE(
      distance.Accepts(Measure(kEuclidean, Values{0.3, 0.4, 0.5}, Values{0.31, 0.39, 0.52})));
  EXPECT_TRUE(distance.Accepts(0.05F));
  EXPECT_FALSE(distance.Accepts(0.051F));
  const RawThreshold cosine = {kCosine, 0.95F};
  const Values known = {0.1, 0.3, 0.5, 0.7};
  EXPECT_TRUE(cosine.Accepts(Measure(kCosine, known, Values{0.1, 0.31, 0.48, 0.69})));
  EXPECT_FALSE(cosine.Accepts(Measure(kCosine, known, Values{0.9, 0.8, 0.7, 0.6})));
}

TEST(Index, AgreesWithBruteForceThroughRandomChanges) {
  std::mt19937 random = Seeded();
  const auto templates = [](Eigen::Index count) {
    return Templates{Rows::Random(count, 8), Eigen::VectorXf::Random(count)};
  };
  Index index;
  std::map<std::string, Templates> truth;
  for (int step = 0; step < 2000; ++step) {
    const std::string person = std::to_string(random() % 20);
    truth[person] = templates(static_cast<int>(random() % 4));
    index.Set(person, truth[person]);

    const Templates probe = templates(1);
    const std::string except = std::to_string(random() % 20);
    std::map<float, std::string, std::greater<>> expected;
    for (const auto& [name, samples] : truth) {
      if (samples.biases.size() > 0 && name != except)
        expected[Score(probe, samples).maxCoeff()] = name;
    }
    const Ranking ranking = index.Search(probe, except);
    for (const std::optional<Candidate>& found : {ranking.best, ranking.runner_up}) {
      ASSERT_EQ(found.has_value(), !expected.empty());
      if (!found) break;
      ASSERT_EQ(found->person, expected.begin()->second);
      ASSERT_NEAR(found->score, expected.begin()->first, 1e-5);
      expected.erase(expected.begin());
    }
  }
}

ImpostorCurve NormalCurve(std::size_t people) {
  std::mt19937 random = Seeded();
  std::normal_distribution<float> normal;
  std::vector<float> scores(people * (people - 1) / 2);
  std::ranges::generate(scores, [&] { return normal(random); });
  return ImpostorCurve::Fit(scores, people);
}

TEST(ImpostorCurve, FindsKnownQuantiles) {
  const ImpostorCurve curve = NormalCurve(2000);
  EXPECT_NEAR(curve.ScoreAt(1e-2), 2.326, 0.01);
  EXPECT_NEAR(curve.ScoreAt(2e-4), 3.540, 0.04);
  EXPECT_NEAR(curve.LowestMeasuredRate(), 1e-5, 1e-9);
}

TEST(ImpostorCurve, ErrsOnTheStrictSideBeyondItsData) {
  for (const std::size_t people : {ImpostorCurve::kFewestPeople, std::size_t{2000}}) {
    EXPECT_GT(NormalCurve(people).ScoreAt(1e-7), 5.199) << people;
  }
}

// Strangers reach 0.1 one time in ten, and 0.1 more for each tenfold rarer rate.
ThresholdRule Rule() {
  return {.curve = {{0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4}, 0.1, {0, 0.05}},
          .verify_rate = 1e-4,
          .verify_margin = 0.06,
          .search_margin = 0.08};
}

constexpr Site kLikeThePack = {200, {0, 0.05}};

TEST(ThresholdRule, SharesTheRateAmongTheSamples) {
  EXPECT_NEAR(Rule().ToVerify({}).score, 0.46, 1e-5);
  EXPECT_FALSE(Rule().ToVerify({}).extrapolated);
  EXPECT_NEAR(Rule().ToVerify({}, 10).score, 0.56, 1e-5);
  EXPECT_TRUE(Rule().ToVerify({}, 10).extrapolated);
  EXPECT_NEAR(Rule().ToVerify(1e-2).score, 0.26, 1e-5);
  const Threshold search = Rule().ToSearch({}, 100, 20, kLikeThePack);
  EXPECT_NEAR(search.score, 0.58, 1e-4);
  EXPECT_DOUBLE_EQ(search.false_accept_rate, 1e-3);
}

TEST(ThresholdRule, ASearchIsNeverLaxerThanAVerificationOrASmallerSearch) {
  float previous = Rule().ToVerify({}).score - 1e-4F;
  for (std::size_t people = 1; people < 10'000'000; people *= 2) {
    const float score = Rule().ToSearch({}, people, people, kLikeThePack).score;
    EXPECT_GE(score, previous) << people;
    previous = score;
  }
}

TEST(ThresholdRule, TheMarginGivesWayToTheSiteButNeverGoesBelowTheCurve) {
  const auto score = [](const Site& site) {
    return Rule().ToSearch({}, 100'000, 100'000, site).score;
  };
  EXPECT_NEAR(score(kLikeThePack), 0.8, 1e-4);
  EXPECT_NEAR(score({200, {-0.1, 0.04}}), 0.8, 1e-4);
  EXPECT_NEAR(score({200, {0.03, 0.055}}), 0.03 + 0.88, 1e-4);
  EXPECT_NEAR(score({}), 0.88, 1e-4);  // Every sample was forced.
}

TEST(ThresholdRule, ACalibrationLoosensOnlyWithinItsDataAndAlwaysTightens) {
  ThresholdRule rule = Rule();
  SiteCalibration& site = rule.calibration.emplace(rule.curve, 1e-3);
  EXPECT_NEAR(rule.ToVerify(1e-3).score, 0.3, 1e-5);
  EXPECT_NEAR(rule.ToSearch(1e-2, 1, 1, {}).score, 0.2, 1e-5);
  EXPECT_NEAR(rule.ToVerify(1e-4).score, 0.43, 1e-5);
  EXPECT_TRUE(rule.ToVerify(1e-4).extrapolated);
  EXPECT_NEAR(rule.ToVerify(1e-5).score, Rule().ToVerify(1e-5).score, 1e-5);
  // The enrolled people are far more alike than those that it measured.
  EXPECT_GT(rule.ToVerify(1e-3, 1, {200, {0.1, 0.05}}).score, 0.38);
  for (double& score : site.curve.scores) score += 0.2;
  EXPECT_NEAR(rule.ToVerify(1e-7).score, 0.9, 1e-5);
}

TEST(ThresholdRule, UnderACeilingEachTenfoldRarerRateClosesAShareOfTheGap) {
  // Strangers come within 0.5 of the ceiling one time in ten, and 0.25 one time in a hundred.
  const double halving = std::numbers::ln2;
  const ThresholdRule rule = {.curve = {{halving / 2, halving}, halving, {0, 0.5}}, .scale = {1}};
  EXPECT_NEAR(rule.ToVerify(1e-2).score, 0.75, 1e-6);
  EXPECT_NEAR(rule.ToVerify(1e-6).score, 1 - (1.0 / 64), 1e-6);
}

}  // namespace
}  // namespace likeness::test
