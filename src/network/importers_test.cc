#include "network/importers.h"

#include <opencv2/core.hpp>

#include <fstream>

#include "face/embedder.h"
#include "face/tensor.h"
#include "network/network.h"
#include "testing/fixtures.h"
#include "testing/photos.h"

namespace likeness::test {
namespace {

TEST(Graph, RunsAsWritten) {
  Graph graph({1, 2}, {1, 2});
  const std::string weights = graph.AddWeights({2, 2}, {1, 2, 3, -4});
  graph.AddNode("Relu", {graph.AddNode("Gemm", {Graph::kInput, weights}, {{"transB", 1}})});
  std::vector<float> input = {10, 100};
  EXPECT_THAT(Network(graph.ToOnnx(), "test").Run(input, {1, 2}), ElementsAre(ElementsAre(210, 0)));
}

TEST(Importers, MbfGivesTheReferenceEmbedding) {
  REQUIRE_SHARED();
  const Pack pack = Pack::Open(ModelLibrary(BuiltModels()), "standard");
  std::ifstream text(Shared("models/reference/mbf_embedding.txt"));
  const std::vector<float> expected(std::istream_iterator<float>(text), {});
  const cv::Mat face = Pixels(Shared("models/reference/aligned_face.png"));
  std::vector<float> input = ToTensor(face, pack.manifest().embedder.preprocessing);
  std::vector<float> embedding =
      Network(pack.Read("embedder.onnx"), "float").Run(input, {1, 3, 112, 112}).front();
  cv::normalize(embedding, embedding);
  EXPECT_THAT(embedding, ::testing::Pointwise(::testing::FloatNear(1e-5), expected));

  // In integers, as the engine runs it: a cosine of 0.99998 or more.
  cv::normalize(Embedder(pack).Embed(face), embedding);
  EXPECT_LT(cv::norm(embedding, expected), 0.006);
}

TEST(Importers, DlibResnetAgreesWithDlib) {
  cv::Mat_<cv::Vec3b> chip(150, 150);
  chip.forEach([](cv::Vec3b& pixel, const int* at) {
    for (int c = 0; c < 3; ++c) pixel[c] = ((at[1] * (c + 1)) + (at[0] * (3 - c) * 2)) % 256;
  });
  const Pack pack = Pack::Open(ModelLibrary(BuiltModels()), "dlib");
  std::vector<float> input = ToTensor(chip, pack.manifest().embedder.preprocessing);
  const std::vector<float> values =
      Network(pack.Read("embedder.onnx"), "dlib").Run(input, {1, 3, 150, 150}).front();
  // From dlib 20.0's compute_face_descriptor on the same pattern.
  const std::vector<float> expected = {-0.061729, 0.079287, 0.01423, -0.089305, 0.004216, 0.006468};
  EXPECT_THAT(std::vector({values[0], values[1], values[2], values[63], values[126], values[127]}),
              ::testing::Pointwise(::testing::FloatNear(1e-5), expected));
}

}  // namespace
}  // namespace likeness::test
