// Backups, exports, erasure, encryption and re-embedding.

#include <ranges>

#include "gallery/store.h"
#include "testing/stores.h"

namespace likeness::test {
namespace {

class Upkeep : public ForEachStore {
 protected:
  Upkeep() {
    Do({"enroll", "Eileen Collins", Astronaut()});
    Do({"enroll", "Grace Hopper", Hopper()});
    Do({"people", "set", "Grace Hopper", "--badge", "19061209", "--doors", "door,lab",
        "--valid-until", "2099-01-31"});
    Background gate = Launch({"gate", "--mode", "badge"});
    gate.Type("19061209\n404\n");
    EXPECT_THAT(gate.Finish().Objects(), SizeIs(2));
  }

  // All that users can see of the gallery, but for its audit log.
  std::string Contents() {
    std::string all;
    for (const Words& command : {Words{"people", "list"},
                                 {"events"},
                                 {"identify", Hopper(), Astronaut()},
                                 {"people", "show", "Grace Hopper"}}) {
      const Ran ran = Run(command);
      EXPECT_EQ(ran.status, 0) << ran.err;
      all += ran.out;
    }
    return all;
  }

  void UseFile(const std::string& name) { environment["LIKENESS_GALLERY"] = Path(name); }

  // Her name and badge, and bits of her crop and of her embedding that are too short for pages to
  // cut them all.
  Words TracesOfHopper() {
    const auto store = OpenStore(place);
    const StoredSample sample = store->WholeSamples(store->Find("Grace Hopper").id).at(0);
    const std::string embedding(BytesOf(sample.embedding));
    return {"Hopper",
            "19061209",
            sample.crop.substr(2000, 16),
            sample.crop.substr(2100, 16),
            embedding.substr(0, 16),
            embedding.substr(100, 16)};
  }

