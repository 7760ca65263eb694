#include <Eigen/SVD>

#include <cmath>
#include <map>
#include <random>
#include <ranges>

#include "match/learned.h"
#include "metric/weighted_pca.h"
#include "testing/fixtures.h"

namespace likeness::test {
namespace {

using enum MetricLearner;
using Pairs = std::vector<LabelledPair>;
using ::testing::DoubleNear;
using ::testing::Pointwise;

// Thirty people with two points each, from a formula that other tools can repeat.
Matrix SmallCase() {
  return Matrix::NullaryExpr(60, 3, [](Eigen::Index row, Eigen::Index column) {
    const auto i = static_cast<double>(row);
    const auto j = static_cast<double>(column);
    return std::sin((1.7 * std::floor(i / 2) * (j + 1)) + j) +
           ((0.2 + (0.3 * j)) * std::sin((2.9 * i * i * (j + 1)) + (5 * j)));
  });
}

// Of people with two rows each.
Pairs PairsOf(std::size_t rows) {
  Pairs pairs;
  for (std::size_t i = 0; i < rows; i += 2) pairs.push_back({i, i + 1, true});
  for (std::size_t i = 0; i < rows; i += 2) pairs.push_back({i, (i + 7) % rows, false});
  return pairs;
}

Matrix Noise(Eigen::Index rows, Eigen::Index columns, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  return Matrix::NullaryExpr(rows, columns, [&] { return normal(random); });
}

// The first half of the columns tell people apart. The rest are louder, and do not.
Matrix Crowd(Eigen::Index people, Eigen::Index columns, unsigned seed) {
  Matrix points = Noise(2 * people, columns, seed);
  points.leftCols(columns / 2) *= 0.25;
  points.rightCols(columns / 2) *= 2;
  const Matrix identities = Noise(people, columns / 2, seed + 100);
  for (Eigen::Index i = 0; i < points.rows(); ++i)
    points.row(i).head(columns / 2) += identities.row(i / 2);
  return points;
}

// On other points, with the threshold from those that were fitted on.
double Accuracy(MetricLearner learner, const Matrix& training, const Matrix& test) {
  const Pairs pairs = PairsOf(training.rows());
  MetricModel model = MetricModel::Of(FitMetric(training, pairs, {learner}).metric);
  model.fusion = FitFusion(model.Score(training.cast<float>(), pairs), pairs);
  const Pairs unseen = PairsOf(test.rows());
  double right = 0;
  const Eigen::VectorXd scores = model.Score(test.cast<float>(), unseen);
  for (const auto [score, pair] : std::views::zip(scores, unseen))
    right += (score >= 0) == pair.same ? 1 : 0;
  return right / static_cast<double>(unseen.size());
}

TEST(Itml, AgreesWithMetricLearn) {
  // From metric-learn 0.7.0: ITML(gamma).fit(pairs, y, bounds=[0.5, 4]).
  const std::map<double, std::pair<int, std::vector<double>>> expected = {
      {1,
       {23,
        {3.406160546, -0.143915749, 0.211409417, -0.143915749, 1.07672887, -0.136219305,
         0.211409417, -0.136219305, 0.26529017}}},
      {0.1,
       {6,
        {1.267421273, 0.019084186, 0.023645938, 0.019084186, 1.090491791, -0.070120945, 0.023645938,
         -0.070120945, 0.432469263}}}};
  for (const auto& [slack_weight, result] : expected) {
    const MetricFit fit = FitMetric(SmallCase(), PairsOf(60), {kItml, {slack_weight, {{0.5, 4}}}});
    EXPECT_EQ(fit.iterations, result.first);
    EXPECT_THAT(std::span(fit.metric.distance.data(), 9),
                Pointwise(DoubleNear(1e-8), result.second));
  }
}

TEST(SubSml, ClosesItsGapAndAgreesWithAGeneralSolver) {
  const Pairs pairs = PairsOf(60);
  const MetricFit fit =
      FitMetric(SmallCase(), pairs,
                {.sub_sml = {.tolerance = 1e-10}, .shrinkage = 0, .max_iterations = 100'000});
  EXPECT_TRUE(fit.converged);
  const Eigen::VectorXd scores =
      MetricModel::Of(fit.metric).Score(SmallCase().cast<float>(), pairs);
  double objective = 0;
  for (const auto [score, pair] : std::views::zip(scores, pairs))
    objective += std::max(0.0, 1 - (pair.same ? score : -score));
  for (const Matrix& learned : {fit.metric.similarity, fit.metric.distance})
    objective += 5 * (learned - Matrix::Identity(3, 3)).squaredNorm();
  // From SciPy's SLSQP on the primal, with a slack variable for each pair.
  EXPECT_NEAR(objective, 22.704140, 1e-4);
  EXPECT_THAT(
      std::vector(std::from_range, scores | std::views::stride(10)),
      Pointwise(DoubleNear(1e-4), {0.885227, 0.955175, 0.939802, -3.7315, -0.911533, 1.043648}));
}

TEST(Kissme, IsTheDifferenceOfTheInverseCovariancesWithNoNegativePart) {
  // True pairs have variances of 1/2 and 8, and false ones of 2 and 2.
  const Matrix points{{0, 0}, {1, 0}, {0, 4}, {2, 0}, {0, 2}};
  const Pairs pairs = {{0, 1, true}, {0, 2, true}, {0, 3, false}, {0, 4, false}};
  const Matrix distance =
      FitMetric(points, pairs, {.learner = kKissme, .shrinkage = 0}).metric.distance;
  EXPECT_LT((distance - Matrix{{1.5, 0}, {0, 0}}).norm(), 1e-6);
}

class EachLearner : public ::testing::TestWithParam<MetricLearner> {};
INSTANTIATE_TEST_SUITE_P(Of, EachLearner, ::testing::Values(kKissme, kItml, kSubSml));

TEST_P(EachLearner, BeatsTheBaselinesAtAnyScale) {
  const Matrix training = Crowd(400, 20, 1);
  const Matrix test = Crowd(400, 20, 2);
  const double accuracy = Accuracy(GetParam(), training, test);
  EXPECT_GT(accuracy, 0.15 + std::max(Accuracy(kEuclidean, training, test),
                                      Accuracy(kCosine, training, test)));
  for (const double scale : {1e-6, 1e6})
    EXPECT_NEAR(Accuracy(GetParam(), scale * training, scale * test), accuracy, 0.01);
}

TEST_P(EachLearner, TakesConstantFeaturesRepeatedFeaturesAndDuplicatePoints) {
  const auto spoiled = [](const Matrix& points) {
    Matrix wide(points.rows(), points.cols() + 3);
    wide << points, points.col(0), Matrix::Zero(points.rows(), 2);
    wide.row(1) = wide.row(0);
    wide.row(9) = wide.row(2);
    return wide;
  };
  EXPECT_NEAR(Accuracy(GetParam(), spoiled(Crowd(400, 20, 1)), spoiled(Crowd(400, 20, 2))),
              Accuracy(GetParam(), Crowd(400, 20, 1), Crowd(400, 20, 2)), 0.03);
}

TEST_P(EachLearner, TakesMoreDimensionsThanPoints) {
  const auto clear = [](unsigned seed) {
    Matrix points = Crowd(20, 100, seed);
    points.rightCols(50) /= 4;
    return points;
  };
  const Pairs pairs = PairsOf(40);
  const Eigen::VectorXd scores = MetricModel::Of(FitMetric(clear(1), pairs, {GetParam()}).metric)
                                     .Score(clear(2).cast<float>(), pairs);
  EXPECT_GT(scores.head(20).mean(), scores.tail(20).maxCoeff());
}

TEST_P(EachLearner, NamesWhatItCannotUse) {
  const auto refusal = [](const Matrix& points, const Pairs& pairs) {
    return Refusal(ErrorCode::kInvalidData,
                   [&] { std::ignore = FitMetric(points, pairs, {GetParam()}); });
  };
  Matrix points = SmallCase();
  EXPECT_THAT(refusal(points, {{0, 1, true}}), HasSubstr("both kinds"));
  EXPECT_THAT(refusal(points, {{0, 1, true}, {0, 60, false}}), HasSubstr("row 60"));
  EXPECT_THAT(refusal(Matrix::Ones(60, 3), PairsOf(60)), HasSubstr("same features"));
  points(4, 2) = NAN;
  EXPECT_THAT(refusal(points, PairsOf(60)), HasSubstr("row 5"));
}

// Each size takes another way: the covariance, the span of the rows, and subspace iteration.
TEST(Pca, AgreesWithTheSingularValueDecomposition) {
  for (const auto& [rows, columns] : {std::pair(300, 50), {60, 2500}, {200, 2500}}) {
    const Eigen::VectorXd sizes = Eigen::ArrayXd::LinSpaced(40, 1, 40).inverse();
    const Matrix exact = Noise(rows, 40, 1) * sizes.asDiagonal() * Noise(40, columns, 2) +
                         (0.01 * Noise(rows, columns, 3));
    const Rows features = (exact.array() + 30).cast<float>();
    const Eigen::MatrixXf centred = features.rowwise() - features.colwise().mean();
    const Eigen::JacobiSVD<Eigen::MatrixXf, Eigen::ComputeThinV> svd(centred);
    const Rows cosines = FitPca(features, {5}).components * svd.matrixV().leftCols(5);
    EXPECT_LT((cosines.cwiseAbs() - Rows::Identity(5, 5)).norm(), 1e-3) << rows;
    const Rows white = FitPca(features, {5, true}).Project(features);
    EXPECT_LT((white.transpose() * white / (rows - 1) - Rows::Identity(5, 5)).norm(), 1e-3) << rows;
  }
}

TEST(Pca, GivesOnlyDirectionsThatVary) {
  for (const int columns : {20, 5000}) {
    Rows features = Noise(8, columns, 1).cast<float>();
    features.row(7) = features.row(0);
    features.col(3).setConstant(5);
    const Pca pca = FitPca(features, {.whiten = true});
    EXPECT_EQ(pca.components.rows(), 6);
    EXPECT_TRUE(pca.Project(features).allFinite());
    Refusal(ErrorCode::kInvalidData, [&] { std::ignore = pca.Project(Rows::Ones(1, 3)); });
    Refusal(ErrorCode::kInvalidData,
            [&] { std::ignore = FitPca(Rows::Constant(8, columns, 0.1F)); });
    features(2, 2) = INFINITY;
    EXPECT_THAT(Refusal(ErrorCode::kInvalidData, [&] { std::ignore = FitPca(features); }),
                HasSubstr("row 3"));
  }
}

TEST(Pca, WeightedByPairsKeepsWhatTellsPeopleApart) {
  const Rows features = (Crowd(400, 20, 1).array() + 3).cast<float>();
  const auto share_of_identity = [&](bool weighted) {
    const Pca pca = FitPcaOfPairs(features, PairsOf(800), {5}, weighted);
    EXPECT_LT(pca.Project(features).colwise().mean().norm(), 1e-3);
    return pca.components.leftCols(10).squaredNorm() / pca.components.squaredNorm();
  };
  EXPECT_LT(share_of_identity(false), 0.05);
  EXPECT_GT(share_of_identity(true), 0.99);
}

TEST(Fusion, FindsTheLogOddsAndGivesNoWeightToWhatMisleads) {
  // For means of +1 and -1 and a deviation of s, the log-odds are 2 / s^2 times the score.
  const Pairs pairs = PairsOf(40'000);
  Matrix scores = Noise(40'000, 4, 1) * Eigen::Vector4d(1, 2, 1, 0).asDiagonal();
  scores.topRows(20'000).rowwise() += Eigen::RowVector4d(1, 1, -1, 0);
  scores.bottomRows(20'000).rowwise() -= Eigen::RowVector4d(1, 1, -1, 0);
  const Fusion fusion = FitFusion(scores.array() + 10, pairs);
  EXPECT_THAT(std::span(fusion.weights.data(), 4),
              Pointwise(DoubleNear(0.06), {2.0, 0.5, 0.0, 0.0}));
  EXPECT_NEAR(fusion.offset, -10 * fusion.weights.sum(), 0.05);
  Refusal(ErrorCode::kInvalidData, [&] { std::ignore = FitFusion(scores.rightCols(2), pairs); });
}

TEST(MetricModel, ScoresByItsFormulaUnderItsCeilingAndSurvivesItsFile) {
  const LearnedMetric metric = {Matrix{{2, 0}, {0, 1}}, true, Matrix{{1, 0}, {0, 3}},
                                Matrix{{2, 1}, {1, 2}}};
  MetricModel model = MetricModel::Of(metric);
  model.fusion = {Eigen::VectorXd::Constant(1, 10), 1};
  // x = (0.6, 0.8) and t = (0, 1): x'Gt is 2.4, and (x - t)'M(x - t) is 0.56.
  const Rows features{{1.5, 4}, {0, 7}, {0, 0}};
  const Pairs pairs = {{0, 1}, {1, 0}, {1, 1}, {2, 2}};
  for (const MetricModel& one : {model, ParseMetricModel(ToBytes(model))}) {
    const Eigen::VectorXd scores = one.Score(features, pairs);
    EXPECT_THAT(std::span(scores.data(), 4), Pointwise(DoubleNear(1e-4), {19.4, 19.4, 31.0, 1.0}));
  }
  EXPECT_FLOAT_EQ(HighestScore(model), 31);
  Refusal(ErrorCode::kInvalidModel,
          [&] { std::ignore = ParseMetricModel(ToBytes(model).substr(0, 90)); });
}

TEST(NearestNeighbours, VoteOrSayUnknown) {
  const Matrix one = Matrix::Ones(1, 1);
  const NearestNeighbours classifier(MetricModel::Of({one, false, 0 * one, one}),
                                     Rows{{0}, {2}, {3}, {9}},
                                     std::vector<std::string>{"a", "b", "b", "c"});
  const auto name = [&](float at, int k, float farthest) {
    return classifier.Classify(Eigen::RowVectorXf::Constant(1, at), k, -farthest * farthest)
        .value_or("unknown");
  };
  EXPECT_EQ(name(0.5, 1, 5), "a");
  EXPECT_EQ(name(0.5, 2, 5), "a");
  EXPECT_EQ(name(0.5, 3, 5), "b");
  EXPECT_EQ(name(0.5, 3, 2), "a");
  EXPECT_EQ(name(6, 3, 2), "unknown");
}

}  // namespace
}  // namespace likeness::test
