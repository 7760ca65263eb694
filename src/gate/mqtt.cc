// An output to an MQTT 5 broker, which can bring badges too.

#include <glib.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <condition_variable>
#include <format>
#include <map>
#include <thread>

#include "core/pattern.h"
#include "gate/output.h"
#include "gate/topics.h"

namespace likeness {
namespace {

using namespace std::chrono_literals;

constexpr int kKeepAliveSeconds = 5;
constexpr int kFirstRefusalCode = 128;

// Only the connection's thread calls the library. Others hand it their messages.
class Mqtt final : public Output {
 public:
  Mqtt(const DoorSettings& door, BadgeInbox* inbox, Note note, bool test)
      : name_("the broker at " + PublicAddress(door.mqtt)),
        topics_(door.door),
        inbox_(inbox),
        note_(std::move(note)),
        test_(test) {
    g_autoptr(GUri) address = g_uri_parse(door.mqtt.c_str(), G_URI_FLAGS_HAS_PASSWORD, nullptr);
    if (address == nullptr || Match("mqtts?://[^/].*", door.mqtt).empty() ||
        !Match(".*//.*[/?#].*@.*", door.mqtt).empty()) {
      Refuse(
          "--mqtt is not an address. Write it as mqtt://user:password@host:port, with any @, /, ? "
          "or # in the password percent-encoded.");
    }
    const bool secure = std::string_view(g_uri_get_scheme(address)) == "mqtts";
    host_ = g_uri_get_host(address);
    port_ = g_uri_get_port(address);
    if (port_ < 0) port_ = secure ? 8883 : 1883;

    [[maybe_unused]] static const int kStarted = mosquitto_lib_init();
    client_.reset(mosquitto_new(nullptr, true, this));
    mosquitto_int_option(client(), MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5);
    mosquitto_int_option(client(), MOSQ_OPT_TCP_NODELAY, 1);
    mosquitto_username_pw_set(client(), g_uri_get_user(address), g_uri_get_password(address));
    if (!door.mqtt_ca.empty() &&
        (!secure || mosquitto_tls_set(client(), door.mqtt_ca.c_str(), nullptr, nullptr, nullptr,
                                      nullptr) != 0)) {
      Refuse("--mqtt-ca needs an mqtts:// address, and a file that can be read. Check both.");
    }
    if (secure && door.mqtt_ca.empty())
      mosquitto_int_option(client(), MOSQ_OPT_TLS_USE_OS_CERTS, 1);
    if (!test_) mosquitto_will_set(client(), topics_.status.c_str(), 7, "offline", 1, true);
    mosquitto_connect_v5_callback_set(
        client(), [](auto, void* self, int code, auto...) { From(self).OnConnect(code); });
    mosquitto_publish_v5_callback_set(
        client(), [](auto, void* self, int id, int code, auto) { From(self).OnAnswer(id, code); });
    mosquitto_message_callback_set(
        client(),
        [](auto, void* self, const mosquitto_message* message) { From(self).OnMessage(*message); });
    mosquitto_log_callback_set(
        client(), [](auto, void* self, int level, auto text) { From(self).OnLog(level, text); });
    thread_ = std::jthread([this](const std::stop_token& stop) { KeepConnected(stop); });
  }

  [[nodiscard]] std::string name() const override { return name_; }

  void Deliver(const Message& message) override {
    const auto job = std::make_shared<Job>(message);
    std::unique_lock lock(mutex_);
    waiting_.push_back(job);
    changed_.wait_until(lock, message.deadline, [&] { return job->done; });
    std::erase(waiting_, job);
    if (!job->done)
      throw Error(ErrorCode::kOutputFailed, fault_.empty() ? "it did not answer in time" : fault_);
    if (!job->fault.empty()) throw Error(ErrorCode::kOutputFailed, job->fault);
  }

  void ShowCamera(bool up) override { camera_ = up ? "ON" : "OFF"; }

 private:
  struct Job {
    Message message;
    bool done = false;
    std::string fault;
  };

  [[noreturn]] static void Refuse(const char* message) {
    throw Error(ErrorCode::kInvalidArgument, message);
  }
  static Mqtt& From(void* self) { return *static_cast<Mqtt*>(self); }
  [[nodiscard]] mosquitto* client() const { return client_.get(); }

  int Publish(const std::string& topic, const std::string& payload, int quality, bool retain) {
    int id = 0;
    mosquitto_publish(client(), &id, topic.c_str(), static_cast<int>(payload.size()),
                      payload.data(), quality, retain);
    return id;
  }

