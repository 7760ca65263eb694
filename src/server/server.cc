#include "likeness/server.h"

#include <algorithm>
#include <format>
#include <future>

#include "core/deferred.h"
#include "core/pattern.h"
#include "core/range.h"
#include "engine/parts.h"
#include "http/listener.h"
#include "server/router.h"

namespace likeness {
namespace {

ServerOptions Prepared(ServerOptions options) {
  for (DoorSettings& door : options.doors) door.remote = true;
  for (std::string& origin : options.allowed_origins) {
    if (origin.ends_with('/')) origin.pop_back();
  }
  options.Check();
  return options;
}

}  // namespace

void ServerOptions::Check() const {
  CheckRange("port", port, 0, 65535);
  CheckRange("queue", queue, 1, 256);
  CheckRange("max-upload", max_upload_mb, 1, 140);
  CheckRange("max-megapixels", max_megapixels, 1, 250);
  // An empty one would stand for every address.
  if (host.empty())
    throw Error(ErrorCode::kInvalidArgument, "--host is empty. Give an address of this machine.");
  if (tls_cert.empty() != tls_key.empty())
    throw Error(ErrorCode::kInvalidArgument,
                "TLS needs both --tls-cert and --tls-key. Give the other.");
  for (const std::string& origin : allowed_origins) {
    if (!Match(R"((?-i)https?://(?:[a-z\d._-]+|\[[a-f\d:]+\])(?::\d+)?)", origin).empty()) continue;
    throw Error(ErrorCode::kInvalidArgument,
                std::format("'{}' is not an origin. Name each in full and in lower case, with no "
                            "path, as in https://intranet.example.",
                            origin));
  }
  for (const DoorSettings& door : doors) door.Check();
}

struct Server::State {
  State(Engine& engine, ServerOptions options, Note to_note)
      : note([this, tell = std::move(to_note)](const std::string& line) {
          const std::scoped_lock lock(note_mutex);
          if (tell) tell(line);
        }),
        service{engine, Prepared(std::move(options))},
        listener({service.options.host, service.options.port, service.options.tls_cert,
                  service.options.tls_key, service.options.max_upload_mb * std::size_t{1'000'000}},
                 [this](const http::Request& request) { return router.Handle(request); }),
        router(service, listener.on_loopback(), note) {}

  void Count(const Event& event) {
    service.metrics.Add("decisions_total",
                        {{"door", event.door}, {"reason", ToString(event.reason)}});
    service.news.Tell();
  }

  std::mutex note_mutex;
  Note note;
  server::Service service;
  http::Listener listener;
  server::Router router;
  std::unique_ptr<Gate> gate;
};

Server::Server(Engine& engine, ServerOptions options, Note note)
    : state_(std::make_unique<State>(engine, std::move(options), std::move(note))) {
  State& state = *state_;
  std::ignore = engine.parts().judge.rule();
  try {
    engine.parts().enroller.Transact([](Store&) {});
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kGalleryUnreachable) throw;  // Its doors may have a standby.
  }
  state.gate = std::make_unique<Gate>(
      engine, state.service.options.doors,
      GateObserver{.decision = [&](const Event& event) { state.Count(event); },
                   .note = state.note,
                   .failure = [&](const Error& error) { state.note(error.what()); }});
  state.service.doors = state.gate->Remotes();
  if (!state.listener.on_loopback() && state.service.options.tls_cert.empty()) {
    state.note(
        "keys and photos cross the network unencrypted, and browsers there will not lend "
        "their cameras. Add --tls-cert and --tls-key.");
  }
}

Server::~Server() = default;

std::string Server::address() const {
  const ServerOptions& options = state_->service.options;
  std::string host = options.host == "0.0.0.0" || options.host == "::" ? "localhost" : options.host;
  if (host.contains(':')) host = '[' + host + ']';
  return std::format("{}://{}:{}", options.tls_cert.empty() ? "http" : "https", host,
                     state_->listener.port());
}

std::optional<std::string> Server::InviteOwner() const {
  const Keys& keys = state_->service.keys;
  std::string name = "owner";
  const Outcome<std::vector<Key>> listed = Attempt([&] { return keys.List(); });
  if (!listed && listed.error().code() == ErrorCode::kGalleryUnreachable) return std::nullopt;
  if (!listed) throw listed.error();
  for (const Key& key : *listed) {  // In order of name.
    if (key.kind == KeyKind::kLink) continue;
    if (key.role == Role::kAdmin) return std::nullopt;
    if (key.name == name) name += '+';
  }
  return std::format("{}/#link={}", address(),
                     keys.Add({.name = name, .role = Role::kAdmin, .kind = KeyKind::kLink}));
}

// The doors stop last, since a request may be waiting for one.
void Server::Run() {
  Gate& gate = *state_->gate;
  std::future doors = std::async(std::launch::async, [&] {
    try {
      gate.Run();
    } catch (...) {
      Stop();
      throw;
    }
  });
  {
    const Deferred stop_doors([&] { gate.Stop(); });
    state_->listener.Run(state_->service.stop);
  }
  doors.get();
}

void Server::Stop() { state_->service.stop = true; }

std::vector<RouteInfo> Server::Routes(bool compreface) {
  constexpr std::array kNeeds = {"nothing", "link", "recognise", "door", "door_or_admin", "admin"};
  std::vector<RouteInfo> routes;
  for (const server::Route& route : server::AllRoutes(compreface)) {
    routes.push_back({std::string(route.method), std::string(route.path),
                      kNeeds.at(std::to_underlying(route.needs)), FieldsOf(route)});
  }
  return routes;
}

}  // namespace likeness
