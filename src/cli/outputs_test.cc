// The gate's outputs, against real programs and servers. Badges make the decisions.

#include <httplib.h>
#include <sodium.h>

#include <csignal>
#include <format>
#include <mutex>
#include <thread>

#include "testing/scenes.h"

namespace likeness::test {
namespace {

using namespace std::chrono_literals;

constexpr const char* kName = "$(touch pwned); \"O'Neil\" `id`";
constexpr std::string_view kKey = "0123456789abcdef";

class Outputs : public WithProgram {
 protected:
  Outputs() {
    environment["PATH"] = "/usr/bin:/bin";
    Put("staff.csv", "id,name,badge\n1,Guest,7\n");
    Do({"enroll", "--csv", "staff.csv"});
    Do({"people", "rename", "Guest", kName});
  }

  Background Gate(Words options) {
    options.insert(options.begin(), {"gate", "--mode", "badge"});
    return Launch(options);
  }

  Ran Present(const std::string& badges, const Words& options) {
    Background gate = Gate(options);
    gate.Type(badges);
    return gate.Finish();
  }

  Background Broker(const std::string& settings = "") {
    return Beside(
        {Tool("sbin/mosquitto"), "-v", "-c",
         Put("broker.conf", std::format("listener {} 127.0.0.1\nallow_anonymous true\nuser {}\n{}",
                                        port, g_get_user_name(), settings))});
  }

  Background Client(const std::string& program, Words options) {
    EXPECT_TRUE(Eventually([&] { return Listens(port); }));
    options.insert(options.begin(),
                   {Tool("bin/" + program), "-h", "127.0.0.1", "-p", std::to_string(port)});
    return Beside(options);
  }

  // Prints "retained topic payload" for each message.
  Background Listener() {
    return Client("mosquitto_sub",
                  {"-t", "#", "-F", "%r %t %p", "-V", "5", "--retain-as-published"});
  }

