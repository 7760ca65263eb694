// An output that posts to an address, signed as the Standard Webhooks specification says.

#include <curl/curl.h>
#include <glib.h>
#include <sys/socket.h>

#include <array>
#include <format>

#include "core/digest.h"
#include "core/pattern.h"
#include "gate/output.h"

namespace likeness {
namespace {

constexpr std::size_t kShortestKey = 16;

std::string ToKey(const std::string& secret) {
  if (!secret.starts_with("whsec_")) return secret;
  gsize size = 0;
  g_autofree const guchar* key = g_base64_decode(secret.substr(6).c_str(), &size);
  return {key, key + size};
}

std::string Sign(const std::string& key, const std::string& text) {
  g_autoptr(GHmac) hmac =
      g_hmac_new(G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(key.data()), key.size());
  g_hmac_update(hmac, reinterpret_cast<const guchar*>(text.data()), std::ssize(text));
  std::array<guint8, 32> digest{};
  gsize size = digest.size();
  g_hmac_get_digest(hmac, digest.data(), &size);
  return ToBase64({reinterpret_cast<const char*>(digest.data()), size});
}

// Else the kernel would go on sending a request that was given up, long after its deadline.
int DropUnsentOnClose(void* /*unused*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  const linger none = {.l_onoff = 1, .l_linger = 0};
  setsockopt(socket, SOL_SOCKET, SO_LINGER, &none, sizeof none);
  return CURL_SOCKOPT_OK;
}

std::size_t Discard(const char* /*data*/, std::size_t size, std::size_t count, void* /*unused*/) {
  return size * count;
}

class Webhook final : public Output {
 public:
  explicit Webhook(const DoorSettings& door)
      : address_(door.webhook), key_(ToKey(door.webhook_secret)) {
    if (Match("https?://.+", address_).empty()) {
      throw Error(ErrorCode::kInvalidArgument,
                  "--webhook is not an address. Begin it with http:// or https://.");
    }
    if (key_.size() < kShortestKey) {
      throw Error(
          ErrorCode::kInvalidArgument,
          std::format("a webhook is signed, so that nobody else can open the door. Set "
                      "LIKENESS_WEBHOOK_SECRET, "
                      "or webhook_secret in the TOML file, to {} random characters or more.",
                      kShortestKey));
    }
  }

  [[nodiscard]] std::string name() const override {
    return "the webhook at " + PublicAddress(address_);
  }

  void Deliver(const Message& message) override {
    const std::string body = message.fields.dump();
    const std::string id = message.fields.at("event");
    const std::int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
    for (const std::string& header :
         {std::string("Content-Type: application/json"), "webhook-id: " + id,
          std::format("webhook-timestamp: {}", now),
          "webhook-signature: v1," + Sign(key_, std::format("{}.{}.{}", id, now, body))}) {
      headers.reset(curl_slist_append(headers.release(), header.c_str()));
    }
    const std::unique_ptr<CURL, void (*)(CURL*)> session(curl_easy_init(), curl_easy_cleanup);
    CURL* curl = session.get();
    curl_easy_setopt(curl, CURLOPT_URL, address_.c_str());
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(message.TimeLeft().count()));
    curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, DropUnsentOnClose);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Discard);
    if (const CURLcode result = curl_easy_perform(curl); result != CURLE_OK) {
      throw Error(ErrorCode::kOutputFailed, curl_easy_strerror(result));
    }
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 != 2)
      throw Error(ErrorCode::kOutputFailed, std::format("it answered with status {}", status));
  }

 private:
  std::string address_;
  std::string key_;
};

}  // namespace

std::unique_ptr<Output> OpenWebhook(const DoorSettings& door) {
  return std::make_unique<Webhook>(door);
}

}  // namespace likeness
