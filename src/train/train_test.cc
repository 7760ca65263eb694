#include <opencv2/core.hpp>

#include <cmath>
#include <numbers>
#include <ranges>
#include <set>

#include "face/tensor.h"
#include "models/pack.h"
#include "network/network.h"
#include "testing/fixtures.h"
#include "testing/photos.h"
#include "train/architectures.h"
#include "train/augment.h"
#include "train/cast.h"
#include "train/mining.h"

namespace likeness::test {
namespace {

using Triplet = TripletLesson::Triplet;
using People = std::vector<std::int64_t>;

Random RandomOf(int seed = 1) { return RandomFor(seed, Purpose::kBatch); }

// Its outputs are its inputs.
Student Identity(std::vector<float> head = {}) {
  Student student = {.network = Graph({1, 2}, {1, 2}), .head = std::move(head)};
  student.network.AddNode("Flatten", {Graph::kInput});
  return student;
}

double Loss(Student student, const std::vector<float>& outputs, const Lesson& lesson) {
  return Torch::Load().Teach(student, 1)->Loss(outputs, lesson);
}

TEST(Losses, TripletsAreAsWorkedByHand) {
  // At unit length: (1, 0), (0, 1), (-1, 0) and (0.6, 0.8).
  const std::vector<float> outputs = {2, 0, 0, 3, -1, 0, 3, 4};
  TripletLesson lesson = {{{0, 1, 2}, {0, 1, 3}}, 0.2};
  // max(0, 2 - 4 + 0.2) and 2 - 0.8 + 0.2
  EXPECT_NEAR(Loss(Identity(), outputs, lesson), 0.7, 1e-6);
  lesson.squared = false;
  // max(0, 1.414214 - 2 + 0.2) and 1.414214 - 0.894427 + 0.2
  EXPECT_NEAR(Loss(Identity(), outputs, lesson), 0.359893, 1e-6);
}

TEST(Losses, PairsAreAsWorkedByHandAndAsThePackScoresThem) {
  const std::vector<float> outputs = {0, 0, 1, 0, 1, 1};
  const Rows rows = ToRows(outputs, 2);
  const Rows logits = Compare(WeightedL1({{1, 2}, 2}), rows, rows);
  EXPECT_THAT((std::vector{logits(0, 0), logits(0, 1), logits(0, 2), logits(1, 2)}),
              ElementsAre(2, 1, -1, 0));
  // The true pair costs log(1 + 1/e) = 0.313262, and the false ones that and log 2.
  constexpr float kLog2 = std::numbers::ln2_v<float>;
  EXPECT_NEAR(Loss(Identity({0, kLog2, kLog2}), outputs, AllPairs(People{7, 7, 3})),
              (0.313262 + ((0.313262 + kLog2) / 2)) / 2, 1e-6);
}

TEST(Losses, ClassesAreAsWorkedByHand) {
  // Beliefs of 3/4 and 1/2.
  EXPECT_NEAR(Loss(Identity(), {0, std::log(3.0F), 0, 0}, ClassLesson{{1, 0}}), 0.490415, 1e-6);
}

std::vector<Triplet> Mine(Mining mining, const std::vector<float>& degrees, const People& people,
                          int seed = 1) {
  Rows points(degrees.size(), 2);
  for (const auto [i, angle] : std::views::enumerate(degrees)) {
    const float radians = angle * std::numbers::pi_v<float> / 180;
    // Of unequal lengths, which must not matter.
    points.row(i) =
        Eigen::RowVector2f(std::cos(radians), std::sin(radians)) * static_cast<float>(i + 1);
  }
  Random random = RandomOf(seed);
  return MineTriplets(points, people, mining, 0.2, random).triplets;
}

TEST(Miners, SemiHardTakesTheNearestBeyondThePositiveOrElseTheFarthest) {
  EXPECT_THAT(Mine(Mining::kSemiHard, {0, 60, 90, 200, 40}, {0, 0, 1, 1, 2}),
              ElementsAre(Triplet{0, 1, 2}, Triplet{1, 0, 3}, Triplet{2, 3, 0}, Triplet{3, 2, 1}));
}

TEST(Miners, BatchHardTakesTheFarthestPositiveAndTheNearestNegative) {
  EXPECT_THAT(Mine(Mining::kBatchHard, {0, 10, 60, 45, 330}, {0, 0, 0, 1, 2}),
              ElementsAre(Triplet{0, 2, 4}, Triplet{1, 2, 3}, Triplet{2, 0, 3}));
}

TEST(Miners, RandomTakesAnyNegative) {
  std::set<std::int64_t> negatives;
  for (int seed = 0; seed < 20; ++seed) {
    const std::vector<Triplet> triplets =
        Mine(Mining::kRandom, {0, 60, 90, 200, 40}, {0, 0, 1, 2, 3}, seed);
    ASSERT_THAT(triplets, SizeIs(2));
    negatives.insert(triplets[0].negative);
  }
  EXPECT_THAT(negatives, ElementsAre(2, 3, 4));
}

TEST(Sampler, DrawsPPeopleOfKPhotosAndFillsUpWherePhotosAreFew) {
  const auto shape = [](const std::vector<Album>& albums, std::size_t people, std::size_t photos) {
    Random random = RandomOf();
    std::map<std::int64_t, std::set<std::size_t>> drawn;
    for (const auto [photo, person] : Sampler(albums, people, photos).Draw(random)) {
      EXPECT_THAT(albums[person], ::testing::Contains(photo));
      drawn[person].insert(photo);
    }
    return std::multiset(std::from_range,
                         drawn | std::views::values | std::views::transform(std::ranges::size));
  };
  EXPECT_THAT(shape({{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}}, 2, 3), ElementsAre(3, 3));
  EXPECT_THAT(shape({{0, 1}, {2, 3}, {4, 5}, {6, 7}}, 2, 3), ElementsAre(2, 2, 2));
  EXPECT_THAT(shape({{0, 1}, {2, 3, 4}, {5}}, 8, 3), ElementsAre(1, 2, 3));
}

TEST(Cast, PutsNobodyInTwoParts) {
  std::vector<std::string> people(80);
  for (std::size_t i = 0; i < people.size(); ++i) people[i] = std::to_string(i % 40);
  Cast cast(people, [](std::size_t photo) { return photo != 0 && photo != 40; }, 1);
  cast.SetAside([](const Cast::Member& /*member*/) { return true; }, 3);
  std::set<std::string> names;
  for (const Cast::Part& part : {cast.training, cast.validation, cast.held_out}) {
    for (const Cast::Member& member : part) EXPECT_TRUE(names.insert(member.name).second);
  }
  EXPECT_THAT(names, SizeIs(39));
  EXPECT_THAT(cast.validation, SizeIs(6));
  EXPECT_THAT(cast.held_out, SizeIs(6));
}

TEST(Augmented, IsRepeatableAndLeavesTheStoredFaceAlone) {
  const cv::Mat stored = Scaled(AstronautHead(), 0.5);
  const cv::Mat before = stored.clone();
  for (int seed = 0; seed < 30; ++seed) {
    Random first = RandomOf(seed);
    Random second = RandomOf(seed);
    const cv::Mat face = Augmented(stored, kTwinSide, Grain::kSmoothed, first);
    EXPECT_EQ(cv::norm(face, Augmented(stored, kTwinSide, Grain::kSmoothed, second)), 0);
    EXPECT_GT(cv::norm(face, Middle(stored, kTwinSide), cv::NORM_INF), 30);
  }
  EXPECT_EQ(cv::norm(stored, before), 0);
}

void ExpectOneResult(Student& student) {
  const Shape shape = student.network.input();
  std::vector<float> face =
      ToTensor(Middle(AstronautHead(), static_cast<int>(shape.back())), Preprocessing());
  EXPECT_THAT(Torch::Load().Teach(student, 1)->Run(face),
              ::testing::Pointwise(::testing::FloatNear(1e-4),
                                   Network(student.network.ToOnnx(), "test").Run(face, shape)[0]));
}

TEST(Koch, HasThePublishedSizeAndExportsAsItRuns) {
  Student student = {KochNetwork(RandomOf())};
  std::size_t values = 0;
  for (const std::span<float> part : student.Values()) values += part.size();
  // The paper's count is for grey images, and has the head's 4,097.
  EXPECT_EQ(values, 38'951'745 + (2 * 64 * 10 * 10) - 4097);
  ExpectOneResult(student);
}

class BuiltinNetwork : public ForEachPack {};
LIKENESS_FOR_EACH_PACK(BuiltinNetwork);

TEST_P(BuiltinNetwork, RunsInLibTorchAsInOnnxRuntimeAndKeepsItsFrozenLayers) {
  const std::string onnx =
      Pack::Open(ModelLibrary(BuiltModels()), GetParam()).Read("embedder.onnx");
  EXPECT_FALSE(Graph::FromOnnx(onnx.substr(0, onnx.size() / 2)));
  Student student = {
      .network = Graph::FromOnnx(onnx).value_or(Graph({}, {})), .pretrained = true, .layers = 2};
  ExpectOneResult(student);

  Student before = student;
  const auto side = static_cast<int>(student.network.input().back());
  const std::vector<float> face = ToTensor(Middle(HopperHead(), side), Preprocessing());
  const auto teach = [](std::span<const float> /*outputs*/) { return ClassLesson{{0}}; };
  Torch::Load().Teach(student, 1)->Step(face, teach, 0, 0.01);
  std::size_t changed_layers = 0;
  for (const auto& [now, then] :
       std::views::zip(student.network.constants(), before.network.constants())) {
    if (now.shape.size() % 2 == 0 && now.values != then.values) ++changed_layers;
  }
  EXPECT_EQ(changed_layers, 2);
}

}  // namespace
}  // namespace likeness::test
