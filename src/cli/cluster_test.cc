// Several processes on one PostgreSQL, and what they do without it.

#include <httplib.h>

#include <csignal>
#include <format>
#include <set>
#include <thread>

#include "core/deferred.h"
#include "gallery/store.h"
#include "testing/stores.h"

namespace likeness::test {
namespace {

using namespace std::chrono_literals;

class Cluster : public ForEachStore {
 protected:
  Cluster() {
    Do({"enroll", "Grace Hopper", Hopper()});
    Do({"people", "set", "Grace Hopper", "--badge", "1"});
    for (int frame = 0; frame < 8; ++frame) Copy(Hopper(), std::format("frames/{}.jpg", frame));
    Do({"people", "add", "Guest", "--badge", "2"});
  }

  // On a machine of its own.
  Background Door(const std::string& name, Words options = {}, const char* mode = "badge") {
    environment["XDG_STATE_HOME"] = Path(name + "/");
    options.insert(options.begin(), {"gate", "--door", name, "--mode", mode});
    const Deferred elsewhere([&] { environment.erase("XDG_STATE_HOME"); });
    return Launch(options);
  }

  // The decision, or its detail.
  std::string Present(Background& door, const std::string& badge) {
    const auto events = [&] {
      std::vector<Json> lines = door.Output().Objects();
      std::erase_if(lines, [](const Json& line) { return line.contains("error"); });
      return lines;
    };
    const std::size_t before = events().size();
    door.Type(badge + '\n');
    EXPECT_TRUE(Eventually([&] { return events().size() > before; })) << door.Output().err;
    const Json line = events().at(before);
    decided.insert(line["event"]);
    return line["detail"].is_null() ? line["decision"] : line["detail"];
  }

  // Until its copy has every change.
  void AwaitCopy(const std::string& name) {
    const std::int64_t head =
        OpenDatabase(place.address)->Whole("SELECT max(number) FROM audit").value_or(0);
    EXPECT_TRUE(Eventually([&] {
      return std::ranges::any_of(
          fs::recursive_directory_iterator(Path(name + "/")), [&](const fs::path& file) {
            return file.extension() == ".db" &&
                   Attempt([&] {
                     return OpenDatabase(file)->Whole("SELECT number FROM standby");
                   }) == head;
          });
    }));
    std::this_thread::sleep_for(300ms);  // It then notes the time.
  }

  void ExpectEachEventOnce() {
    std::multiset<std::string> logged;
    std::ignore = Eventually([&] {
      logged.clear();
      for (const Json& event : Run({"events", "--json"}).Objects()) logged.insert(event["event"]);
      return logged.size() >= decided.size();
    });
    EXPECT_EQ(logged, decided);
  }

