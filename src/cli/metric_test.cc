// `train metric`, through the program.

#include <opencv2/core.hpp>

#include <format>
#include <numbers>
#include <random>

#include "face/descriptors.h"
#include "face/gabor.h"
#include "testing/orl.h"

namespace likeness::test {
namespace {

// Packs hold a PCA of these, and would score wrongly if they changed.
TEST(Descriptors, StayTheSameAndIgnoreMirroring) {
  cv::Mat_<cv::Vec3b> face(kDescribedSide, kDescribedSide);
  face.forEach([](cv::Vec3b& pixel, const int* at) {
    for (int c = 0; c < 3; ++c)
      pixel[c] = ((at[1] * at[1] * (c + 1) / 9) + (at[0] * at[1] / 5) + (at[0] * 3)) % 256;
  });
  cv::Mat mirrored;
  cv::flip(face, mirrored, 1);
  const std::map<std::string, std::pair<int, double>> expected = {{"hsv", {1280, 0.443}},
                                                                  {"lbp", {10620, -0.462}},
                                                                  {"tplbp", {8192, 0.256}},
                                                                  {"sift", {12544, -1.16}},
                                                                  {"gabor", {3920, 3.152}}};
  for (const auto& [name, values] : expected) {
    const Eigen::RowVectorXf descriptor = DescribeFace(name, face);
    ASSERT_EQ(descriptor.size(), values.first);
    const Eigen::ArrayXf places =
        Eigen::ArrayXf::LinSpaced(values.first, 0, static_cast<float>(values.first - 1));
    EXPECT_NEAR(descriptor.dot(places.sin().matrix()), values.second, 0.02) << name;
    EXPECT_EQ(descriptor, DescribeFace(name, mirrored));
    EXPECT_TRUE(DescribeFace("sqrt-" + name, face).cwiseAbs2().isApprox(descriptor));
  }
}

TEST(Descriptors, OfAFlatFaceAreAsWorkedByHand) {
  const cv::Mat red(kDescribedSide, kDescribedSide, CV_8UC3, cv::Scalar(200, 0, 0));
  const auto only_bin = [&](const std::string& name, int first, int bins) {
    int bin = 0;
    EXPECT_NEAR(DescribeFace(name, red).segment(first, bins).maxCoeff(&bin), 1, 1e-5);
    return bin;
  };
  EXPECT_EQ(only_bin("hsv", 0, 16), 0);
  EXPECT_EQ(only_bin("hsv", 32 * 16, 8), 7);
  EXPECT_EQ(only_bin("hsv", 32 * 24, 16), 12);
  EXPECT_EQ(only_bin("lbp", 0, 59), 57);  // All eight bits: the last uniform code.
  EXPECT_EQ(only_bin("tplbp", 0, 256), 0);
}

TEST(Descriptors, GaborFiltersAnswerTheirOwnWave) {
  // Of 8 pixels, along x: the first direction of the third wavelength. Half of it is at +1/8.
  cv::Mat_<float> wave(112, 112);
  wave.forEach([](float& pixel, const int* at) {
    pixel = std::cos(static_cast<float>(at[1]) * std::numbers::pi_v<float> / 4);
  });
  const std::vector<cv::Mat> maps = GaborMagnitudes(wave + 3);
  EXPECT_NEAR(maps.at(16).at<float>(14, 14), 0.5, 0.01);
  EXPECT_NEAR(maps.at(20).at<float>(14, 14), 0, 0.01);
  EXPECT_NEAR(maps.at(32).at<float>(14, 14), 0, 0.01);
}

class Metrics : public WithProgram {
 protected:
  // A CSV of people whom only the first two of six values tell apart.
  std::string Features(const std::string& file, int first, int people) {
    std::mt19937 random(first);
    std::normal_distribution<double> normal;
    std::string text = "person,v1,v2,v3,v4,v5,v6\n";
    for (int person = first; person < first + people; ++person) {
      const double x = normal(random);
      const double y = normal(random);
      for (int i = 0; i < 4; ++i) {
        text += std::format("p{},{},{},7", person, x + (normal(random) / 20),
                            y + (normal(random) / 20));
        for (int noise = 0; noise < 3; ++noise) text += std::format(",{}", 2 * normal(random));
        text += "\n";
      }
    }
    return Put(file, text);
  }
};

TEST_F(Metrics, AFeatureMatrixGivesAPackForFeatures) {
  const std::string training = Features("training.csv", 0, 100);
  const std::string unseen = Features("unseen.csv", 100, 60);
  const double cosine = Do({"evaluate", unseen})["equal_error_rate"];
  for (const std::string learner : {"kissme", "itml", "sub-sml"}) {
    const Json summary = Do({"train", "metric", training, "--name", learner, "--learner", learner});
    EXPECT_EQ(summary["parts"][0]["dimensions"], 5);
    EXPECT_LT(summary["error_after"], summary["error_before"]);
    EXPECT_LT(Do({"evaluate", unseen, "--model", learner})["equal_error_rate"], cosine / 2)
        << learner;
  }
  EXPECT_THAT(Run({"verify", Hopper(), Hopper(), "--model", "itml"}).err,
              HasSubstr("ready features"));
  EXPECT_THAT(Run({"models", "list"}).out, HasSubstr("itml: itml on features"));
}

TEST_F(Metrics, RefusesWhatCannotWorkAndOverwritesNothing) {
  const std::string data = Features("data.csv", 0, 20);
  const auto code = [&](const std::string& source, Words options) {
    options.insert(options.begin(), {"train", "metric", source, "--name", "mine"});
    return Code(options);
  };
  for (const Words& options : {Words{"--learner", "lmnn"},
                               {"--descriptors", "gabor"},
                               {"--descriptors", "lbp"},
                               {"--dimensions", "0"},
                               {"--slack-weight", "2"},
                               {"--regularization", "nan"},
                               {"--report", "data.csv"}}) {
    EXPECT_EQ(code(data, options), "invalid_argument") << options[0];
  }
  EXPECT_THAT(Bytes(data), ::testing::StartsWith("person,"));
  EXPECT_EQ(code(data, {"--from", "dlib"}), "model_mismatch");
  EXPECT_EQ(code(Features("few.csv", 0, 9), {}), "invalid_data");
  EXPECT_EQ(code(Put("nan.csv", Bytes(data) + "p0,1,nan,3,4,5,6\n"), {}), "invalid_data");
  EXPECT_FALSE(fs::exists(Path("models/mine")));
}

class MetricsOfPhotos : public WithOrl {};

TEST_F(MetricsOfPhotos, DescriptorsGiveAPackThatEveryCommandTakes) {
  People("people", 1, 28);
  People("unseen", 29, 40);
  const Json summary =
      Do({"train", "metric", "people", "--name", "classic", "--dimensions", "100"});
  ASSERT_THAT(summary["parts"], SizeIs(4));
  EXPECT_EQ(summary["parts"][1]["converged"], true);
  Do({"train", "metric", "people", "--name", "plain", "--descriptors", "hsv", "--learner",
      "euclidean"});
  const Json result = Do({"evaluate", "unseen", "--model", "classic"});
  EXPECT_LT(result["equal_error_rate"],
            0.6 * Do({"evaluate", "unseen", "--model", "plain"})["equal_error_rate"].get<double>());
  EXPECT_GT(result["verify"]["true_accepts"], 0);
  EXPECT_LE(result["verify"]["false_accepts"],
            result["verify"]["false_accept_rate"].get<double>() * 6600);

  EXPECT_EQ(Do({"verify", Orl(30) / "1.pgm", Orl(30) / "1.pgm", "--model", "classic"})["match"],
            true);
  EXPECT_EQ(Run({"verify", Orl(30) / "1.pgm", Orl(31) / "1.pgm", "--model", "classic"}).status, 1);
  Do({"enroll", "Ann", Orl(30) / "1.pgm", Orl(30) / "3.pgm", "--model", "classic", "--force"});
  EXPECT_EQ(Do({"identify", Orl(30) / "1.pgm"})["faces"][0]["person"], "Ann");
  EXPECT_EQ(Do({"identify", Orl(31) / "1.pgm", "--neighbours", "3"})["faces"][0]["person"],
            nullptr);
}

TEST_F(MetricsOfPhotos, APairListOnEmbeddingsServesThatPacksGalleries) {
  std::string list = "a,b,same\n";
  for (int person = 1; person <= 24; ++person) {
    for (const int photo : {2, 3}) {
      const std::string first = Orl(person) / "1.pgm";
      list += std::format("{},{}/{}.pgm,1\n", first, Orl(person).string(), photo);
      list +=
          std::format("{},{}/{}.pgm,0\n", first, Orl(1 + ((person + photo) % 24)).string(), photo);
    }
  }
  Do({"enroll", "Ann", Orl(30) / "1.pgm", "--model", "standard"});
  const Json summary = Do({"train", "metric", Put("pairs.csv", list), "--name", "mine", "--from",
                           "standard", "--learner", "itml"});
  EXPECT_THAT(summary["training"]["people"], SizeIs(16));
  EXPECT_LE(summary["pairs"], 64);
  const auto name = [&](const fs::path& photo) {
    return Do({"identify", photo, "--model", "mine"})["faces"][0]["person"];
  };
  EXPECT_EQ(name(Orl(30) / "1.pgm"), "Ann");
  EXPECT_EQ(name(Orl(31) / "1.pgm"), nullptr);
}

TEST_F(MetricsOfPhotos, NeighboursOutvoteTheNearestSample) {
  Do({"enroll", "One", Orl(1) / "1.pgm"});
  Do({"enroll", "Many", Orl(1) / "3.pgm", Orl(1) / "7.pgm", "--force"});
  const auto name = [&](const char* k) {
    return Do({"identify", Orl(1) / "1.pgm", "--neighbours", k})["faces"][0]["person"];
  };
  EXPECT_EQ(name("1"), "One");
  EXPECT_EQ(name("3"), "Many");
  EXPECT_EQ(Code({"identify", Hopper(), "--neighbours", "0"}), "invalid_argument");
}

}  // namespace
}  // namespace likeness::test