  std::size_t Found(const Words& traces) {
    return std::ranges::count_if(traces, [&](const std::string& trace) {
      return !FilesHolding(Path("data/"), trace).empty() ||
             !FilesHolding(Path("home/"), trace).empty();
    });
  }
};
LIKENESS_FOR_STORES(Upkeep, "file", "postgres_encrypted");

TEST_P(Upkeep, ABackupRestoresOverChangesAndToAFile) {
  const std::string before = Contents();
  const auto key = environment.extract("LIKENESS_KEY_FILE");
  EXPECT_EQ(Do({"gallery", "backup", "backup.db"})["encrypted"], !key.empty());
  EXPECT_EQ(Code({"gallery", "backup", "backup.db"}), "invalid_argument");
  EXPECT_EQ(Bytes(Path("backup.db")).contains("Hopper"), key.empty());
  EXPECT_EQ(fs::status(Path("backup.db")).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  if (key) environment["LIKENESS_KEY_FILE"] = key.mapped();

  Background gate = Launch({"gate", "--mode", "badge"});
  Do({"people", "remove", "Grace Hopper"});
  EXPECT_EQ(Code({"gallery", "restore", "backup.db"}), "invalid_argument");
  std::string cut = Bytes(Path("backup.db"));
  cut.resize(cut.size() / 2);
  EXPECT_EQ(Code({"gallery", "restore", Put("cut.db", cut), "--replace"}), "gallery_unusable");
  EXPECT_EQ(Do({"gallery", "restore", "backup.db", "--replace"})["brought_back"][0]["person"],
            "Grace Hopper");
  EXPECT_EQ(Contents(), before);
  gate.Type("19061209\n");
  EXPECT_EQ(gate.Finish().Object()["decision"], "granted");

  UseFile("cut.db");
  EXPECT_EQ(Code({"gallery", "restore", "backup.db"}), "gallery_unusable");
  EXPECT_EQ(
      Bytes(Do({"gallery", "restore", "backup.db", "--replace"})["set_aside"].get<std::string>()),
      cut);
  EXPECT_EQ(Contents(), before);
  EXPECT_EQ(Code({"gallery", "backup", "cut.db", "--replace"}), "invalid_argument");
}

TEST_P(Upkeep, AnExportMovesEverythingToAFileAndBack) {
  const std::string before = Contents();
  Do({"gallery", "export", "all.jsonl"});
  const std::string exported = Bytes(Path("all.jsonl"));
  EXPECT_EQ(Do({"gallery", "import", "all.jsonl"}),
            (Json{{"people", 0}, {"samples", 0}, {"events", 0}, {"known", 2}}));

  UseFile("other.db");
  for (const std::size_t size : {exported.size() / 2, exported.rfind('{')})
    EXPECT_EQ(Code({"gallery", "import", Put("cut.jsonl", exported.substr(0, size))}),
              "invalid_data");
  EXPECT_THAT(Run({"people", "list"}).out, IsEmpty());
  std::string zoned = exported;
  zoned.replace(zoned.find("Z\",\"expires"), 1, "+00:00");
  const std::string windows = "\xEF\xBB\xBF" + (zoned | std::views::split('\n') |
                                                std::views::join_with(std::string_view("\r\n")) |
                                                std::ranges::to<std::string>());
  EXPECT_EQ(Do({"gallery", "import", Put("windows.jsonl", windows)})["events"], 2);
  EXPECT_EQ(Contents(), before);
  EXPECT_THAT(Run({"gallery", "export"}).out,
              ::testing::StartsWith(exported.substr(0, exported.rfind("{\"type\":\"end\""))));

  environment["LIKENESS_GALLERY"] = place.address;
  Do({"people", "remove", "Grace Hopper"});
  Do({"people", "add", "Temp", "--badge", "19061209"});
  EXPECT_EQ(Code({"gallery", "import", "all.jsonl"}), "invalid_data");
  Do({"people", "remove", "Temp"});
  EXPECT_EQ(Do({"gallery", "import", "all.jsonl"})["people"], 1);
  EXPECT_EQ(Contents(), before);
}

TEST_P(Upkeep, APersonGetsTheirDataAndThenLeavesNoTrace) {
  const Ran own = Run({"people", "export", "Grace Hopper"});
  Words types;
  for (const Json& line : own.Objects()) types.push_back(line["type"]);
  EXPECT_THAT(types, ElementsAre("likeness-gallery", "person", "sample", "event", "audit", "audit",
                                 "audit", "end"));
  EXPECT_THAT(own.out, Not(HasSubstr("Collins")));
  EXPECT_EQ(Code({"people", "export", ""}), "invalid_name");

  for (const char* name : {"a/1.jpg", "a/2.jpg"}) Copy(Hopper(), fs::path("photos") / name);
  Put("photos/a/2.jpg", Bytes(Hopper()) + "\n");
  Copy(Astronaut(), "photos/b/1.png");
  Do({"evaluate", "photos"});
  const Words traces = TracesOfHopper();
  const auto reader = OpenStore(place);  // It keeps the journal there, as a gate would.
  EXPECT_GE(Found(traces), place.key.empty() ? 3U : 1U);  // The cache is not encrypted.
  EXPECT_THAT(Run({"people", "remove", "Grace Hopper"}).err, HasSubstr("anonymous"));
  EXPECT_EQ(Found(traces), 0U);
  EXPECT_THAT(Run({"events"}).out + Run({"audit"}).out,
              AllOf(HasSubstr("removed person"), Not(HasSubstr("Hopper"))));
}

TEST_P(Upkeep, TakesANewKeyAndThenRefusesAnyOther) {
  const std::string before = Contents();
  const Words traces = TracesOfHopper();
  Do({"gallery", "encrypt", "--new-key-file", "next.key"});
  EXPECT_EQ(Found(traces), 0U);
  EXPECT_EQ(Code({"people", "list"}), "gallery_locked");
  environment["LIKENESS_KEY_FILE"] =
      Put("saved.key", "\xEF\xBB\xBF" + Bytes(Path("next.key")) + "\r\n");
  EXPECT_EQ(Contents(), before);

  // A gate that has both keys goes on through the change.
  Background gate = Launch({"gate", "--mode", "badge"});
  gate.Type("19061209\n");
  ASSERT_TRUE(gate.Shows("granted"));
  Put("saved.key", Bytes(Path("next.key")) + Run({"gallery", "new-key"}).out);
  Do({"gallery", "encrypt"});
  gate.Type("19061209\n");
  EXPECT_TRUE(gate.Shows("granted", 2));
  EXPECT_EQ(Code({"people", "list", "--key-file", "next.key"}), "gallery_locked");

  environment["LIKENESS_NEW_PASSPHRASE"] = "short";
  EXPECT_EQ(Code({"gallery", "encrypt"}), "invalid_argument");
  environment["LIKENESS_NEW_PASSPHRASE"] = "a passphrase for a test";
  Do({"gallery", "encrypt"});
  gate.Type("19061209\n");
  EXPECT_TRUE(gate.Shows("gallery_locked"));
  environment["LIKENESS_KEY_FILE"] = Put("words.txt", "a passphrase for a test\r\n");
  EXPECT_EQ(Do({"people", "show", "Grace Hopper"})["badge"], "19061209");
}

TEST_P(Upkeep, MovesToAnotherPackUnderARunningServer) {
  REQUIRE_SHARED();
  environment["LIKENESS_MODELS"] = BuiltModels();
  const Background serving = Launch({"serve", "--port", "0"});
  ASSERT_TRUE(serving.Shows("Listening"));
  EXPECT_EQ(Do({"gallery", "reembed", "--model", "standard"})["embedded"], 2);
  EXPECT_TRUE(serving.Shows("Listening", 2));
  EXPECT_GT(Do({"verify", "--person", "Grace Hopper", Hopper()})["score"], 0.9);
  EXPECT_EQ(Code({"identify", Hopper(), "--model", "dlib"}), "model_mismatch");
  EXPECT_EQ(Do({"gallery", "reembed", "--model", "standard"})["embedded"], 0);

  const Words traces = TracesOfHopper();
  Do({"gallery", "set", "--crops", "off"});
  EXPECT_EQ(Found({traces[2], traces[3]}), 0U);
  Do({"enroll", "Colin Powell", Lfw("Colin_Powell", 40)});
  EXPECT_THAT(Run({"gallery", "export"}).out, Not(HasSubstr("\"crop\":\"")));
  EXPECT_EQ(Code({"gallery", "reembed", "--model", "dlib"}), "no_face");
  EXPECT_EQ(Do({"identify", Hopper()})["faces"][0]["person"], "Grace Hopper");
  EXPECT_THAT(Do({"gallery", "reembed", "--model", "dlib", "--drop-unusable"})["dropped"],
              SizeIs(3));
}

}  // namespace
}  // namespace likeness::test
