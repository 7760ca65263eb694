// The page, the caller's own key, and the server's state.

#include <unistd.h>

#include <array>
#include <fstream>

#include "engine/parts.h"
#include "server/files.h"
#include "server/route.h"

namespace likeness::server {
namespace {

http::Reply BuiltIn(const std::string& name, const char* type) {
  const auto file = BuiltInFiles().find(name);
  if (file == BuiltInFiles().end())
    throw Error(ErrorCode::kNotFound, "the page has no such file. Load it again.");
  return {200, type, std::string(file->second)};
}

http::Reply Page(const Call& /*call*/) { return BuiltIn("index.html", "text/html; charset=utf-8"); }

http::Reply PageFile(const Call& call) {
  const std::string& name = call.target;
  if (name.ends_with(".css")) return BuiltIn(name, "text/css; charset=utf-8");
  if (name.ends_with(".svg")) return BuiltIn(name, "image/svg+xml");
  return BuiltIn(name.ends_with(".js") ? name : "", "text/javascript; charset=utf-8");
}

http::Reply OpenApi(const Call& /*call*/) { return BuiltIn("openapi.yaml", "application/yaml"); }

http::Reply Health(const Call& /*call*/) { return JsonReply({{"status", "ok"}}); }

http::Reply Session(const Call& call) { return JsonReply(ToJson(call.key)); }

http::Reply SignIn(const Call& call) {
  const std::optional<std::string> secret = call.service.keys.Claim(call.secret);
  if (!secret) throw Error(ErrorCode::kKeyNeeded, "the link is used up. Ask for a new one.");
  Json session = ToJson(call.key);
  session["key"] = *secret;
  return JsonReply(session, 201);
}

// A key that someone typed in may be in use elsewhere.
http::Reply SignOut(const Call& call) {
  const bool revoke = call.key.kind == KeyKind::kBrowser;
  if (revoke) call.service.keys.Revoke(call.key.name);
  return JsonReply({{"revoked", revoke}});
}

http::Reply Status(const Call& call) {
  const Engine& engine = call.engine();
  return JsonReply({{"version", LIKENESS_VERSION},
                    {"model", engine.model().name},
                    {"liveness", engine.has_liveness()},
                    {"calibrated_to_site", engine.parts().roster.Rule().calibration.has_value()},
                    {"identify", ToJson(engine.ThresholdToIdentify())},
                    {"verify", ToJson(engine.ThresholdToVerify())}});
}

http::Reply MetricsText(const Call& call) {
  Metrics& metrics = call.service.metrics;
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  metrics.Set("resident_memory_bytes", {}, pages * getpagesize());
  metrics.Set("streams", {}, call.service.streams);
  metrics.Set("false_accept_rate", {}, call.engine().ThresholdToIdentify().false_accept_rate);
  for (RemoteDoor* door : call.service.doors)
    metrics.Set("camera_up", {{"door", door->settings().door}}, door->camera_up() ? 1 : 0);
  return {200, "text/plain; version=0.0.4; charset=utf-8", metrics.Text()};
}

}  // namespace

std::span<const Route> GeneralRoutes() {
  using enum Needs;
  using enum Lane;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"GET", "/", kNothing, kQuick, Page},
      {"GET", "/page/{file}", kNothing, kQuick, PageFile},
      {"GET", "/healthz", kNothing, kQuick, Health},
      {"GET", "/metrics", kRecognise, kQuick, MetricsText},
      {"GET", "/v1/openapi.yaml", kRecognise, kQuick, OpenApi},
      {"GET", "/v1/status", kRecognise, kQuick, Status},
      {"POST", "/v1/session", kLink, kQuick, SignIn},
      {"GET", "/v1/session", kRecognise, kQuick, Session},
      {"DELETE", "/v1/session", kRecognise, kQuick, SignOut},
  });
  return kRoutes;
}

}  // namespace likeness::server
