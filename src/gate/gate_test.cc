#include "likeness/gate.h"

#include "gate/throttle.h"
#include "gate/topics.h"
#include "testing/fixtures.h"

namespace likeness::test {
namespace {

TEST(Throttle, DoublesItsWaitUpToALimitAndForgets) {
  Throttle throttle({.memory = 100, .first_wait = 2, .longest_wait = 10, .first_slowed = 3});
  std::vector<double> waits;
  for (const double now : {0, 1, 2, 10, 20, 30}) waits.push_back(throttle.Strike("a", now));
  EXPECT_THAT(waits, ElementsAre(0, 0, 2, 4, 8, 10));
  EXPECT_TRUE(throttle.Holds("a", 39));
  EXPECT_FALSE(throttle.Holds("a", 40));
  EXPECT_FALSE(throttle.Holds("b", 39));
  EXPECT_EQ(throttle.Strike("a", 125), 0);
}

TEST(Topics, KeepADoorsNameInOneLevel) {
  EXPECT_EQ(Topics("Front door").open, "likeness/Front door/open");
  EXPECT_EQ(Topics("a/+/#").badge, "likeness/a%2F%2B%2F%23/badge");
}

class Config : public InFolder {
 protected:
  std::string WhyRefused(const std::string& toml) {
    return Refusal(ErrorCode::kInvalidArgument, [&] {
      for (const DoorSettings& door : ReadGateConfig(Put("gate.toml", toml)).doors) door.Check();
    });
  }
};

TEST_F(Config, GivesEachDoorTheCommonSettingsAndThenTheOverrides) {
  const GateConfig config = ReadGateConfig(Put("site/gate.toml", R"(
    gallery = "g.db"
    false_accept_rate = 1e-5
    keep_days = 30
    [[doors]]
    door = "in"
    camera = 0
    zone = [0.25, 0, 0.5, 1]
    liveness = false
    [[doors]]
    door = "out"
    camera = "clip.mp4"
    mode = "badge+face"
    badges = "stdin"
    keep-days = 7
  )"),
                                           {{"min-face", "80"}});
  EXPECT_EQ(config.engine.gallery, Path("site/g.db"));
  EXPECT_EQ(config.engine.false_accept_rate, 1e-5);
  ASSERT_THAT(config.doors, SizeIs(2));
  const DoorSettings& in = config.doors[0];
  const DoorSettings& out = config.doors[1];
  EXPECT_EQ(std::tuple(in.camera, in.keep_days, in.liveness, in.min_face, in.badges),
            std::tuple("0", 30, false, 80, BadgeInput::kNone));
  EXPECT_EQ(in.zone.value_or(Box()).x, 0.25);
  EXPECT_EQ(std::tuple(out.camera, out.keep_days, out.liveness, out.min_face, out.mode),
            std::tuple(Path("site/clip.mp4").string(), 7, true, 80, Mode::kBadgeAndFace));
}

TEST_F(Config, NamesEachMistakeAndNoPassword) {
  EXPECT_THAT(WhyRefused("camera = 0\nlivenes = false"), HasSubstr("line 2, livenes"));
  EXPECT_THAT(WhyRefused("camera = 0\nliveness = 'of'"), HasSubstr("neither on nor off"));
  EXPECT_THAT(WhyRefused("camera = 0\nkeep_days = 0"), HasSubstr("keep-days"));
  EXPECT_THAT(WhyRefused("camera = 0\nfps = nan"), HasSubstr("fps"));
  EXPECT_THAT(WhyRefused("[[doors]]\ngallery = 'a'"), HasSubstr("no such setting here"));
  EXPECT_THAT(WhyRefused("mode = 'badge'\nbadges = 'none'"), HasSubstr("gets none"));
  EXPECT_THAT(WhyRefused("camera = rtsp://a:s3cret@b"),
              AllOf(HasSubstr("line 1"), Not(HasSubstr("s3cret"))));
}

TEST(Deployment, TheUnitTheSampleAndTheGuideAgree) {
  const GateConfig config = ReadGateConfig(Source("deploy/gate.toml"));
  config.doors.at(0).Check();
  for (const char* file : {"deploy/likeness-gate.service", "docs/turnstile.md"}) {
    EXPECT_THAT(Bytes(Source(file)),
                AllOf(HasSubstr("LIKENESS_GALLERY=" + config.engine.gallery.string()),
                      HasSubstr("LIKENESS_MODELS=" + config.engine.models_folder.string()),
                      HasSubstr("/opt/likeness/build/bin/likeness"),
                      HasSubstr("--config /etc/likeness/gate.toml")));
  }
}

}  // namespace
}  // namespace likeness::test
