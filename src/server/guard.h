#pragma once

#include <mutex>
#include <set>
#include <string>

#include "server/route.h"

namespace likeness::server {

// From `Authorization: Bearer` or `X-Api-Key`, and never from an address or a cookie.
[[nodiscard]] std::string SecretOf(const http::Request& request);

// Decides who may call. Safe on several threads.
class Guard {
 public:
  Guard(const Service& service, bool on_loopback) : service_(service), on_loopback_(on_loopback) {}

  // Whether it comes from a website that --allow-origin names.
  [[nodiscard]] bool IsFromFriend(const http::Request& request) const;
  // Throws kForbidden for what another website makes a browser send.
  void CheckSite(const http::Request& request) const;

  // Throws kKeyNeeded, kForbidden or Later. `door` is the one in the path.
  [[nodiscard]] Key Admit(const http::Request& request, Needs needs, const std::string& door);

 private:
  [[nodiscard]] Key Identify(const http::Request& request);

  static constexpr Throttle::Policy kForKeys = {600, 1, 60, 10};

  const Service& service_;
  bool on_loopback_;
  Throttle guesses_{kForKeys};  // Of different wrong keys, by client.
  Throttle repeats_{kForKeys};  // Of one wrong key, by client and hash.
  std::mutex mutex_;
  std::set<std::string> proven_;  // Clients and hashes that have passed.
};

}  // namespace likeness::server
