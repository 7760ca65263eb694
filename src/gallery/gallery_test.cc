// What holds for every kind of gallery.

#include "likeness/gallery.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "core/collect.h"
#include "likeness/upkeep.h"
#include "sketch/sketch.h"
#include "testing/stores.h"
#include "testing/toys.h"

namespace likeness::test {
namespace {

class AnyStore : public ForEachStore {
 protected:
  std::unique_ptr<Store> Create(int dimensions = 4) {
    CreateStore(place, {"toy", "digest", dimensions});
    auto store = OpenStore(place);
    store->Use({"toy", "digest", dimensions});
    return store;
  }

  Gallery Open() { return Gallery(place.address, place.key); }
};
LIKENESS_FOR_EACH_STORE(AnyStore);

TEST_P(AnyStore, IsTiedToAPackByItsFirstSample) {
  const auto first = Create();
  const auto second = OpenStore(place);
  second->Use({"other", "another digest", 4});
  const std::string id = AddWith(*second, "A", Toy());
  EXPECT_EQ(OpenStore(place)->settings().model.name, "other");
  Refusal(ErrorCode::kModelMismatch, [&] { AddWith(*first, "B", Toy()); });
  Refusal(ErrorCode::kModelMismatch, [&] { std::ignore = first->Embeddings(id); });
  Refusal(ErrorCode::kModelMismatch, [&] { first->ReadChanges(0, [](auto&&...) { FAIL(); }); });
}

TEST_P(AnyStore, GivesEventsInOrderUntilTheyExpire) {
  const auto store = Create();
  for (int frame = 0; frame < 1100; ++frame) {
    Event event = FreshEvent();
    event.frame = frame;
    if (frame < 50) event.expires = event.time;
    store->events().Add(event);
  }
  const auto frames = [&](const EventFilter& filter) {
    std::vector<std::int64_t> seen;
    Open().Events(filter, [&](const Event& event) { seen.push_back(event.frame.value_or(-1)); });
    return seen;
  };
  EXPECT_TRUE(std::ranges::equal(frames({}), std::views::iota(50, 1100)));
  EXPECT_THAT(frames({.limit = 2}), ElementsAre(1098, 1099));
}

TEST_P(AnyStore, KeepsNothingOfAFailedChange) {
  const auto store = Create();
  Refusal(ErrorCode::kIo, [&] {
    store->Transact([&] {
      store->AddSample(store->AddPerson("A"), Toy());
      throw Error(ErrorCode::kIo, "midway");
    });
  });
  EXPECT_THAT(store->People(), IsEmpty());
}

TEST_P(AnyStore, IsMadeOnceByManyWriters) {
  std::ignore =
      Collect(8, 8, [&](std::size_t i) { return AddWith(*Create(), std::to_string(i), Toy()); });
  EXPECT_THAT(Open().People(), SizeIs(8));
}

TEST_P(AnyStore, TellsEachChangeOnce) {
  const auto store = Create();
  const std::string a = AddWith(*store, "A", Toy());
  const std::string b = AddWith(*store, "B", Toy());
  std::vector<std::pair<std::string, std::size_t>> seen;
  std::int64_t revision = 0;
  const auto read = [&] {
    revision =
        store->ReadChanges(revision, [&](const std::string& id, const std::vector<float>& values) {
          seen.emplace_back(id, values.size());
        });
    return std::exchange(seen, {});
  };
  EXPECT_THAT(read(), ElementsAre(std::pair(a, 4), std::pair(b, 4)));
  EXPECT_THAT(read(), IsEmpty());
  Open().Remove("B");
  store->Transact([&] { store->AddSample(a, Toy()); });
  EXPECT_THAT(read(), ElementsAre(std::pair(b, 0), std::pair(a, 8)));
}

TEST_P(AnyStore, CensusLeavesOutForcedSamples) {
  const auto store = Create();
  store->Transact(
      [&, id = AddWith(*store, "A", Toy())] { store->AddSample(id, {.embedding = {5, 5, 5, 5}}); });
  AddWith(*store, "Twin", {.embedding = {9, 9, 9, 9}, .forced = true});
  EXPECT_THAT(store->TakeCensus(10).embeddings, ElementsAre(1, 2, 3, 4));
}

TEST_P(AnyStore, RenamesKeepTheIdAndNeverMerge) {
  const std::string id = AddWith(*Create(), "A", Toy());
  AddWith(*Create(), "B", Toy());
  Gallery gallery = Open();
  Refusal(ErrorCode::kNameTaken, [&] { gallery.Rename("A", "B"); });
  EXPECT_EQ(gallery.Rename(id, "C").id, id);
  EXPECT_EQ(gallery.Find("C").id, id);
  Refusal(ErrorCode::kUnknownPerson, [&] { gallery.Remove("A"); });
}

TEST_P(AnyStore, FindsPeopleAndFiltersTheirEvents) {
  const auto store = Create();
  const std::string a = AddWith(*store, "Zo\u00eb'); DROP TABLE people; --", Toy());
  const std::string b = AddWith(*store, "B", Toy());
  const Access access = {"7",          "1042",           Suspension::kBySync,
                         "2030-01-31", {"lobby", "lab"}, Mode::kBadge};
  store->Transact([&] { store->Grant(a, access); });
  EXPECT_EQ(store->Find("7").access, access);
  EXPECT_EQ(Open().HolderOf("1042").value_or(Person()).id, a);
  Refusal(ErrorCode::kBadgeTaken, [&] { Open().Set("B", {.badge = "1042"}); });
  Refusal(ErrorCode::kNotFound, [&] { std::ignore = Open().FindSample(std::string("\xff\0", 2)); });

  Event granted = FreshEvent();
  granted.reason = Reason::kMatch;
  granted.person = {a};
  granted.score = 0.5;
  Event refused = FreshEvent();
  refused.door = "lab";
  refused.candidate = {b};
  refused.crop = std::string("\0face", 5);
  EXPECT_TRUE(store->events().Add(granted));
  EXPECT_TRUE(store->events().Add(refused));
  EXPECT_FALSE(store->events().Add(granted));
  const auto seen = [&](const EventFilter& filter) {
    Words events;
    Open().Events(filter, [&](const Event& event) {
      events.push_back(std::format("{} {} {}", event.score.value_or(0), event.candidate.name,
                                   event.crop.size()));
    });
    return events;
  };
  EXPECT_THAT(seen({.since = "1h"}), ElementsAre("0.5  0", "0 B 5"));
  EXPECT_THAT(seen({.granted = true}), ElementsAre("0.5  0"));
  EXPECT_THAT(seen({.person = "B", .door = "lab", .granted = false, .reason = Reason::kUnknown}),
              ElementsAre("0 B 5"));
  EXPECT_THAT(seen({.until = "1h"}), IsEmpty());

  store->Transact([&] { store->MoveSamples(b, a); });
  EXPECT_THAT(store->Embeddings(a), SizeIs(8));
  Open().Remove("B");
  EXPECT_THAT(seen({.person = b}), ElementsAre("0  0"));
  EXPECT_EQ(store->Audit(1, INT64_MAX).at(0).action, "remove_person");
}

TEST_P(AnyStore, KeepsItsSketchesThroughAChangeOfKey) {
  const auto store = Create(256);
  NewSample sample = {.embedding = std::vector<float>(256, 1)};
  store->Transact([&] {
    const std::string many = store->AddPerson("Many");
    store->Put(store->Find(many),
               std::vector(kLargeGallerySamples, StoredSample{sample, RandomId()}));
  });
  sample.embedding[0] = -99;
  const std::string record = sketch::Records(AddWith(*store, "One", sample), sample.embedding, 256);
  const auto sketched = [&] {
    std::string all;
    OpenStore(place)->ReadSketches([&](std::string_view shard) { all += shard; });
    return all.contains(record);
  };
  EXPECT_TRUE(sketched());
  EncryptGallery(place, {Path("next.key")});
  place.key = {Path("next.key")};
  EXPECT_TRUE(sketched());
  store->database().Query("SELECT records FROM sketches",
                          [&](const Row& row) { EXPECT_FALSE(row.Bytes(0).contains(record)); });
  Open().Remove("One");
  EXPECT_FALSE(sketched());
}

class SealedStore : public AnyStore {};
LIKENESS_FOR_STORES(SealedStore, "file_encrypted", "postgres_encrypted");

TEST_P(SealedStore, RefusesWhatWasChangedWithoutTheKey) {
  const auto store = Create();
  const std::string boss = AddWith(*store, "Boss", Toy());
  const std::string guest = AddWith(*store, "Guest", Toy());
  Open().Set("Guest", {.badge = "7", .suspended = true});
  Database& database = store->database();
  // Each change is rolled back by the error that it causes.
  const auto refused = [&](const std::string& sql, const std::function<void()>& use) {
    EXPECT_THAT(Refusal(ErrorCode::kGalleryUnusable,
                        [&] {
                          store->Transact([&] {
                            database.Script(std::vformat(sql, std::make_format_args(boss, guest)));
                            use();
                          });
                        }),
                HasSubstr("without the key"))
        << sql;
  };
  const auto embeddings = [&] { std::ignore = store->Embeddings(boss); };
  refused("UPDATE samples SET person = '{0}'", embeddings);
  refused("UPDATE samples SET embedding = (SELECT embedding FROM samples WHERE person = '{1}')",
          embeddings);
  refused("UPDATE samples SET embedding = crop", embeddings);
  refused("UPDATE samples SET crop = (SELECT crop FROM samples WHERE person = '{1}')",
          [&] { std::ignore = store->Samples(boss); });
  refused("UPDATE people SET name = (SELECT name FROM people WHERE id = '{0}')",
          [&] { std::ignore = store->FindById(guest); });
  refused("UPDATE people SET suspension = 0", [&] { std::ignore = store->FindById(guest); });

  std::string hash;
  database.Query(
      "SELECT badge_hash FROM people WHERE id = $1", [&](const Row& row) { hash = row.Text(0); },
      guest);
  database.Execute("UPDATE people SET badge_hash = NULL");
  database.Execute("UPDATE people SET badge_hash = $1 WHERE id = $2", hash, boss);
  EXPECT_FALSE(store->FindByBadge("7"));

  database.Execute("UPDATE model SET seal = ''");
  Refusal(ErrorCode::kGalleryLocked, [&] { std::ignore = store->FindById(boss); });
}

}  // namespace
}  // namespace likeness::test
