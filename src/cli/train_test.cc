// Real trainings, through the program.

#include <opencv2/core.hpp>

#include <csignal>
#include <format>
#include <ranges>

#include "image/codec.h"
#include "likeness/photo.h"
#include "testing/orl.h"
#include "testing/photos.h"
#include "testing/scenes.h"

namespace likeness::test {
namespace {

class Training : public WithOrl {
 protected:
  static Words Train(const std::string& method, const std::string& name, const Words& options) {
    Words words = {"train", method, "people", "--name", name};
    words.append_range(options);
    return words;
  }

  void ExpectFailure(Words arguments, const std::string& code, const std::string& text) {
    arguments.emplace_back("--json");
    const Json error = Run(arguments).Object()["error"];
    EXPECT_EQ(error["code"], code);
    EXPECT_THAT(error["message"], HasSubstr(text));
  }

  [[nodiscard]] fs::path Workshop(const std::string& name) const {
    return Path("models/.training") / name;
  }
};

class FromScratch : public Training, public ::testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(By, FromScratch, ::testing::Values("siamese", "triplet"),
                         [](const auto& method) { return method.param; });

TEST_P(FromScratch, BeatsItsUntrainedStartOnUnseenPeopleAndKeepsItsRate) {
  People("people", 1, 28);
  People("unseen", 29, 40);
  Do(Train(GetParam(), "start", {"--steps", "0"}));
  Words options = {"--steps", "80", "--people", "12"};
  if (GetParam() == "triplet")
    options.append_range(Words{"--mining", "batch-hard", "--learning-rate", "3e-4"});
  const Json summary = Do(Train(GetParam(), "mine", options));
  EXPECT_LT(summary["export_difference"], 1e-4);
  EXPECT_FALSE(fs::exists(Workshop("mine")));
  EXPECT_THAT(Bytes(summary["report"].get<std::string>()),
              AllOf(HasSubstr("<polyline"), HasSubstr("Validation loss")));

  const Json start = Do({"evaluate", "unseen", "--model", "start"});
  const Json trained = Do({"evaluate", "unseen", "--model", "mine"});
  EXPECT_LT(trained["equal_error_rate"], start["equal_error_rate"]);
  const Json& decisions = trained["verify"];
  EXPECT_GT(decisions["true_accepts"], 0);
  EXPECT_LE(decisions["false_accepts"], decisions["false_accept_rate"].get<double>() * 6600);

  Do({"enroll", "Ann", Orl(29) / "1.pgm", "--model", "mine"});
  // So few people can vouch for no more.
  environment["LIKENESS_FALSE_ACCEPT_RATE"] = "0.1";
  EXPECT_EQ(Do({"identify", Orl(29) / "1.pgm"})["faces"][0]["person"], "Ann");
  EXPECT_EQ(Do({"identify", Orl(30) / "1.pgm"})["faces"][0]["person"], nullptr);
  const std::vector<float> embedding =
      Do({"embed", Orl(30) / "1.pgm", "--model", "mine"})["faces"][0]["embedding"];
  EXPECT_THAT(embedding, SizeIs(128));
  EXPECT_NEAR(cv::norm(embedding), 1, 1e-4);
  EXPECT_EQ(Do({"calibrate", "unseen"})["people"], 12);
}

TEST_F(Training, AStoppedRunResumesToTheSamePack) {
  People("people", 1, 12, 3);
  Put("people/s1/wall.jpg", EncodeJpeg(cv::Mat::zeros(100, 100, CV_8UC3)));
  const Words options = {"--steps", "100", "--people", "4", "--mining", "batch-hard"};
  const Json whole = Do(Train("triplet", "whole", options));

  Background run = Launch(Train("triplet", "parts", options));
  ASSERT_TRUE(run.Shows("step 40 of 100"));
  run.Signal(SIGINT);
  const Ran stopped = run.Finish();
  EXPECT_EQ(stopped.status, 2);
  EXPECT_THAT(stopped.err, HasSubstr("--resume"));
  EXPECT_EQ(fs::status(Workshop("parts")).permissions(), fs::perms::owner_all);
  EXPECT_THAT(Run({"models", "list"}).out, HasSubstr("parts: in training"));

  ExpectFailure(Train("triplet", "parts", options), "invalid_argument", "Add --resume");
  ExpectFailure(Train("siamese", "parts", {"--resume"}), "invalid_argument", "another method");
  ExpectFailure(Train("triplet", "parts", {"--resume", "--seed", "2"}), "invalid_argument",
                "--seed");
  const fs::path extra = Copy(Orl(1) / "9.pgm", "people/s1/9.pgm");
  ExpectFailure(Train("triplet", "parts", {"--resume"}), "invalid_data", "not as they were");
  fs::remove(extra);

  const Ran resumed = Run(Train("triplet", "parts", {"--resume", "--json"}));
  EXPECT_EQ(resumed.Object()["checks"], whole["checks"]);
  EXPECT_THAT(resumed.err, HasSubstr("wall.jpg"));
  EXPECT_TRUE(Bytes(Path("models/parts/embedder.onnx")) ==
              Bytes(Path("models/whole/embedder.onnx")));
}

TEST_F(Training, ADivergingRunKeepsItsLastGoodCheckpoint) {
  People("people", 1, 10, 2);
  const Words wild = {"--steps", "30", "--learning-rate", "1e9"};
  ExpectFailure(Train("triplet", "mine", wild), "training_diverged", "--learning-rate 0.002");
  EXPECT_FALSE(fs::exists(Path("models/mine")));
  EXPECT_EQ(Do(Train("triplet", "mine", {"--resume", "--learning-rate", "0.002"}))["steps"], 30);

  EXPECT_EQ(Code(Train("siamese", "other", wild)), "training_diverged");
  fs::resize_file(Workshop("other") / "checkpoint", 100'000);
  ExpectFailure(Train("siamese", "other", {"--resume"}), "invalid_data", "damaged");
  Do({"models", "remove", "other"});
  EXPECT_FALSE(fs::exists(Workshop("other")));
}

TEST_F(Training, EndsEarlyForWantOfTimeOrGain) {
  People("people", 1, 10, 2);
  EXPECT_EQ(Do(Train("triplet", "a", {"--steps", "9000000", "--minutes", "0.01"}))["ending"],
            "out_of_time");
  const Json plateau = Do(Train("triplet", "b", {"--steps", "600", "--patience", "1"}));
  EXPECT_EQ(plateau["ending"], "no_gain");
  EXPECT_LT(plateau["best_step"], plateau["steps"]);
}

TEST_F(Training, RefusesWhatCannotWorkAndKeepsNothing) {
  People("people", 1, 9, 2);
  People("people", 10, 20, 1);
  ExpectFailure(Train("triplet", "mine", {}), "invalid_data", "needs 10 people with 2 photos");
  EXPECT_FALSE(fs::exists(Workshop("mine")));
  ExpectFailure(Train("triplet", "dlib", {}), "model_exists", "already");
  ExpectFailure(Train("triplet", "../up", {}), "invalid_name", "../up");
  ExpectFailure(Train("triplet", "mine", {"--resume"}), "invalid_argument", "no checkpoint");
  ExpectFailure(Train("triplet", "mine", {"--layers", "2"}), "invalid_argument", "--from");
  ExpectFailure(Train("triplet", "mine", {"--margin", "nan"}), "invalid_argument", "--margin");
  ExpectFailure(Train("liveness", "mine", {}), "invalid_data", "live/ and attack/");
  Do({"models", "add", "mobile", Shared("models/MobileFaceNet.onnx"), "--mean", "0", "--std", "1"});
  ExpectFailure(Train("triplet", "mine", {"--from", "mobile"}), "invalid_model", "fine-tuned");
}

TEST_F(Training, AHeadOnAFrozenTwinIsThePacksScoreAndServesItsGalleries) {
  People("people", 1, 12, 3);
  Do({"enroll", "Ann", Orl(30) / "1.pgm", "--model", "standard"});
  Do(Train("siamese", "head", {"--from", "standard", "--steps", "60"}));
  const Json head = Json::parse(Bytes(Path("models/head/scoring.json")))["comparator"];
  const auto unit = [&](const fs::path& photo) {
    std::vector<double> values = Do({"embed", photo, "--model", "head"})["faces"][0]["embedding"];
    cv::normalize(values, values);
    return values;
  };
  double logit = head["bias"];
  for (const auto [weight, a, b] :
       std::views::zip(head["weights"].get<std::vector<double>>(), unit(Orl(30) / "1.pgm"),
                       unit(Orl(30) / "2.pgm"))) {
    logit -= weight * std::abs(a - b);
  }
  const Json verified = Do({"verify", Orl(30) / "1.pgm", Orl(30) / "2.pgm", "--model", "head"});
  // Verification adds the mirror images, which brings one person's photos a little closer.
  EXPECT_NEAR(verified["score"], logit + 2, 2);
  EXPECT_EQ(Do({"identify", Orl(30) / "2.pgm", "--model", "head"})["faces"][0]["person"], "Ann");
  EXPECT_EQ(Do({"identify", Orl(31) / "2.pgm", "--model", "head"})["faces"][0]["person"], nullptr);
}

TEST_F(Training, FineTuningSaysWhenItMadeThingsWorse) {
  People("people", 1, 10, 6);
  const Ran ran = Run(Train("triplet", "tuned",
                            {"--from", "standard", "--layers", "20", "--steps", "8", "--people",
                             "2", "--learning-rate", "20", "--margin", "2"}));
  EXPECT_THAT(ran.out, HasSubstr("Training made things worse: keep using standard")) << ran.err;
  EXPECT_THAT(Do({"embed", Hopper(), "--model", "tuned"})["faces"][0]["embedding"], SizeIs(512));
}

// The head, as if printed on a white card and held up in its place.
cv::Mat OnACard(const cv::Mat& photo) {
  const cv::Mat shown = photo.clone();
  const cv::Rect print(55, 40, 140, 170);
  shown(print - cv::Point(20, 20) + cv::Size(40, 40)).setTo(240);
  photo(print).copyTo(shown(print));
  return shown;
}

TEST_F(Training, LivenessForTheDlibPackGuardsAGate) {
  // Loose files, so that only their faces tell whose they are.
  for (const char* person : {"Colin_Powell", "George_W_Bush", "Tony_Blair", "Gerhard_Schroeder",
                             "Donald_Rumsfeld", "Ariel_Sharon", "Hugo_Chavez"}) {
    for (const fs::path& photo :
         ListPhotos(Shared("data/lfw/images") / person) | std::views::take(9)) {
      Copy(photo, "people/live" / photo.filename());
      Put("people/attack" / photo.filename(), EncodeJpeg(OnACard(Pixels(photo))));
    }
  }
  const Json summary = Do(Train("liveness", "site", {"--from", "dlib", "--steps", "80"}));
  EXPECT_LT(summary["error_after"], 0.15);
  EXPECT_LT(summary["training"]["people"].size(), 20);

  const cv::Mat face = Pixels(ListPhotos(Shared("data/lfw/images/Jean_Chretien")).front());
  Do({"enroll", "Ann", Put("ann.jpg", EncodeJpeg(face)), "--model", "dlib"});
  const auto watch = [&](const std::string& folder, const cv::Mat& still) {
    for (int i = 10; i < 25; ++i) Put(std::format("{}/{}.jpg", folder, i), EncodeJpeg(still));
    return Decisions(Run({"gate", "--camera", folder, "--model", "site", "--json"}));
  };
  EXPECT_THAT(watch("live", face), ElementsAre("match Ann"));
  EXPECT_THAT(watch("card", OnACard(face)), ElementsAre(::testing::StartsWith("spoof")));
}

}  // namespace
}  // namespace likeness::test
