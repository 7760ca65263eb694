#include "server/guard.h"

#include <algorithm>
#include <format>

#include "core/digest.h"
#include "core/names.h"
#include "core/pattern.h"
#include "video/source.h"

namespace likeness::server {
namespace {

[[noreturn]] void Forbid(const std::string& message) {
  throw Error(ErrorCode::kForbidden, message);
}

std::string HostOf(const std::string& origin) {
  const std::size_t mark = origin.find("://");
  return mark == std::string::npos ? "" : origin.substr(mark + 3);
}

}  // namespace

std::string SecretOf(const http::Request& request) {
  const auto bearer = Match(R"(bearer +(\S+))", request.Header("authorization"));
  return bearer.empty() ? request.Header("x-api-key") : bearer[1];
}

bool Guard::IsFromFriend(const http::Request& request) const {
  return std::ranges::contains(service_.options.allowed_origins, request.Header("origin"));
}

void Guard::CheckSite(const http::Request& request) const {
  const std::string host = request.Header("host");
  // A website can point its own name at this machine, and then counts as the same site.
  if (on_loopback_ &&
      Match(R"((?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?|)", host).empty() &&
      !host.starts_with(service_.options.host + ':') &&
      !std::ranges::contains(service_.options.allowed_origins, host, HostOf)) {
    Forbid(
        "the request names another host than this machine. Behind a proxy, start the server "
        "with --allow-origin and the proxy's address.");
  }
  const std::string origin = request.Header("origin");
  const std::string site = request.Header("sec-fetch-site");
  const bool own = site.empty() ? origin.empty() || HostOf(origin) == host
                                : site == "same-origin" || site == "none";
  const bool by_link = request.method == "GET" && request.Header("sec-fetch-dest") == "document";
  if (!own && !by_link && !IsFromFriend(request))
    Forbid("another website may not call this server. To let one, start it with --allow-origin.");
}

// A client that guesses gets no verdict on any new key while it waits. Keys that it has already
// used go on working, as clients behind one proxy share an address. One stale key counts as one
// guess.
Key Guard::Identify(const http::Request& request) {
  const std::string secret = SecretOf(request);
  if (secret.empty()) {
    throw Error(ErrorCode::kKeyNeeded,
                "this needs a key. Make one with `likeness keys add NAME`, and send it as "
                "`Authorization: Bearer KEY`.");
  }
  const std::string pair = request.client + ' ' + Fingerprint(secret);
  const double now = LiveSeconds();
  const std::optional<Key> key = service_.keys.Find(secret);
  const std::scoped_lock lock(mutex_);
  if (key && proven_.contains(pair)) return *key;
  if (const double wait = std::max(guesses_.Wait(request.client, now), repeats_.Wait(pair, now));
      wait > 0)
    throw Later(ErrorCode::kRateLimited, "too many wrong keys came from this address.", wait);
  if (key) {
    constexpr std::size_t kMostProven = 100'000;
    if (proven_.size() < kMostProven) proven_.insert(pair);
    return *key;
  }
  if (!repeats_.Remembers(pair)) guesses_.Strike(request.client, now);
  repeats_.Strike(pair, now);
  throw Error(ErrorCode::kKeyNeeded,
              "the key is wrong or revoked, or the link is used up. Make a key with `likeness keys "
              "add NAME`.");
}

Key Guard::Admit(const http::Request& request, Needs needs, const std::string& door) {
  if (needs == Needs::kNothing) return {};
  Key key = Identify(request);
  if ((key.kind == KeyKind::kLink) != (needs == Needs::kLink)) {
    Forbid("a sign-in link's secret is no key. POST /v1/session swaps the one for the other.");
  }
  const bool admin = key.role == Role::kAdmin;
  if (needs == Needs::kAdmin && !admin)
    Forbid("this needs an admin key. Make one with `likeness keys add NAME --role admin`.");
  if ((needs == Needs::kDoor || (needs == Needs::kDoorOrAdmin && !admin)) &&
      key.door != CanonicalName(door))
    Forbid(
        "this needs a key that is bound to the door. Make one with `likeness keys add NAME --door "
        "DOOR`.");
  return key;
}

}  // namespace likeness::server
