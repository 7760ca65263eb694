#include <SQLiteCpp/SQLiteCpp.h>

#include <format>
#include <random>

#include "core/digest.h"
#include "engine/parts.h"
#include "sketch/sieve.h"
#include "testing/fixtures.h"
#include "testing/photos.h"
#include "testing/targets.h"

namespace likeness::test {
namespace {

class Sketches : public InFolder {
 protected:
  Eigen::VectorXf Random(int dimensions = 512) {
    return Eigen::VectorXf::NullaryExpr(dimensions, [&] { return normal_(random_); })
        .eval()
        .normalized();
  }

  // One with exactly that cosine.
  Eigen::VectorXf At(const Eigen::VectorXf& unit, float cosine) {
    const Eigen::VectorXf other = Random(static_cast<int>(unit.size()));
    return (cosine * unit) +
           (std::sqrt(1 - (cosine * cosine)) * (other - (other.dot(unit) * unit)).normalized());
  }

  static std::vector<float> Values(const Eigen::VectorXf& vector) {
    return {vector.begin(), vector.end()};
  }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed)
  std::normal_distribution<float> normal_;
};

TEST_F(Sketches, AreThoseThatGalleriesHold) {
  std::vector<float> embedding(512);
  for (std::size_t i = 0; i < embedding.size(); ++i)
    embedding[i] = static_cast<float>(i * i % 101) - 40.25F;
  const std::string id = "0f8fad5b-d9cb-469f-a165-70867728950e";
  EXPECT_EQ(sketch::ShardOf(id), 0x0f8);
  EXPECT_EQ(Fingerprint(sketch::Records(id, embedding, 512)).substr(0, 16), "28c6d71ef1648a56");
}

TEST_F(Sketches, MissNobodyAtTheScoreAndPassFewStrangersOnEveryCpu) {
  for (const int dimensions : {300, 512}) {
    // The second has all its weight in one value, which only a rotation spreads.
    for (const Eigen::VectorXf& probe :
         {Random(dimensions), Eigen::VectorXf::Unit(dimensions, 7).eval()}) {
      sketch::Sieve sieve(dimensions);
      std::set<std::string> planted;
      for (int i = 0; i < 3000; ++i) {
        const std::string id = "000" + RandomId().substr(3);
        sieve.Set(id, Values(At(probe, 0.5F)));
        if (i % 3 == 0) planted.insert(id);
        if (i % 3 == 1) sieve.Set(id, Values(Random(dimensions)));
        if (i % 3 == 2 && i > 2) sieve.Set(id, {});
        if (i == 2) planted.insert(id);
      }
      EXPECT_EQ(sieve.people(), 2001);
      ForEachCpuTarget([&] { EXPECT_EQ(sieve.Near(Values(probe), 0.5F), planted); });
    }
  }
}

TEST_F(Sketches, GiveALargeGalleryExactAnswersAndGoWithTheirPerson) {
  REQUIRE_SHARED();
  const fs::path file = Path("gallery.db");
  Engine engine = MakeEngine("standard", file);
  const auto face = [&](const Eigen::VectorXf& vector) {
    return EmbeddedFace{.embedding = Values(vector), .digest = engine.model().digest};
  };
  const auto add = [&](const std::string& name, const std::vector<Eigen::VectorXf>& samples) {
    engine.parts().enroller.Transact([&](Store& store) {
      const std::string id = store.AddPerson(name);
      for (const Eigen::VectorXf& sample : samples)
        store.AddSample(id, {.embedding = Values(sample), .crop = "crop"});
    });
  };
  engine.Enroll("Grace", {Hopper()});
  engine.PrepareToIdentify();
  engine.parts().enroller.Transact([&](Store& store) {
    for (std::size_t i = 0; i < 2 * kLargeGallerySamples; ++i)
      store.AddSample(store.AddPerson(std::to_string(i)),
                      {.embedding = Values(Random()), .crop = "crop"});
  });

  const float needed = engine.ThresholdToIdentify().score;
  const std::array probes = {Random(), Random(), Random(), Random()};
  add("Under", {At(probes[0], needed - 0.003F)});
  add("Over", {At(probes[1], needed + 0.003F)});
  add("Twin", {At(probes[2], needed + 0.05F)});
  add("Other twin", {At(probes[2], needed + 0.003F)});
  const Eigen::VectorXf aside = 5 * Random();
  add("By their mean", {probes[3] + aside, probes[3] - aside});
  const auto answers = [&](const Engine& one) {
    std::vector<std::string> names = {one.Identify(Hopper()).at(0).person.value_or(Person()).name};
    for (const Eigen::VectorXf& probe : probes) {
      const Identification result = one.Identify(face(probe));
      names.push_back(result.person ? result.person->name : std::string(ToString(result.reason)));
    }
    return names;
  };
  const Engine later = MakeEngine("standard", file);
  for (const Engine* one : {&std::as_const(engine), &later}) {
    EXPECT_THAT(answers(*one),
                ElementsAre("Grace", "unknown", "Over", "ambiguous", "By their mean"));
    EXPECT_NEAR(one->Identify(face(probes[0])).score.value_or(0), needed - 0.003F, 1e-5);
  }

  const std::string id = Gallery(file).Find("Other twin").id;
  const std::string record = sketch::Records(id, OpenStore(file)->Embeddings(id), 512);
  const auto stored = [&] {
    const std::string bytes = Bytes(file) + Bytes(file.string() + "-wal");
    return bytes.contains(record.substr(36, 16)) || bytes.contains(record.substr(84));
  };
  EXPECT_TRUE(stored());
  Gallery(file).Remove(id);
  EXPECT_FALSE(stored());
  EXPECT_EQ(answers(later).at(3), "Twin");

  // As in a gallery that has not been changed since its upgrade.
  SQLite::Database(file.string(), SQLite::OPEN_READWRITE)
      .exec("DELETE FROM sketches; UPDATE model SET sketched = 0");
  EXPECT_EQ(answers(MakeEngine("standard", file)), answers(later));
}

}  // namespace
}  // namespace likeness::test
