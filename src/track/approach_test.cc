#include "track/approach.h"

#include <format>

#include "testing/fixtures.h"

namespace likeness::test {
namespace {

Sighting At(double seconds, float quality = 0.8F, Flaw flaw = Flaw::kNone) {
  return {.moment = {static_cast<int>(seconds * 10), seconds},
          .face = {.box = {0, 0, 90, 120}},
          .quality = quality,
          .flaw = flaw};
}

// A look at `who`, or at a stranger if that is empty.
Look Of(const std::string& who, float liveness = 0.99F) {
  return {
      At(0), {who.empty() ? Reason::kUnknown : Reason::kMatch, Person{.id = who}, 0.5F}, liveness};
}

// The reason, and how many looks it took.
std::string Outcome(const std::vector<Look>& looks, Approach approach = {}) {
  for (std::size_t i = 0; i < looks.size(); ++i) {
    if (const auto verdict = approach.Add(looks[i]))
      return std::format("{} after {}", ToString(verdict->reason), i + 1);
  }
  return std::format("{} on leaving",
                     ToString(approach.Close().value_or(Verdict{Reason::kMatch}).reason));
}

TEST(Approach, NeedsTwoLiveLooksAtOnePerson) {
  EXPECT_EQ(Outcome({Of("A"), Of("A")}), "match after 2");
  EXPECT_EQ(Outcome({Of(""), Of("A"), Of(""), Of(""), Of("A")}), "match after 5");
  EXPECT_EQ(Outcome({Of("A")}), "poor_image on leaving");
  EXPECT_EQ(Outcome({Of("A"), Of("B"), Of("A")}), "ambiguous after 2");
}

TEST(Approach, BoundsItsComparisons) {
  EXPECT_EQ(Outcome({Of(""), Of(""), Of(""), Of(""), Of("A"), Of("A")}), "unknown after 4");
  EXPECT_EQ(Outcome({Of("A"), Of(""), Of(""), Of(""), Of(""), Of("A")}), "unknown after 5");
  EXPECT_EQ(Outcome({Of("")}), "unknown on leaving");
}

TEST(Approach, KeepsTheEvidenceOfASpoof) {
  EXPECT_EQ(Outcome({Of("A"), Of("A", 0.01F), Of("A")}), "spoof after 2");
  EXPECT_EQ(Outcome({Of("A", 0.4F), Of("A"), Of("A", 0.4F)}), "spoof after 3");
  EXPECT_EQ(Outcome({Of("A", 0.4F), Of("A"), Of("A"), Of("A"), Of("A")}), "match after 5");
  EXPECT_EQ(Outcome({Of("A", 0.6F), Of("A"), Of("A")}), "match after 3");

  Approach spoofed;
  std::ignore = spoofed.Add(Of("A", 0.01F));
  EXPECT_EQ(Outcome({Of("A"), Of("A")}, spoofed.Again()), "spoof after 1");
}

TEST(Approach, CountsLivenessOnlyOnTheFramesThatMatched) {
  EXPECT_EQ(Outcome({Of(""), Of(""), Of("A", 0.4F), Of("A", 0.4F)}), "spoof after 3");
}

TEST(Approach, LooksAtTheBestFrameOnceTheFaceStopsImproving) {
  Approach approach;
  double now = 0;
  for (const float quality : {0.4F, 0.5F, 0.6F, 0.7F}) {
    approach.Offer(At(now, quality));
    EXPECT_FALSE(approach.TakeDue(now));
    now += 0.1;
  }
  approach.Offer(At(now, 0.65F));
  EXPECT_EQ(approach.TakeDue(now).value_or(Sighting()).quality, 0.7F);
}

TEST(Approach, ReportsAPoorFaceOnceAndGoesOn) {
  Approach approach;
  std::vector<std::string> reports;
  for (int frame = 0; frame < 100; ++frame) {
    approach.Offer(At(frame / 10.0, 0.8F, Flaw::kBlurred));
    if (const auto verdict = approach.TakeStalled()) reports.push_back(verdict->detail);
  }
  EXPECT_THAT(reports, ElementsAre("blurred"));
  EXPECT_EQ(Outcome({Of("A"), Of("A")}, approach), "match after 2");
}

}  // namespace
}  // namespace likeness::test
