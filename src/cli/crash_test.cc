// Kills, and a full disk.

#include <array>
#include <csignal>
#include <format>
#include <print>
#include <random>
#include <set>
#include <thread>

#include "gallery/store.h"
#include "likeness/upkeep.h"
#include "testing/stores.h"

namespace likeness::test {
namespace {

using namespace std::chrono_literals;

class Crash : public ForEachStore {
 protected:
  void SetUp() override {
    REQUIRE_SHARED();
    environment["LIKENESS_MODELS"] = BuiltModels();
    for (int person = 1; person <= kPeople; ++person) {
      const std::vector<fs::path> photos = ListPhotos(Shared(std::format("data/orl/s{}", person)));
      for (const int photo : {0, 2})
        Copy(photos.at(photo),
             std::format("people/s{}/{}", person, photos.at(photo).filename().string()));
    }
  }

  // Kills it at a random moment of the `span` after its first output, or after its start. Returns
  // all that it had acknowledged.
  std::vector<Json> Killed(Words arguments, GInputStream* (*first_output)(GSubprocess*),
                           std::chrono::microseconds span) {
    arguments.emplace_back("--json");
    GSubprocess* process = Start(arguments);
    std::string start(1, '\0');
    start.resize(first_output != nullptr
                     ? g_input_stream_read(first_output(process), start.data(), 1, nullptr, nullptr)
                     : 0);
    std::this_thread::sleep_for(span * std::uniform_real_distribution()(random));
    g_subprocess_force_exit(process);
    Ran ran = Finish(process);
    EXPECT_LE(ran.status, 0) << ran.err;
    if (ran.status < 0) ++kills;
    if (first_output == g_subprocess_get_stdout_pipe) ran.out = start + ran.out;
    ran.out.resize(ran.out.rfind('\n') + 1);
    return ran.Objects();
  }

  // The gallery opens, each person is whole, and the audit log and the index agree with that.
  std::set<std::string> WholePeople() {
    VerifyGallery(place);
    const auto store = OpenStore(place);
    std::set<std::string> names;
    store->Snapshot([&] {
      for (const Person& person : store->People()) {
        EXPECT_EQ(person.samples, 2U) << person.name;
        names.insert(person.name);
      }
      const std::vector<AuditEntry> log = store->Audit(SIZE_MAX, INT64_MAX);
      EXPECT_EQ(std::ranges::count(log, "add_person", &AuditEntry::action) -
                    std::ranges::count(log, "remove_person", &AuditEntry::action),
                names.size());
      std::size_t indexed = 0;
      store->ReadChanges(0, [&](const std::string&, const std::vector<float>& values) {
        indexed += values.empty() ? 0 : 1;
      });
      EXPECT_EQ(indexed, names.size());
    });
    return names;
  }

  static constexpr int kPeople = 6;
  const Words enrol = {"enroll", "--from", "people", "--force"};
  std::mt19937 random{std::random_device()()};
  int kills = 0;
};
LIKENESS_FOR_STORES(Crash, "file", "postgres_encrypted");

TEST_P(Crash, At200RandomMomentsLosesNothingAndLeavesNoHalves) {
  ASSERT_EQ(Run(enrol).status, 0);
  std::set<std::string> people = WholePeople();
  std::array<int, 3> kills_by_kind = {};
  // Each span follows how long its work takes on this machine.
  std::array<std::chrono::microseconds, 3> spans = {50ms, 5ms, 300ms};
  for (int round = 0; kills < 200 && !HasFailure(); ++round) {
    int kind = round % 5 == 0 ? 2 : 1;
    if (people.size() <= kPeople / 2) kind = 0;
    const int before = kills;
    const std::string pack = DescribeGallery(place.address).model == "dlib" ? "standard" : "dlib";
    if (kind == 0) {
      for (const Json& line : Killed(enrol, g_subprocess_get_stdout_pipe, spans[0]))
        people.insert(line["person"]);
      EXPECT_TRUE(std::ranges::includes(WholePeople(), people));
    } else if (kind == 1) {
      const std::string leaver =
          people.extract(std::next(people.begin(), round % std::ssize(people))).value();
      const bool acknowledged =
          !Killed({"people", "remove", leaver}, g_subprocess_get_stderr_pipe, spans[1]).empty();
      std::set<std::string> left = WholePeople();
      EXPECT_FALSE(left.erase(leaver) > 0 && acknowledged);
      EXPECT_EQ(left, people);
    } else {
      const bool acknowledged =
          !Killed({"gallery", "reembed", "--model", pack}, nullptr, spans[2]).empty();
      EXPECT_TRUE(!acknowledged || DescribeGallery(place.address).model == pack);
      EXPECT_EQ(WholePeople(), people);
    }
    people = WholePeople();
    kills_by_kind.at(kind) += kills - before;
    spans.at(kind) = spans.at(kind) * (kills > before ? 105 : 80) / 100;
  }
  std::println("Kills during enrolment, removal and re-embedding: {}", kills_by_kind);
  EXPECT_GT(std::ranges::min(kills_by_kind), 0);
}

class FullDisk : public Crash {};
LIKENESS_FOR_STORES(FullDisk, "file");

// A limit on the size of files fails writes as a full disk does, and needs no rights.
TEST_P(FullDisk, RefusesTheChangeAndKeepsTheRest) {
  std::set<std::string> acknowledged;
  const auto with_room = [&](int kilobytes, Words command) {
    command.insert(command.begin(),
                   {"/usr/bin/prlimit", std::format("--fsize={}000", kilobytes), Program()});
    command.emplace_back("--json");
    const Ran ran = Beside(command).Finish();
    for (const Json& line : ran.Objects()) {
      if (line.contains("added")) acknowledged.insert(line["person"]);
    }
    EXPECT_TRUE(ran.status == 0 || ran.err.contains("free space")) << ran.err;
    return ran.status;
  };
  int refusals = 0;
  for (int kilobytes = 10; with_room(kilobytes, enrol) != 0 && !HasFailure(); kilobytes += 15) {
    ++refusals;
    EXPECT_EQ(StoreExists(place.address) ? WholePeople() : std::set<std::string>(), acknowledged);
  }
  EXPECT_GT(refusals, 3);
  for (const Words& command : {Words{"gallery", "reembed", "--model", "dlib"},
                               {"gallery", "encrypt", "--key-file", "key"},
                               {"gallery", "backup", "copy"},
                               {"gallery", "export", "copy"},
                               {"people", "remove", "s1"}}) {
    EXPECT_EQ(with_room(20, command), 2) << command[1];
    EXPECT_THAT(WholePeople(), SizeIs(kPeople));
    EXPECT_FALSE(fs::exists(Path("copy")) || fs::exists(Path("copy.partial")));
  }
}

}  // namespace
}  // namespace likeness::test
