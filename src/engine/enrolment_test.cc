#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <format>

#include "core/collect.h"
#include "testing/fixtures.h"
#include "testing/photos.h"

namespace likeness::test {
namespace {

class Enrolment : public ForEachPack {
 protected:
  void SetUp() override {
    ForEachPack::SetUp();
    if (!IsSkipped()) engine = std::make_unique<Engine>(MakeEngine(GetParam(), file));
  }

  // The name, or else the reason.
  [[nodiscard]] std::string Who(const Photo& photo) const {
    const Identification result = engine->Identify(photo, FaceScope::kMain).at(0);
    return result.person ? result.person->name : std::string(ToString(result.reason));
  }

  std::string WhyRefused(ErrorCode code, const std::string& name,
                         const std::vector<Photo>& photos) {
    return Refusal(code, [&] { engine->Enroll(name, photos); });
  }

  const fs::path file = Path("gallery.db");
  const Photo altered = AsPhoto(AlteredAstronaut());
  std::unique_ptr<Engine> engine;
};
LIKENESS_FOR_EACH_PACK(Enrolment);

TEST_P(Enrolment, OnePhotoIsEnoughAndAStrangerIsUnknown) {
  engine->Enroll("Collins", {Astronaut()});
  EXPECT_EQ(Who(altered), "Collins");
  EXPECT_EQ(Who(Hopper()), "unknown");
  EXPECT_TRUE(engine->VerifyPerson("Collins", altered).match);
  EXPECT_FALSE(engine->VerifyPerson("Collins", Hopper()).match);
  Refusal(ErrorCode::kUnknownPerson,
          [&] { std::ignore = engine->VerifyPerson("Hopper", Hopper()); });
}

TEST_P(Enrolment, AFurtherPhotoJoinsAndRaisesTheThresholdAndARepeatedOneDoesNot) {
  const std::string id = engine->Enroll("Zoe\u0308", {Astronaut(), Astronaut()}).person.id;
  const float before = engine->VerifyPerson(id, altered).threshold.score;
  const Enrollment again = engine->Enroll("Zo\u00eb", {Astronaut(), altered});
  EXPECT_EQ(again.person.id, id);
  EXPECT_EQ(again.added, 1U);
  EXPECT_EQ(again.person.samples, 2U);
  EXPECT_GT(engine->VerifyPerson(id, altered).threshold.score, before);
}

TEST_P(Enrolment, IsAllOrNothing) {
  engine->Enroll("Hopper", {Hopper()});
  WhyRefused(ErrorCode::kUnreadableImage, "Collins", {Astronaut(), Put("bad.jpg", "x")});
  EXPECT_THAT(Gallery(file).People(), SizeIs(1));
}

TEST_P(Enrolment, PoorFacesAreRefusedWithTheReason) {
  cv::Mat blurred;
  cv::GaussianBlur(AstronautHead(), blurred, {}, 3.5);
  cv::Mat shaken;
  cv::blur(AstronautHead(), shaken, {13, 1});
  for (const auto& [pixels, reason] :
       {std::pair(Scaled(AstronautHead(), 0.43), "too small"), std::pair(blurred, "blurred"),
        std::pair(shaken, "blurred"), std::pair(cv::Mat(AstronautHead() / 10), "too dark")}) {
    EXPECT_THAT(WhyRefused(ErrorCode::kPoorImage, "Collins", {AsPhoto(pixels)}), HasSubstr(reason));
  }
  EXPECT_FALSE(fs::exists(file));
  engine->Enroll("Collins", {AsPhoto(blurred)}, {.force = true});
  EXPECT_TRUE(Gallery(file).Samples("Collins").at(0).forced);
}

TEST_P(Enrolment, ConflictsAreStoppedAndNamed) {
  EXPECT_THAT(WhyRefused(ErrorCode::kWrongPerson, "Collins", {Astronaut(), Hopper()}),
              AllOf(HasSubstr("grace_hopper.jpg"), HasSubstr("astronaut.png")));
  engine->Enroll("Collins", {Astronaut()});
  EXPECT_THAT(WhyRefused(ErrorCode::kWrongPerson, "Collins", {Hopper()}), HasSubstr("'Collins'"));
  // Two photos of the wrong person do not vouch for each other.
  WhyRefused(ErrorCode::kWrongPerson, "Collins", {Hopper(), AsPhoto(HopperHead())});
  EXPECT_THAT(WhyRefused(ErrorCode::kDuplicatePerson, "Eileen", {altered}), HasSubstr("'Collins'"));
  const std::vector<Person> people = Gallery(file).People();
  ASSERT_THAT(people, SizeIs(1));
  EXPECT_EQ(people[0].samples, 1U);
}

TEST_P(Enrolment, ForcedTwinsAreAmbiguousInASearchAndPassAClaim) {
  engine->Enroll("Collins", {Astronaut()});
  engine->Enroll("Twin", {AsPhoto(AstronautHead())}, {.force = true});
  EXPECT_EQ(Who(altered), "ambiguous");
  EXPECT_TRUE(engine->VerifyPerson("Twin", altered).match);
}

TEST_P(Enrolment, ChangesFromElsewhereAreInForceAtTheNextCall) {
  engine->Enroll("Hopper", {Hopper()});
  EXPECT_EQ(Who(altered), "unknown");
  MakeEngine(GetParam(), file).Enroll("Collins", {Astronaut()});
  EXPECT_EQ(Who(altered), "Collins");
  Gallery(file).Rename("Collins", "Eileen");
  EXPECT_EQ(Who(altered), "Eileen");
  Gallery(file).Remove("Eileen");
  Gallery(file).Remove("Hopper");
  EXPECT_EQ(Who(altered), "unknown");
}

TEST_P(Enrolment, ManyThreadsGetTheSameResultsWhilePeopleComeAndGo) {
  engine->Enroll("Collins", {Astronaut()});
  const Identification alone = engine->Identify(altered).at(0);
  const std::vector<int> same = Collect(48, 6, [&](std::size_t i) {
    if (i % 6 == 0) {
      // Only one of the threads that try at once can get her in.
      const std::string name = std::format("Hopper {}", i);
      if (Attempt([&] { return engine->Enroll(name, {Hopper()}); })) {
        EXPECT_THAT(Gallery(file).People(), SizeIs(2));
        Gallery(file).Remove(name);
      }
    }
    const Identification result = engine->Identify(altered).at(0);
    return static_cast<int>(result.reason == Reason::kMatch &&
                            std::abs(result.score.value_or(9) - alone.score.value_or(0)) < 1e-6);
  });
  EXPECT_THAT(same, ::testing::Each(1));
}

TEST_P(Enrolment, TheStoredCropEmbedsAgainUnderAnotherPack) {
  engine->Enroll("Hopper", {Hopper()});
  const Photo crop = Photo::FromBytes(Gallery(file).Samples("Hopper").at(0).crop);
  const Engine other = MakeEngine("dlib");
  EXPECT_GT(other.Verify(crop, Hopper()).score, other.Verify(Hopper(), Hopper()).score - 0.05);
}

using StandardEnrolment = InFolder;

TEST_F(StandardEnrolment, EmbeddingsOfTwoPacksNeverMeet) {
  REQUIRE_SHARED();
  const fs::path file = Path("gallery.db");
  Engine late = MakeEngine("standard", file);
  Engine dlib = MakeEngine("dlib", file);
  dlib.Enroll("Hopper", {Hopper()});
  Refusal(ErrorCode::kModelMismatch, [&] { std::ignore = MakeEngine("standard", file); });
  Refusal(ErrorCode::kModelMismatch, [&] { late.Enroll("Collins", {Astronaut()}); });
  Refusal(ErrorCode::kModelMismatch,
          [&] { std::ignore = dlib.Identify(late.Embed(Hopper()).at(0)); });
  EXPECT_EQ(MakeEngine("", file).model().name, "dlib");
}

TEST_F(StandardEnrolment, AProfileIsRefused) {
  REQUIRE_SHARED();
  Engine engine = MakeEngine("standard", Path("gallery.db"));
  const Photo profile = Photo(Shared("data/groups/19_Couple_Couple_19_667.jpg")).WithFace(1);
  EXPECT_THAT(Refusal(ErrorCode::kPoorImage, [&] { engine.Enroll("A", {profile}); }),
              HasSubstr("side-on"));
}

TEST_P(Enrolment, StrangersAtOneSiteStayWithinTheStatedRate) {
  REQUIRE_SHARED();
  const std::vector<fs::path> photos = ListPhotos(Shared("data/orl"));
  const auto faces = Collect(photos.size(), 0, [&](std::size_t i) {
    return engine->Embed(photos[i], FaceScope::kMain).at(0);
  });
  ASSERT_THAT(faces, SizeIs(400));
  std::array<double, 2> accepted{};  // Of different people, and of the same.
  for (std::size_t i = 0; i < faces.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const auto outcome = Attempt([&] { return engine->Verify(faces[i], faces[j]); });
      if (outcome && outcome->match) ++accepted.at(i / 10 == j / 10 ? 1 : 0);
    }
  }
  EXPECT_LE(accepted[0] / 78'000, engine->Verify(Hopper(), Hopper()).threshold.false_accept_rate);
  EXPECT_GT(accepted[1] / 1800, 0.9);
}

}  // namespace
}  // namespace likeness::test