  PostgresServer& postgres = server.value();  // NOLINT(bugprone-unchecked-optional-access)
  std::multiset<std::string> decided;
};
LIKENESS_FOR_STORES(Cluster, "postgres", "postgres_encrypted");

TEST_P(Cluster, SharesChangesKeysAndEvents) {
  const int port = FreePort();
  const Background serving = Launch({"serve", "--port", std::to_string(port)});
  Background east = Door("east");
  Background west = Door("west");
  ASSERT_TRUE(serving.Shows("Listening"));
  httplib::Client client("127.0.0.1", port);
  client.set_bearer_token_auth(Do({"keys", "add", "desk", "--role", "admin"})["key"]);
  const auto named = [&] {
    return client.Post("/v1/identify", Bytes(Hopper()), "image/jpeg")->body.contains("Hopper");
  };
  EXPECT_TRUE(named());
  EXPECT_EQ(Present(east, "1") + Present(west, "2"), "grantedgranted");

  EXPECT_EQ(client.Patch("/v1/people/Guest", R"({"suspended": true})", "application/json")->status,
            200);
  EXPECT_EQ(Present(east, "2") + Present(west, "2"), "suspendedsuspended");
  Do({"people", "remove", "Grace Hopper"});
  EXPECT_EQ(Present(east, "1") + Present(west, "1"), "unknown_badgeunknown_badge");
  EXPECT_FALSE(named());
  EXPECT_TRUE(Eventually([&] { return FilesHolding(Path("east/"), "Hopper").empty(); }));
  ExpectEachEventOnce();

  postgres.Crash();
  EXPECT_EQ(client.Get("/v1/people")->status, 503);
  postgres.Start();
  EXPECT_EQ(client.Get("/v1/people")->status, 200);
  Do({"keys", "revoke", "desk"});
  EXPECT_EQ(client.Get("/v1/people")->status, 401);
}

TEST_P(Cluster, ADoorOutlastsAnOutageAndItsOwnRestart) {
  {
    Background door = Door("east");
    EXPECT_EQ(Present(door, "2"), "granted");
    Do({"people", "set", "Guest", "--suspend"});
    AwaitCopy("east");
    postgres.Signal(SIGSTOP);
    EXPECT_EQ(Present(door, "1") + Present(door, "2"), "grantedsuspended");
    postgres.Crash();
    EXPECT_EQ(Present(door, "1"), "granted");
    EXPECT_TRUE(door.Shows("this machine's copy"));
  }
  // As if it had been killed between delivering its events and forgetting them.
  fs::copy(Path("east"), Path("again"), fs::copy_options::recursive);
  const Json seen =
      Door("east", {"--camera", Path("frames"), "--liveness", "off"}, "face").Finish().Object();
  EXPECT_EQ(seen["decision"].get<std::string>() + ' ' + seen["person"].get<std::string>(),
            "granted Grace Hopper");
  decided.insert(seen["event"]);
  Background door = Door("east");
  EXPECT_EQ(Present(door, "1"), "granted");
  postgres.Start();
  Background again = Door("again");
  EXPECT_EQ(Present(again, "2"), "suspended");
  EXPECT_TRUE(door.Shows("is back."));
  ExpectEachEventOnce();
}

TEST_P(Cluster, ADoorShutsOnceItsTimeIsUpEvenIfRestarted) {
  const Words brief = {"--offline-minutes", "0.05", "--json"};
  Background door = Door("east", brief);
  EXPECT_EQ(Present(door, "1"), "granted");
  AwaitCopy("east");
  postgres.Crash();
  ASSERT_TRUE(door.Shows("doors stay shut"));
  EXPECT_EQ(Present(door, "1") + Present(door, "2"), "offlineoffline");
  for (const char* machine : {"east", "new"}) {
    Background restarted = Door(machine, brief);
    EXPECT_EQ(restarted.Finish().Object()["error"]["code"], "gallery_unreachable");
  }
  postgres.Start();
  ASSERT_TRUE(door.Shows("is back."));
  EXPECT_EQ(Present(door, "1"), "granted");
  ExpectEachEventOnce();
}

TEST_P(Cluster, TellsWhatIsWrongAndNoPassword) {
  const auto complaint = [&](const std::string& address) {
    const Ran ran = Run({"people", "list", "--json", "--gallery", address});
    EXPECT_THAT(ran.out + ran.err, Not(HasSubstr("sesame")));
    return ran.Object()["error"]["code"].get<std::string>() + ' ' + ran.err;
  };
  EXPECT_THAT(complaint(postgres.Address("close-sesame")),
              AllOf(HasSubstr("gallery_unusable"), HasSubstr("password")));
  EXPECT_THAT(complaint(postgres.Address() + "2"), HasSubstr("createdb"));
  for (const char* password : {"a@sesame", "a/sesame", "%sesame"})
    EXPECT_THAT(complaint(postgres.Address(password)), HasSubstr("%40"));
  OpenDatabase(place.address)->Execute("UPDATE format SET version = 4");
  EXPECT_THAT(complaint(postgres.Address()), HasSubstr("Upgrade"));
  postgres.Crash();
  EXPECT_THAT(complaint(postgres.Address()), HasSubstr("gallery_unreachable"));
}

}  // namespace
}  // namespace likeness::test
