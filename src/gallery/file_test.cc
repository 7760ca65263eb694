// What is particular to a gallery in a file.

#include <SQLiteCpp/SQLiteCpp.h>

#include <algorithm>
#include <cstring>
#include <format>
#include <random>
#include <set>

#include "gallery/store.h"
#include "testing/fixtures.h"
#include "testing/toys.h"

namespace likeness::test {
namespace {

class GalleryFile : public InFolder {
 protected:
  std::unique_ptr<Store> Create() {
    CreateStore(file, {"toy", "digest", 4});
    return OpenStore(file);
  }

  std::string WhyUnusable() {
    const std::string before = Bytes(file);
    std::string message =
        Refusal(ErrorCode::kGalleryUnusable, [&] { std::ignore = Create()->People(); });
    EXPECT_EQ(Bytes(file), before);
    return message;
  }

  const fs::path file = Path("data/gallery.db");
};

TEST_F(GalleryFile, IsPrivateAndInWalMode) {
  Put("data/gallery.db", "");  // As mktemp leaves it, but readable by all.
  const auto store = Create();
  AddWith(*store, "A", Toy());
  int files = 0;
  for (const auto& entry : fs::directory_iterator(file.parent_path())) {
    EXPECT_EQ(entry.status().permissions(), fs::perms::owner_read | fs::perms::owner_write)
        << entry;
    ++files;
  }
  EXPECT_EQ(files, 3);
  EXPECT_EQ(SQLite::Database(file.string()).execAndGet("PRAGMA journal_mode").getString(), "wal");
}

class GalleryFormat : public GalleryFile, public ::testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Released, GalleryFormat,
                         ::testing::Values("1", "2", "3", "3-encrypted", "3-key"));

TEST_P(GalleryFormat, OpensWhole) {
  fs::copy_file(Source(std::format("src/gallery/testdata/format-{}.db", GetParam())), file);
  GalleryKey key;
  if (GetParam() == "3-encrypted") key.passphrase = "a passphrase for a test";
  if (GetParam() == "3-key") key.passphrase = "likeness-key-" + std::string(64, '7');
  const auto store = OpenStore({file, key});
  EXPECT_EQ(store->settings().model.digest, "digest");
  const Person person = store->Find("Zo\u00eb");
  EXPECT_EQ(person.samples, 2U);
  EXPECT_THAT(store->Embeddings(person.id), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_EQ(store->Samples(person.id).at(1).crop, "second crop");
  EXPECT_TRUE(store->Samples(person.id).at(1).forced);
  EXPECT_EQ(store->Samples(person.id).at(1).flaw, Flaw::kBlurred);
  EXPECT_EQ(store->Calibration(), "a calibration");
  EXPECT_THAT(store->People(), SizeIs(2));
  EXPECT_EQ(
      person.access,
      (Access{
          "7", "1042", Suspension::kBySync, "2030-01-31", {"lobby", "lab"}, Mode::kBadgeAndFace}));
  EXPECT_EQ(store->FindByBadge("1042").value_or(Person()).id, person.id);
  std::vector<Event> events;
  store->events().Read({}, [&](const Event& event) { events.push_back(event); });
  ASSERT_THAT(events, SizeIs(1));
  EXPECT_EQ(events[0].candidate.name, person.name);
  EXPECT_EQ(events[0].reason, Reason::kSpoof);
  EXPECT_EQ(events[0].liveness, 0.25);
  EXPECT_EQ(events[0].crop, "refused face");
  EXPECT_THAT(store->Audit(10, 3), SizeIs(GetParam() == "1" ? 0 : 2));
}

TEST_F(GalleryFile, OfFormat1IsUpgradedByItsFirstChangeAndNotBefore) {
  const fs::path old = Source("src/gallery/testdata/format-1.db");
  fs::copy_file(old, file);
  EXPECT_THAT(Gallery(file).Audit(10), IsEmpty());
  EXPECT_EQ(Bytes(file), Bytes(old));

  const Author author("key reception");
  const Person person = Gallery(file).Rename("Zo\u00eb", "Zoe");
  const std::vector<AuditEntry> log = Gallery(file).Audit(10);
  ASSERT_THAT(log, SizeIs(1));
  EXPECT_EQ(log[0].author + " " + log[0].action + " " + log[0].person.name,
            "key reception rename Zoe");
  EXPECT_THAT(OpenStore(file)->Embeddings(person.id), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
}

TEST_F(GalleryFile, ThatCannotBeUsedIsLeftUntouched) {
  Create();
  SQLite::Database(file.string(), SQLite::OPEN_READWRITE).exec("PRAGMA user_version = 4");
  EXPECT_THAT(WhyUnusable(), HasSubstr("Upgrade"));
  fs::resize_file(file, 1500);
  EXPECT_THAT(WhyUnusable(), HasSubstr("damaged"));
  Copy(Hopper(), "data/gallery.db");
  EXPECT_THAT(WhyUnusable(), HasSubstr("not a gallery"));
  fs::resize_file(file, 0);
  SQLite::Database(file.string(), SQLite::OPEN_READWRITE).exec("CREATE TABLE accounts (x)");
  EXPECT_THAT(WhyUnusable(), HasSubstr("another program's"));
}

// Enough people come and go for SQLite to rebalance its pages many times.
TEST_F(GalleryFile, HoldsNoByteOfRemovedPeople) {
  const auto store = Create();  // Stays open, as a gate's would, so the journal stays too.
  std::mt19937 random(1);       // NOLINT(bugprone-random-generator-seed)
  std::set<std::string> kept;
  std::vector<std::string> ids;
  const auto mark = [](int number) { return std::format("PERSON{:06}MARK", number); };
  store->Transact([&] {
    for (int number = 0; number < 6000; ++number) {
      NewSample sample = {.embedding = std::vector<float>(4),
                          .crop = mark(number) + std::string(random() % 300, '.')};
      std::memcpy(sample.embedding.data(), mark(number).data(), 16);
      ids.push_back(store->AddPerson(mark(number) + std::string(random() % 150, '.')));
      store->AddSample(ids.back(), sample);
      store->SetAccess(ids.back(), {.staff_id = mark(number), .badge = mark(number)});
      kept.insert(mark(number));
      const int victim = static_cast<int>(random() % ids.size());
      if (kept.erase(mark(victim)) > 0) store->Remove(ids[victim]);
    }
  });
  const std::string last = AddWith(*store, mark(6000), Toy());
  Event refusal = FreshEvent();
  refusal.candidate = {last, mark(6000)};
  refusal.crop = mark(6000);
  store->events().Add(refusal);
  Gallery(file).Remove(mark(6000));

  std::set<std::string> found;
  for (const auto& entry : fs::directory_iterator(file.parent_path())) {
    const std::string bytes = Bytes(entry);
    for (auto at = bytes.find("PERSON"); at != std::string::npos;
         at = bytes.find("PERSON", at + 1)) {
      if (bytes.substr(at + 12, 4) == "MARK") found.insert(bytes.substr(at, 16));
    }
  }
  EXPECT_GT(found.size(), kept.size() * 9 / 10);  // A mark may straddle two pages.
  EXPECT_TRUE(std::ranges::includes(kept, found));
}

}  // namespace
}  // namespace likeness::test
