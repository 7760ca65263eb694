// evaluate, raw thresholds, calibrate and gallery check.

#include "gallery/store.h"
#include "testing/photos.h"
#include "testing/program.h"

namespace likeness::test {
namespace {

class Measures : public WithProgram {
 protected:
  void SetUp() override {
    Copy(Astronaut(), "images/A/A_0001.jpg");
    Put("images/A/A_0002.jpg", *AsPhoto(AlteredAstronaut()).Read());
    Copy(Hopper(), "images/B/B_0001.jpg");
    Put("images/B/B_0002.jpg", *AsPhoto(cv::Mat(200, 200, CV_8UC3, cv::Scalar::all(128))).Read());
  }

  const std::string first = "images/A/A_0001.jpg";
  const std::string second = "images/A/A_0002.jpg";
};

TEST_F(Measures, EvaluateDropsNoPair) {
  Put("pairs.txt", "3 1\nA 1 2\nA 1 B 1\nA 2 1\nB 1 A 2\nB 1 2\nA 1 B 2\n");
  const Json report = Do({"evaluate", "--pairs", "pairs.txt", "--images", "images"});
  EXPECT_NEAR(report["accuracy"], 4.0 / 6, 1e-6);
  EXPECT_EQ(report["failed_pairs"], 2);
  EXPECT_EQ(report["verify"]["true_accepts"], 2);
  fs::remove(Path("images/B/B_0002.jpg"));
  EXPECT_EQ(Run({"evaluate", "--pairs", "pairs.txt", "--images", "images"}).status, 2);
}

TEST_F(Measures, EvaluateScoresAsVerifyDoes) {
  const Json report = Do({"evaluate", "images"});
  EXPECT_EQ(report["pairs"], 6);
  EXPECT_EQ(report["failed_photos"], 1);
  EXPECT_EQ(report["operating_points"][0]["true_accept_rate"], 0.5);
  EXPECT_EQ(report["operating_points"][0]["extrapolated"], true);
  EXPECT_NEAR(report["curve"][1]["threshold"], Do({"verify", second, first})["score"], 1e-5);
}

TEST_F(Measures, TheCacheIsPrivateFollowsTheBytesAndClears) {
  const fs::path cache = Path("home/.cache/likeness/embeddings.db");
  Json fresh = Do({"evaluate", "images", "--no-cache"});
  EXPECT_FALSE(fs::exists(cache));
  fs::remove(cache.parent_path());
  EXPECT_EQ(Do({"evaluate", "images"}), fresh);
  EXPECT_EQ(fs::status(cache).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(fs::status(cache.parent_path()).permissions(), fs::perms::owner_all);
  fresh["cached_photos"] = 4;
  EXPECT_EQ(Do({"evaluate", "images"}), fresh);

  Put("images/B/B_0002.jpg", *AsPhoto(HopperHead()).Read());
  const Json changed = Do({"evaluate", "images"});
  EXPECT_EQ(changed["cached_photos"], 3);
  EXPECT_EQ(changed["failed_photos"], 0);

  Put(cache, std::string(5000, 'x'));
  const Ran damaged = Run({"evaluate", "images", "--json"});
  EXPECT_EQ(damaged.Object()["curve"], changed["curve"]);
  EXPECT_THAT(damaged.err, HasSubstr("likeness cache clear"));
  EXPECT_EQ(Do({"cache", "clear"})["bytes"], 5000);
  EXPECT_TRUE(fs::is_empty(cache.parent_path()));
}

TEST_F(Measures, TheReportStandsAloneAndKeepsNamesAsText) {
  const std::string name = "<img src=x onerror=alert(1)>";
  fs::rename(Path("images/B"), Path("images") / name);
  Put("groups.csv", "person,group\nA,<script>\n");
  Do({"evaluate", "images", "--groups", "groups.csv", "--report", "out/report.html"});
  const std::string page = Bytes(Path("out/report.html"));
  EXPECT_THAT(page, AllOf(HasSubstr("DET curve"), HasSubstr("data:image/jpeg;base64,"),
                          HasSubstr("&lt;img src=x"), HasSubstr("&lt;script")));
  EXPECT_THAT(page, AllOf(Not(HasSubstr(name)), Not(HasSubstr("<script")), Not(HasSubstr("://")),
                          Not(HasSubstr("nan,"))));
  EXPECT_EQ(fs::status(Path("out/report.html")).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(Code({"evaluate", "images", "--report", "groups.csv"}), "invalid_argument");
}

TEST_F(Measures, VerifyTakesAMetricAndARawThreshold) {
  const auto embed = [&](const std::string& photo) {
    return Do({"embed", photo, "--main-face"})["faces"][0]["embedding"].get<std::vector<float>>();
  };
  const float distance = Measure(Metric::kManhattan, embed(first), embed(second));
  const auto verify = [&](const char* metric, float threshold) {
    return Run({"verify", first, second, "--json", "--metric", metric, "--threshold",
                std::to_string(threshold)});
  };
  const Ran near = verify("manhattan", distance + 0.001F);
  EXPECT_EQ(near.status, 0);
  EXPECT_NEAR(near.Object()["distance"], distance, 1e-4);
  EXPECT_EQ(near.Object()["false_accept_rate"], nullptr);
  EXPECT_EQ(verify("manhattan", distance - 0.001F).status, 1);
  EXPECT_EQ(verify("cosine", 0.9F).status, 0);
  EXPECT_FALSE(verify("cosine", 0.9F).Object().contains("distance"));
  EXPECT_EQ(Run({"verify", first, second, "--threshold", "2"}).status, 1);
  Do({"enroll", "A", first});
  EXPECT_LT(Do({"verify", "--person", "A", second, "--metric", "euclidean", "--threshold",
                "0.6"})["distance"],
            0.6);
  EXPECT_EQ(Code({"verify", first, second, "--metric", "euclidean"}), "invalid_argument");
  EXPECT_EQ(Code({"verify", first, second, "--metric", "euclidean", "--threshold", "nan"}),
            "invalid_argument");
}

TEST_F(Measures, GalleryCheckListsWhatWasForced) {
  Do({"enroll", "A", first, second});
  const Json clean = Do({"gallery", "check"});
  EXPECT_EQ(clean["threshold"], Do({"identify", first})["faces"][0]["threshold"]);
  EXPECT_THAT(Run({"gallery", "check"}).out,
              AllOf(HasSubstr("once in 100 searches"), HasSubstr("No look-alikes")));

  Do({"enroll", "A", Hopper(), "--force"});
  Do({"enroll", "B", Put("tiny.png", *AsPhoto(Scaled(HopperHead(), 0.36)).Read()), "--force"});
  const Json found = Do({"gallery", "check"});
  ASSERT_THAT(found["look_alikes"], SizeIs(1));
  EXPECT_EQ(found["look_alikes"][0]["people"][1]["person"], "B");
  ASSERT_THAT(found["misfits"], SizeIs(1));
  EXPECT_EQ(found["misfits"][0]["sample"], Do({"people", "show", "A"})["enrolments"][2]["id"]);
  ASSERT_THAT(found["poor_samples"], SizeIs(1));
  EXPECT_EQ(found["poor_samples"][0]["flaw"], "too_small");
}

TEST_F(Measures, ACalibrationThatCannotBeUsedStopsDecisions) {
  Do({"enroll", "A", first, "--gallery", "door.db"});
  const auto store = OpenStore(Path("door.db"));
  store->Transact([&] { store->SetCalibration("{}"); });
  EXPECT_EQ(Code({"identify", first, "--gallery", "door.db"}), "not_calibrated");
  Do({"calibrate", "--reset", "--gallery", "door.db"});
  EXPECT_EQ(Do({"identify", first, "--gallery", "door.db"})["faces"][0]["person"], "A");
}

class Calibration : public WithProgram {
 protected:
  void SetUp() override {
    REQUIRE_SHARED();
    environment["LIKENESS_MODELS"] = BuiltModels();
    for (const PersonPhotos& person : ListPeoplePhotos(Shared("data/orl"))) {
      photos.push_back(person.photos);
      for (int i = 0; i < 4 && photos.size() <= 20; ++i) {
        Copy(person.photos[i], fs::path("site") / person.name / person.photos[i].filename());
      }
    }
  }

  double Threshold(const char* rate) {
    return Do({"identify", photos[30][1], "--false-accept-rate", rate})["faces"][0]["threshold"];
  }

  std::vector<std::vector<fs::path>> photos;
};

TEST_F(Calibration, LoosensOnlyAsFarAsItsDataAndCanBeUndone) {
  Do({"enroll", "Unseen", photos[30][0]});
  const double lax = Threshold("0.01");
  const double strict = Threshold("1e-7");
  EXPECT_EQ(Do({"calibrate", "site", "--dry-run"})["people"], 20);
  EXPECT_EQ(Threshold("0.01"), lax);

  const Json report = Do({"calibrate", "site"});
  EXPECT_THAT(report["set_aside"], IsEmpty());
  EXPECT_LT(Threshold("0.01"), lax - 0.05);
  EXPECT_GE(Threshold("1e-7"), strict);
  const Json check = Do({"gallery", "check"});
  EXPECT_EQ(check["calibration"]["photos"], 80);
  EXPECT_EQ(check["verify"]["threshold"], report["changes"][0]["after"]["threshold"]);
  EXPECT_EQ(
      Do({"verify", photos[30][0], photos[30][1], "--gallery", report["gallery"]})["threshold"],
      report["threshold"]);
  EXPECT_FALSE(fs::exists(Path("home/.cache/likeness/embeddings.db")));

  EXPECT_EQ(Do({"calibrate", "--reset"})["reset"], true);
  EXPECT_EQ(Threshold("0.01"), lax);
}

TEST_F(Calibration, SetsWrongLabelsAsideAndReachesARunningEngine) {
  const double clean = Do({"calibrate", "site", "--dry-run"})["threshold"];
  Copy(photos[0][9], "site/again/1.pgm");
  Copy(photos[1][9], fs::path("site") / photos[2][0].parent_path().filename() / "wrong.pgm");
  Engine engine(
      {.gallery = Path("door.db"), .models_folder = BuiltModels(), .false_accept_rate = 0.01});
  engine.Enroll("Unseen", {photos[30][0]});
  const float before = engine.Identify(photos[30][1]).at(0).threshold.score;

  const Json report = Do({"calibrate", "site", "--gallery", "door.db"});
  EXPECT_THAT(report["set_aside"], SizeIs(2));
  EXPECT_NEAR(report["threshold"], clean, 0.01);
  EXPECT_LT(engine.Identify(photos[30][1]).at(0).threshold.score, before);
}

}  // namespace
}  // namespace likeness::test
