#include <opencv2/core.hpp>

#include <random>
#include <ranges>

#include "models/catalogue.h"
#include "network/network.h"
#include "testing/fixtures.h"
#include "testing/targets.h"

namespace likeness::test {
namespace {

std::vector<float> Uniform(std::size_t count, float least, float most) {
  std::mt19937 random(count);
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution(least, most)(random);
  return values;
}

// On each kind of CPU that this one can stand for, every output is within 0.5% of its length.
void ExpectAsInFloat(const std::string& onnx, std::vector<float> input, const Shape& shape) {
  const auto expected = Network(onnx, "float").Run(input, shape);
  ForEachCpuTarget([&] {
    const Network network(onnx, "integer", Arithmetic::kInteger);
    ASSERT_TRUE(network.uses_integers());
    const auto outputs = network.Run(input, shape);
    ASSERT_THAT(outputs, SizeIs(expected.size()));
    for (const auto& [got, wanted] : std::views::zip(outputs, expected)) {
      ASSERT_THAT(got, SizeIs(wanted.size()));
      EXPECT_LE(cv::norm(got, wanted), 0.005 * cv::norm(wanted));
    }
  });
}

TEST(IntegerNetwork, RunsTheDlibEmbedderAsOnnxRuntimeDoes) {
  ExpectAsInFloat(Bytes(ProgramDataFolder() / "builtin/dlib/embedder.onnx"),
                  Uniform(3UZ * 150 * 150, -0.5F, 0.5F), {1, 3, 150, 150});
}

TEST(IntegerNetwork, RunsTheStandardPackAsOnnxRuntimeDoes) {
  REQUIRE_SHARED();
  const fs::path pack = BuiltModels() / "standard";
  ExpectAsInFloat(Bytes(pack / "embedder.onnx"), Uniform(3UZ * 112 * 112, -1, 1), {1, 3, 112, 112});
  for (const auto& [height, width] : {std::pair(32, 32), {96, 224}})
    ExpectAsInFloat(Bytes(pack / "detector.onnx"), Uniform(3UZ * height * width, 0, 255),
                    {1, 3, height, width});
}

// Sides and channels that fill no vector, and weights of one sign, which make the largest sums.
TEST(IntegerNetwork, NeitherOverflowsNorReadsPastRaggedEdges) {
  Graph graph({1, 3, 11, 13}, {1, 5});
  const auto convolve = [&](const std::string& input, const Shape& shape, std::int64_t stride,
                            std::int64_t group = 1) {
    const std::string weights =
        graph.AddWeights(shape, Uniform(shape[0] * shape[1] * shape[2] * shape[3], 0.9F, 1));
    return graph.AddNode(
        "Conv", {input, weights},
        {{"group", group}, {"pads", Shape(4, shape[2] / 2)}, {"strides", Shape(2, stride)}});
  };
  const std::string wide = convolve(convolve(Graph::kInput, {3, 3, 1, 1}, 1), {70, 3, 3, 3}, 1);
  const std::string halved = convolve(convolve(wide, {70, 1, 3, 3}, 2, 70), {21, 70, 1, 1}, 1);
  const std::string sum = graph.AddNode("Add", {halved, convolve(halved, {21, 21, 3, 3}, 1)});
  graph.AddNode(
      "Gemm",
      {graph.AddNode("Flatten", {sum}), graph.AddWeights({5, 882}, Uniform(5UZ * 882, 0.9F, 1))},
      {{"transB", 1}});
  for (const float level : {0.0F, 1e-6F, -1.0F, 1e9F})
    ExpectAsInFloat(graph.ToOnnx(), std::vector(3UZ * 11 * 13, level), graph.input());
}

TEST(IntegerNetwork, LeavesWhatItDoesNotKnowToOnnxRuntime) {
  Graph graph({1, 3, 4, 4}, {1, 48});
  graph.AddNode("Flatten", {graph.AddNode("Neg", {Graph::kInput})});
  const Network network(graph.ToOnnx(), "odd", Arithmetic::kInteger);
  std::vector<float> input(48, 2);
  EXPECT_FALSE(network.uses_integers());
  EXPECT_EQ(network.Run(input, graph.input()).front(), std::vector<float>(48, -2));
}

}  // namespace
}  // namespace likeness::test