  void KeepConnected(const std::stop_token& stop) {
    for (auto wait = 1s; !stop.stop_requested(); wait = std::min(2 * wait, 16s)) {
      refusal_.clear();
      int result = mosquitto_connect_async(client(), host_.c_str(), port_, kKeepAliveSeconds);
      while (result == MOSQ_ERR_SUCCESS && !stop.stop_requested()) {
        if (connected_) SendWhatWaits();
        result = mosquitto_loop(client(), 10, 1);
      }
      if (result == MOSQ_ERR_SUCCESS) break;
      if (result == MOSQ_ERR_TLS && refusal_.empty()) refusal_ = "it took no TLS connection";
      const std::string fault = refusal_.empty() ? Sentence(mosquitto_strerror(result)) : refusal_;
      if (std::exchange(connected_, false)) wait = 1s;
      asked_.clear();
      std::unique_lock lock(mutex_);
      if (std::exchange(fault_, fault) != fault)
        note_(std::format("{} is down: {}. Trying again.", name_, fault));
      changed_.wait_for(lock, stop, wait, [] { return false; });
    }
    if (!connected_) return;
    if (!test_) Publish(topics_.status, "offline", 0, true);
    mosquitto_disconnect(client());
  }

  static std::string Sentence(const std::string& text) {
    return text.substr(0, text.find_last_not_of('.') + 1);
  }

  // The library returns a bare "protocol error" for a bad certificate, and only logs the cause.
  void OnLog(int level, const char* text) {
    if (level == MOSQ_LOG_ERR && refusal_.empty()) refusal_ = Sentence(text);
  }

  void OnConnect(int code) {
    refusal_ = code == 0 ? "" : Sentence(mosquitto_reason_string(code));
    if (code != 0) return;
    connected_ = true;
    shown_camera_ = nullptr;
    // Else the kernel would go on sending across a broken link, and deliver once that mends.
    const unsigned milliseconds = 1000;
    setsockopt(mosquitto_socket(client()), IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds,
               sizeof milliseconds);
    if (inbox_ != nullptr) {
      // A badge that was sent to be retained keeps its flag, even if it is passed on at once.
      mosquitto_subscribe_v5(client(), nullptr, topics_.badge.c_str(), 0,
                             MQTT_SUB_OPT_RETAIN_AS_PUBLISHED | MQTT_SUB_OPT_SEND_RETAIN_NEVER,
                             nullptr);
    }
    for (const auto& [topic, config] : topics_.discovery) Publish(topic, config, 0, true);
    if (!test_) Publish(topics_.status, "online", 0, true);
    note_(name_ + " is up.");
    const std::scoped_lock lock(mutex_);
    fault_.clear();
  }

  // A frozen broker would take a decision in, and pass it on whenever it thaws. So it must first
  // answer a message that does no harm; the decision itself is sent once, and is never queued.
  void SendWhatWaits() {
    if (const char* camera = camera_;
        std::exchange(shown_camera_, camera) != camera && camera != nullptr) {
      Publish(topics_.camera, camera, 0, true);
    }
    std::unique_lock lock(mutex_);
    const auto jobs = std::exchange(waiting_, {});
    lock.unlock();
    for (const auto& job : jobs) asked_[Publish(topics_.status, "online", 1, false)] = job;
  }

  void OnAnswer(int id, int code) {
    const auto asked = asked_.extract(id);
    if (!asked) return;
    Job& job = *asked.mapped();
    if (Clock::now() >= job.message.deadline) return;
    if (code < kFirstRefusalCode) {
      nlohmann::ordered_json fields = job.message.fields;
      fields["event_type"] = fields["decision"];  // As Home Assistant wants it.
      if (job.message.granted) Publish(topics_.open, "OPEN", 0, false);
      Publish(topics_.decision, fields.dump(), 0, false);
    }
    const std::scoped_lock lock(mutex_);
    if (code >= kFirstRefusalCode) job.fault = mosquitto_reason_string(code);
    job.done = true;
    changed_.notify_all();
  }

  void OnMessage(const mosquitto_message& message) {
    if (message.retain) {
      note_("a badge that was sent as a retained message is ignored.");
    } else if (inbox_ != nullptr) {
      inbox_->Put({static_cast<const char*>(message.payload),
                   static_cast<std::size_t>(message.payloadlen)});
    }
  }

  const std::string name_;
  const Topics topics_;
  BadgeInbox* const inbox_;
  const Note note_;
  const bool test_;  // Then a running gate's status is left alone.
  std::string host_;
  int port_ = 0;
  std::atomic<const char*> camera_ = nullptr;

  // The connection's thread alone uses these.
  std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_{nullptr, mosquitto_destroy};
  bool connected_ = false;
  std::string refusal_;
  const char* shown_camera_ = nullptr;
  std::map<int, std::shared_ptr<Job>> asked_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::shared_ptr<Job>> waiting_;
  std::string fault_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Output> OpenMqtt(const DoorSettings& door, BadgeInbox* inbox, Note note,
                                 bool test) {
  return std::make_unique<Mqtt>(door, inbox, std::move(note), test);
}

}  // namespace likeness