  const int port = FreePort();
  const std::string broker = std::format("mqtt://door:s3cret@127.0.0.1:{}", port);
};

TEST_F(Outputs, ACommandGetsItsValuesAsVariables) {
  Put("relay",
      "printf '%s|%s|%s\\n' \"$LIKENESS_EVENT_PERSON\" $LIKENESS_EVENT_REASON $LIKENESS_EVENT_TEST "
      ">>$1\necho noise");
  const Words commands = {"--on-grant", "sh relay opened", "--on-refusal", "sh relay 'refused'"};
  EXPECT_THAT(Decisions(Present("7\n8\n", commands)),
              ElementsAre(std::string("match ") + kName, "unknown unknown_badge"));
  EXPECT_EQ(Bytes(Path("opened")), std::string(kName) + "|match|false\n");
  EXPECT_EQ(Bytes(Path("refused")), "|unknown|false\n");
  EXPECT_FALSE(fs::exists(Path("pwned")));

  EXPECT_EQ(Run({"gate", "--test-output", "--on-grant", "sh relay tested"}).status, 0);
  EXPECT_EQ(Bytes(Path("tested")), "|match|true\n");
  EXPECT_EQ(Code({"gate", "--test-output", "--on-grant", "false"}), "output_failed");
  EXPECT_EQ(Code({"gate", "--test-output", "--on-grant", "absent-program"}), "invalid_argument");
  EXPECT_EQ(Code({"gate", "--test-output", "--on-grant", "true && true"}), "invalid_argument");
  EXPECT_EQ(Code({"gate", "--test-output"}), "invalid_argument");
}

TEST_F(Outputs, ASlowCommandHoldsUpNoDecisionAndOpensNothingLate) {
  Put("relay", "echo open >>opened\nsleep 4");
  Background gate = Gate({"--on-grant", "sh relay"});
  gate.Type("7\n7\n7\n7\n7\n7\n");
  ASSERT_TRUE(gate.Shows("granted", 6));
  EXPECT_THAT(gate.Output().err, Not(HasSubstr("too late")));
  EXPECT_THAT(gate.Finish().err, HasSubstr("too late"));
  EXPECT_EQ(Bytes(Path("opened")), "open\nopen\nopen\nopen\n");
}

TEST_F(Outputs, GuessingAtBadgesIsSlowed) {
  EXPECT_THAT(Decisions(Present("1\n2\n\xff;\n7\n", {})),
              ElementsAre("unknown unknown_badge", "unknown unknown_badge", "unknown unknown_badge",
                          "not_allowed slowed"));
}

TEST_F(Outputs, AWebhookIsSignedAndNeverTriedAgain) {
  std::mutex mutex;
  std::vector<httplib::Request> requests;
  httplib::Server server;
  server.Post("/hook", [&](const httplib::Request& request, httplib::Response& response) {
    const std::scoped_lock lock(mutex);
    requests.push_back(request);
    response.status = requests.size() == 1 ? 204 : 503;
  });
  const std::string address =
      std::format("http://a:s3cret@127.0.0.1:{}/hook", server.bind_to_any_port("127.0.0.1"));
  EXPECT_EQ(Code({"gate", "--mode", "badge", "--webhook", address}), "invalid_argument");
  const std::jthread thread([&] { server.listen_after_bind(); });
  server.wait_until_ready();
  const Ran first = Present("7\n", {"--webhook", address, "--webhook-secret", std::string(kKey)});
  environment["LIKENESS_WEBHOOK_SECRET"] = "whsec_MDEyMzQ1Njc4OWFiY2RlZg==";
  const Ran second = Present("7\n", {"--webhook", address});
  server.stop();
  EXPECT_THAT(second.err, AllOf(HasSubstr("503"), Not(HasSubstr("s3cret"))));

  const std::scoped_lock lock(mutex);
  ASSERT_THAT(requests, SizeIs(2));
  EXPECT_EQ(first.Object()["event"], requests[0].get_header_value("webhook-id"));
  for (const httplib::Request& request : requests) {
    const Json body = Json::parse(request.body);
    EXPECT_EQ(body["person"], kName);
    EXPECT_GT(body["expires"], body["time"]);
    const std::string time = request.get_header_value("webhook-timestamp");
    EXPECT_NEAR(std::stod(time), static_cast<double>(std::time(nullptr)), 120);
    const std::string text =
        std::format("{}.{}.{}", request.get_header_value("webhook-id"), time, request.body);
    std::array<unsigned char, crypto_auth_hmacsha256_KEYBYTES> key{};
    std::ranges::copy(kKey, key.begin());
    std::array<unsigned char, crypto_auth_hmacsha256_BYTES> mac{};
    crypto_auth_hmacsha256(mac.data(), reinterpret_cast<const unsigned char*>(text.data()),
                           text.size(), key.data());
    std::array<char, 64> encoded{};
    sodium_bin2base64(encoded.data(), encoded.size(), mac.data(), mac.size(),
                      sodium_base64_VARIANT_ORIGINAL);
    EXPECT_EQ(request.get_header_value("webhook-signature"), std::string("v1,") + encoded.data());
  }
}

TEST_F(Outputs, MqttAnnouncesTheDoorTakesBadgesAndRetainsNoOpen) {
  const Background server = Broker();
  const auto badge = [&](const std::string& number, bool retained) {
    Words options = {"-t", "likeness/door/badge", "-m", number, "-q", "1"};
    if (retained) options.emplace_back("-r");
    EXPECT_EQ(Client("mosquitto_pub", options).Finish().status, 0);
  };
  badge("7", true);
  const Background listener = Listener();
  Background gate = Gate({"--mqtt", broker, "--badges", "mqtt"});
  ASSERT_TRUE(listener.Shows("1 likeness/door/status online"));
  badge("7", true);
  badge("8", false);
  ASSERT_TRUE(listener.Shows("0 likeness/door/decision"));
  EXPECT_THAT(listener.Output().out, Not(HasSubstr("OPEN")));
  badge("7", false);
  ASSERT_TRUE(listener.Shows("0 likeness/door/open OPEN") &&
              listener.Shows(R"("event_type":"granted")"));
  EXPECT_THAT(Decisions(gate.Output()), SizeIs(2));

  const Json config = Client("mosquitto_sub", {"-t", "homeassistant/event/+/+/config", "-C", "1"})
                          .Finish()
                          .Object();
  EXPECT_EQ(config["state_topic"], "likeness/door/decision");
  EXPECT_EQ(config["event_types"], Json::array({"granted", "denied"}));
  EXPECT_EQ(config["availability_topic"], "likeness/door/status");

  EXPECT_EQ(Run({"gate", "--test-output", "--mqtt", broker}).status, 0);
  EXPECT_TRUE(listener.Shows(R"("test":true)"));
  EXPECT_THAT(listener.Output().out, Not(HasSubstr("offline")));
  gate.Signal(SIGKILL);
  EXPECT_TRUE(listener.Shows("1 likeness/door/status offline"));
}

TEST_F(Outputs, MqttOverTlsOpensOnlyForABrokerThatProvesItsName) {
  const auto certify = [&](const std::string& file, const std::string& name) {
    EXPECT_EQ(Beside({Tool("bin/openssl"), "req", "-x509", "-newkey", "ed25519", "-nodes",
                      "-keyout", file + ".key", "-out", file + ".crt", "-subj", "/CN=" + file,
                      "-addext", "subjectAltName=" + name})
                  .Finish()
                  .status,
              0);
  };
  certify("own", "IP:127.0.0.1");
  certify("misnamed", "DNS:broker.invalid");
  const std::string address = std::format("mqtts://127.0.0.1:{}", port);
  const auto pulse = [&](const std::string& shown, const std::string& trusted) {
    const Background server = Broker(std::format("certfile {0}.crt\nkeyfile {0}.key\n", shown));
    EXPECT_TRUE(server.Shows("running"));
    Words command = {"gate", "--test-output", "--mqtt", address};
    if (!trusted.empty()) command.insert(command.end(), {"--mqtt-ca", trusted + ".crt"});
    const Ran ran = Run(command);
    if (ran.status == 0) {
      EXPECT_TRUE(server.Shows("door/open"));
    } else {
      EXPECT_THAT(server.Output().err, Not(HasSubstr("door/open")));
    }
    return ran.out + ran.err;
  };
  EXPECT_THAT(pulse("own", "own"), HasSubstr("took the test"));
  EXPECT_THAT(pulse("own", ""),
              AllOf(HasSubstr("certificate verify failed"), Not(HasSubstr("--test-output"))));
  EXPECT_THAT(pulse("own", "misnamed"), HasSubstr("certificate verify failed"));
  EXPECT_THAT(pulse("misnamed", "misnamed"), HasSubstr("host name verification failed"));
  EXPECT_THAT(Run({"gate", "--test-output", "--mqtt", address}).err,
              HasSubstr("took no TLS connection"));
}

TEST_F(Outputs, ABrokerThatWasAwayOrFrozenGetsNoOldOpen) {
  Background gate = Gate({"--mqtt", broker});
  gate.Type("7\n");
  ASSERT_TRUE(gate.Shows("failed on a grant"));
  Background server = Broker();
  const Background listener = Listener();
  ASSERT_TRUE(listener.Shows("status online"));

  server.Signal(SIGSTOP);
  gate.Type("7\n");
  ASSERT_TRUE(gate.Shows("failed on a grant", 2));
  server.Signal(SIGCONT);
  gate.Type("8\n");
  ASSERT_TRUE(listener.Shows(R"("event_type":"denied")"));
  EXPECT_THAT(server.Output().err, AllOf(HasSubstr("door/decision"), Not(HasSubstr("door/open"))));

  gate.Type("7\n");
  EXPECT_TRUE(listener.Shows("OPEN"));
  EXPECT_THAT(gate.Finish().err, Not(HasSubstr("s3cret")));
  EXPECT_TRUE(listener.Shows("status offline"));
}

}  // namespace
}  // namespace likeness::test
