// The gate's decisions, on real video.

#include <SQLiteCpp/SQLiteCpp.h>
#include <opencv2/core.hpp>

#include "core/calendar.h"
#include "testing/photos.h"
#include "testing/scenes.h"
#include "video/source.h"

namespace likeness::test {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::StartsWith;

cv::Mat Screen() { return Pixels(Shared("data/liveness/image_F2.jpg")); }

// Two people in one frame, at these sizes.
Scene SideBySide(const Scene& left, double left_scale, const Scene& right, double right_scale) {
  Scene scene;
  for (std::size_t i = 0; i < left.size(); ++i) {
    const cv::Mat canvas = cv::Mat::zeros(720, 1100, CV_8UC3);
    int x = 0;
    for (const auto& [frame, scale] : {std::pair(left[i], left_scale), {right[i], right_scale}}) {
      const cv::Mat part = Scaled(frame.colRange(140, 500), scale);
      part.copyTo(canvas(cv::Rect({x, 0}, part.size())));
      x = 550;
    }
    scene.push_back(canvas);
  }
  return scene;
}

TEST_F(AtTheDoor, APersonIsGrantedOnceAndSoonAndNobodyElseIs) {
  const Json event = Watch(Clip("yes")).Object();
  EXPECT_EQ(event["decision"], "granted");
  EXPECT_EQ(event["person"], "Ann");
  EXPECT_LT(event["frame"], 15);
  EXPECT_GT(event["liveness"], 0.5);
  EXPECT_EQ(event["false_accept_rate"], 0.001);
  // Several looks share the rate, so each must pass a higher threshold than one photo.
  EXPECT_GT(event["threshold"].get<double>() - 0.01,
            Do({"identify", Record(Frames("yes")) / "0.jpg"})["faces"][0]["threshold"]);

  EXPECT_THAT(Decisions(Watch(Clip("book"))), ElementsAre("unknown"));
  EXPECT_THAT(Decisions(Watch(Clip("walk"))), ElementsAre("unknown"));
  EXPECT_THAT(Decisions(Watch(Shared("data/videos/one-by-one-person-detection.mp4"))),
              Not(Contains(StartsWith("match"))));
}

TEST_F(AtTheDoor, EachApproachGetsOneDecision) {
  const Scene ann = Frames("yes");
  EXPECT_THAT(Decisions(Watch(Record(ann + ann + Nobody(3) + ann + Nobody(15) + ann))),
              ElementsAre("match Ann", "match Ann"));
}

TEST_F(AtTheDoor, AFaceThatTakesAnothersPlaceInheritsNothing) {
  Do({"enroll", "Bea", "--camera", Clip("book")});
  const Scene scene = Frames("yes") + Frames("walk") + Frames("again");
  EXPECT_THAT(Decisions(Watch(Record(scene))), ElementsAre("match Ann", "match Bea", "match Ann"));

  Do({"people", "remove", "Bea"});
  const fs::path video = RecordVideo(scene);
  Json spans;
  const Json tracks = Do({"identify", video, "--liveness"})["tracks"];
  for (const Json& track : tracks)
    spans.push_back({track["person"], track["start"], track["end"], track["live"]});
  EXPECT_EQ(spans,
            Json::parse(R"([["Ann", 0, 1.9, true], [null, 2, 3.9, true], ["Ann", 4, 5.9, true]])"));
}

TEST_F(AtTheDoor, OnlyTheNearestFaceInTheZoneIsDecidedOn) {
  const Scene ann_behind = SideBySide(Frames("walk"), 1.5, Frames("yes"), 0.9);
  const fs::path queue = Record(ann_behind);
  EXPECT_THAT(Decisions(Watch(queue)), ElementsAre("unknown"));
  EXPECT_THAT(Decisions(Watch(queue, {"--zone", "0.5,0,0.5,1"})), ElementsAre("match Ann"));
  EXPECT_THAT(Decisions(Watch(queue, {"--zone", "550,0,550,720"})), ElementsAre("match Ann"));
  EXPECT_THAT(Watch(queue, {"--min-face", "200"}).out, IsEmpty());
  EXPECT_THAT(Decisions(Watch(Record(ann_behind + SideBySide(Nobody(20), 1, Frames("yes"), 0.9)))),
              ElementsAre("unknown", "match Ann"));
}

TEST_F(AtTheDoor, APictureOfAnEnrolledPersonIsRefused) {
  Do({"enroll", "Shown", Shared("data/liveness/image_F2.jpg")});
  const fs::path screen = Record(Held(Screen()));
  EXPECT_THAT(Decisions(Watch(screen)), ElementsAre("spoof"));
  EXPECT_EQ(Do({"events"})["candidate"], "Shown");
  EXPECT_THAT(Decisions(Watch(screen, {"--liveness", "off"})), ElementsAre("match Shown"));
  EXPECT_THAT(Decisions(Watch(Record(Held(Screen()(cv::Rect(70, 170, 370, 400)), 50)))),
              ElementsAre("poor_image too_close"));
  EXPECT_THAT(Decisions(Watch(Record(SideBySide(
                  Frames("walk"), 1, Held(Scaled(Screen(), 1.2).rowRange(200, 768)), 1)))),
              Each(Not(StartsWith("match"))));
}

TEST_F(AtTheDoor, APictureThatTakesItsOwnersPlaceIsNotLive) {
  const cv::Mat live = Pixels(Shared("data/liveness/image_T1.jpg"));
  const cv::Mat print = Screen();
  Do({"enroll", "Bea", Shared("data/liveness/image_T1.jpg")});
  EXPECT_THAT(Decisions(Watch(Record(Held(live) + Held(print)))),
              ElementsAre("match Bea", "spoof"));
  EXPECT_THAT(
      Decisions(Watch(Record(Held(print, 5) + Held(live, 1) + Held(print, 5) + Held(live)))),
      ElementsAre("spoof"));
}

TEST_F(AtTheDoor, VerifyIdentifyAndEvaluateCheckLiveness) {
  const fs::path live = Copy(Shared("data/liveness/image_T1.jpg"), "set/live/1.jpg");
  const fs::path screen = Copy(Shared("data/liveness/image_F2.jpg"), "set/attack/1.jpg");
  EXPECT_EQ(Do({"verify", live, live, "--liveness"})["live"], true);
  const Ran shown = Run({"verify", screen, screen, "--liveness", "--json"});
  EXPECT_EQ(shown.status, 1);
  EXPECT_EQ(shown.Object()["reason"], "spoof");
  Do({"enroll", "Shown", screen});
  EXPECT_EQ(Run({"verify", "--person", "Shown", screen, "--liveness"}).status, 1);
  EXPECT_EQ(Do({"identify", screen})["faces"][0]["person"], "Shown");
  EXPECT_EQ(Do({"identify", screen, "--liveness"})["faces"][0]["person"], Json());

  Put("set/live/2.jpg", EncodeJpeg(Nobody(1)[0]));
  Copy(live, "set/attack/2.jpg");
  Copy(Shared("data/liveness/image_F1.jpg"), "set/attack/3.jpg");
  const Json report = Do({"evaluate", "--liveness", "set"});
  EXPECT_NEAR(report["apcer"], 1.0 / 3, 1e-6);
  EXPECT_EQ(report["bpcer"], 0.5);
  Copy(live, "set/misc/1.jpg");
  EXPECT_EQ(Code({"evaluate", "--liveness", "set"}), "invalid_data");
}

TEST_F(AtTheDoor, VerifyTakesAVideoWhoseTracksShareTheRate) {
  const Json alone = Do({"verify", "--person", "Ann", Clip("yes")});
  const Json second =
      Do({"verify", "--person", "Ann", RecordVideo(Frames("walk") + Frames("yes"))});
  EXPECT_EQ(second["match"], true);
  EXPECT_THAT(second["tracks"], SizeIs(2));
  EXPECT_GT(second["threshold"], alone["threshold"]);
  EXPECT_EQ(Run({"verify", "--person", "Ann", Clip("walk")}).status, 1);
  EXPECT_EQ(Code({"verify", "--person", "Ann", RecordVideo(Nobody(5))}), "no_face");
  EXPECT_EQ(Code({"identify", Put("cut.mkv", Bytes(Clip("yes")).substr(0, 90'000))}),
            "unreadable_video");
  EXPECT_EQ(Code({"identify", Put("text.mp4", "no video")}), "unreadable_video");
}

TEST_F(AtTheDoor, RepeatedRefusalsSlowTheDoorAcrossTracks) {
  const Scene stranger = Frames("walk") + Nobody(12);
  const Ran ran = Watch(
      Record(stranger + stranger + stranger + stranger + stranger + Nobody(100) + Frames("yes")));
  EXPECT_THAT(Decisions(ran), ElementsAre("unknown", "unknown", "unknown", "unknown",
                                          "not_allowed slowed", "match Ann"));
  EXPECT_THAT(ran.err, HasSubstr("must wait 4 s"));
}

TEST_F(AtTheDoor, SomeoneRefusedGetsAnotherTryOnlyWithAnotherLook) {
  const Scene before = Held(Pixels(Lfw("Abdullah_Gul", 1)), 80);
  EXPECT_THAT(Decisions(Watch(Record(before), {"--liveness", "off"})), ElementsAre("unknown"));
  const Scene after = Held(Pixels(Lfw("Abdullah_Gul", 9)), 40);
  EXPECT_THAT(Decisions(Watch(Record(before + after), {"--liveness", "off"})),
              ElementsAre("unknown", "unknown"));
}

TEST_F(AtTheDoor, APersonsRightsHold) {
  const auto after = [&](Words change) {
    change.insert(change.begin(), {"people", "set", "Ann"});
    Do(change);
    return Decisions(Watch(Clip("yes"), {"--door", "Front door"})).at(0);
  };
  EXPECT_EQ(after({"--suspend"}), "not_allowed Ann suspended");
  EXPECT_EQ(after({"--resume", "--valid-until", "2020-12-31"}), "not_allowed Ann expired");
  EXPECT_EQ(after({"--valid-until", Today(), "--doors", "lab"}), "not_allowed Ann wrong_door");
  EXPECT_EQ(after({"--doors", "lab, Front door"}), "match Ann");
  EXPECT_EQ(after({"--mode", "badge+face", "--badge", "7"}), "not_allowed Ann badge_needed");
}

TEST_F(AtTheDoor, ABadgeTellsTwinsApartAndNeedsItsOwnFace) {
  Do({"enroll", "Twin", "--camera", Clip("again"), "--force"});
  EXPECT_THAT(Decisions(Watch(Clip("yes"))), ElementsAre("ambiguous"));
  Do({"people", "set", "Twin", "--badge", "42", "--mode", "badge+face"});
  const Ran claimed = Watch(Clip("yes"), {}, "00042\r");
  EXPECT_THAT(Decisions(claimed), ElementsAre("match Twin"));
  EXPECT_EQ(claimed.Object()["false_accept_rate"], 0.0001);

  const Words strict = {"--mode", "badge+face"};
  EXPECT_THAT(Decisions(Watch(Clip("walk"), strict, "42\n")), ElementsAre("unknown"));
  EXPECT_THAT(Decisions(Watch(Clip("yes"), strict)), ElementsAre("not_allowed badge_needed"));
  EXPECT_THAT(Decisions(Watch(Record(Nobody(55) + Frames("yes")), strict, "42\n")),
              ElementsAre("poor_image no_face", "not_allowed badge_needed"));
  // One badge is one entry.
  EXPECT_THAT(Decisions(Watch(Record(Frames("yes") + Nobody(15) + Frames("yes")), strict, "42\n")),
              ElementsAre("match Twin", "not_allowed badge_needed"));
}

TEST_F(AtTheDoor, TheLogSaysWhyAndKeepsNoFaceUnlessAsked) {
  Watch(Clip("walk"));
  Watch(Clip("yes"), {"--door", "=back"});
  EXPECT_EQ(SQLite::Database(Path("gallery.db").string())
                .execAndGet("SELECT count(*) FROM event_faces")
                .getInt(),
            0);
  const Json grant = Do({"events", "--person", "Ann", "--since", "1h", "--until", Today()});
  for (const char* field : {"time", "door", "id", "score", "threshold", "quality", "liveness"}) {
    EXPECT_FALSE(grant.at(field).is_null()) << field;
  }
  EXPECT_EQ(Do({"events", "--door", "=back"}), grant);
  EXPECT_EQ(Do({"events", "--decision", "denied"}), Do({"events", "--reason", "unknown"}));
  EXPECT_THAT(Run({"events", "--until", "1h"}).out, IsEmpty());

  Do({"people", "rename", "Ann", "=1+1, \"A\""});
  EXPECT_THAT(Run({"events", "--csv"}).out,
              AllOf(StartsWith("\xEF\xBB\xBFtime,frame,decision,person,"),
                    HasSubstr(R"("granted","'=1+1, ""A""","match",,"'=back")")));
  Do({"people", "remove", grant["id"]});
  EXPECT_EQ(Do({"events", "--person", grant["id"]})["person"], Json());

  EXPECT_THAT(Watch(Clip("walk"), {"--keep-faces", "on"}).err, HasSubstr("nobody is enrolled"));
  EXPECT_THAT(Do({"detect", Do({"events", "--limit", "1", "--crops", "crops"})["crop"]})["faces"],
              SizeIs(1));
}

TEST_F(AtTheDoor, WhatCannotBeLoggedDoesNotOpen) {
  SQLite::Database other(Path("gallery.db").string(), SQLite::OPEN_READWRITE);
  other.exec("CREATE TRIGGER broken BEFORE INSERT ON events BEGIN SELECT raise(FAIL, 'full'); END");
  const Words relay = {"--on-grant", "/usr/bin/touch opened"};
  const Ran ran = Watch(Clip("yes"), relay);
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(Decisions(ran), ElementsAre("gallery_unusable"));
  EXPECT_FALSE(fs::exists(Path("opened")));
  other.exec("DROP TRIGGER broken");
  Watch(Clip("yes"), relay);
  EXPECT_TRUE(fs::exists(Path("opened")));
}

TEST_F(AtTheDoor, ABadFrameIsReportedAndPassedOver) {
  const fs::path frames = Record(Frames("yes"));
  Put(frames / "1.jpg", "broken");
  const Ran ran = Watch(frames);
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(Decisions(ran), ElementsAre("unreadable_image", "match Ann"));
}

TEST_F(AtTheDoor, AnnotateShowsTheDecisionAndSparesItsSource) {
  const fs::path video = RecordVideo(Frames("yes"));
  const std::string before = Bytes(video);
  EXPECT_EQ(Code({"gate", "--camera", video, "--annotate", video}), "invalid_argument");
  EXPECT_EQ(Bytes(video), before);

  Watch(video, {"--annotate", "seen.mp4"});
  EXPECT_EQ(fs::status(Path("seen.mp4")).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  Frame last;
  for (const auto seen = OpenRecording(Path("seen.mp4")); auto frame = seen->Next();) last = *frame;
  EXPECT_NEAR(last.moment.seconds, 1.9, 0.1);
  cv::Mat green;
  cv::inRange(last.picture->pixels(), cv::Scalar(0, 110, 30), cv::Scalar(40, 160, 90), green);
  EXPECT_GT(cv::countNonZero(green), 100);
}

TEST_F(AtTheDoor, EnrolmentFromACameraIsCheckedLikeAnyOther) {
  EXPECT_EQ(Do({"enroll", "Ann", "--camera", Clip("yes")})["samples"], 2);
  EXPECT_EQ(Code({"enroll", "Ann", "--camera", Clip("walk")}), "wrong_person");
  EXPECT_EQ(Code({"enroll", "Bea", "--camera", Record(Nobody(5))}), "no_face");
  EXPECT_EQ(Code({"enroll", "Bea", "--camera", Record(Held(Frames("walk")[0], 5) + Frames("yes"))}),
            "ambiguous_face");
  EXPECT_EQ(Code({"enroll", "Bea", "--camera", "absent.mp4"}), "camera_unavailable");
}

TEST_F(AtTheDoor, APackWithoutLivenessRunsOnlyWhenToldTo) {
  environment["LIKENESS_GALLERY"] = Path("dlib.db");
  EXPECT_THAT(Watch(Clip("yes")).err, HasSubstr("nobody is enrolled"));
  Do({"enroll", "Ann", "--camera", Clip("again"), "--model", "dlib"});
  EXPECT_EQ(Code({"gate", "--camera", Clip("yes")}), "no_liveness_model");
  EXPECT_EQ(Code({"identify", Hopper(), "--liveness"}), "no_liveness_model");
  EXPECT_THAT(Decisions(Watch(Clip("yes"), {"--liveness", "off"})), ElementsAre("match Ann"));
}

}  // namespace
}  // namespace likeness::test
