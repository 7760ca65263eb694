// serve and keys.

#include <csignal>
#include <format>
#include <mutex>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/pack_watch.h"
#include "cli/signals.h"

namespace likeness::cli {
namespace {

void PrintRoutes(bool compreface, Console& console) {
  for (const auto& [method, path, needs, fields] : Server::Routes(compreface)) {
    console.Print({{"method", method}, {"path", path}, {"needs", needs}, {"fields", fields}},
                  {std::format("{:<6} {:<50} {}", method, path, needs)});
  }
}

// Whether it ended to follow the gallery to another pack.
bool Serve(const Arguments& arguments, const GateConfig& config, Console& console) {
  const bool has_doors = !arguments.config.empty() || !arguments.door_settings.empty();
  EngineOptions settings = Overridden(config.engine, arguments);
  if (!has_doors) settings.offline_minutes.reset();  // It then keeps no copy of the faces.
  Engine engine = OpenEngine({.engine = settings}, Needs::kGallery, console);
  ServerOptions options = arguments.server;
  if (has_doors) {
    options.doors = config.doors;
  } else if (engine.has_liveness()) {
    options.doors.emplace_back();  // To try with a browser's camera; it has no outputs.
  }
  std::mutex console_mutex;
  Server server(engine, options, [&](const std::string& note) {
    const std::scoped_lock lock(console_mutex);
    console.Note(note);
  });
  const StopOnSignals signals([&] { server.Stop(); });
  std::ignore = std::signal(SIGTTIN, SIG_IGN);  // As for `gate`.

  const std::optional<std::string> link = server.InviteOwner();
  Lines lines = {"Listening at " + server.address()};
  if (link) lines.push_back("Sign in with this link, which works once: " + *link);
  {
    const std::scoped_lock lock(console_mutex);
    console.Print({{"address", server.address()}, {"link", TextOrNull(link.value_or(""))}}, lines);
  }
  const PackWatch pack(engine, options.doors, [&] { server.Stop(); });
  server.Run();
  return pack.moved();
}

}  // namespace

int RunServe(const Arguments& arguments, Console& console) {
  if (arguments.routes) {
    PrintRoutes(arguments.server.compreface, console);
    return kDone;
  }
  const GateConfig config = ReadGateConfig(arguments.config, arguments.door_settings);
  while (Serve(arguments, config, console)) console.Note(PackWatch::kNote);
  return kDone;
}

int RunKeysAdd(const Arguments& arguments, Console& console) {
  const Keys keys(PlaceOf(arguments).address);
  const std::string secret = keys.Add(arguments.key);
  Json object = {{"key", secret}};
  object.update(ToJson(keys.Find(secret).value_or(arguments.key)));
  console.Print(object, {secret});
  if (!console.json()) console.Note("keep this key safe; it cannot be shown again.");
  return kDone;
}

int RunKeysList(const Arguments& arguments, Console& console) {
  const std::vector<Key> keys = Keys(PlaceOf(arguments).address).List();
  for (const Key& key : keys) {
    const bool link = key.kind == KeyKind::kLink;
    Json object = ToJson(key);
    object.update({{"made_at", key.made_at}, {"made_by", key.made_by}, {"unused_link", link}});
    console.Print(object,
                  {std::format("{}  {}{}  (made on {:.10} by {}{})", key.name, ToString(key.role),
                               key.door.empty() ? "" : " at " + key.door, key.made_at, key.made_by,
                               link ? "; a link that is not used yet" : "")});
  }
  if (keys.empty()) console.Note("there are no keys. Run `likeness keys add NAME --role admin`.");
  return kDone;
}

int RunKeysRevoke(const Arguments& arguments, Console& console) {
  Keys(PlaceOf(arguments).address).Revoke(arguments.key.name);
  console.Print({{"name", arguments.key.name}, {"revoked", true}},
                {"Revoked " + arguments.key.name});
  return kDone;
}

}  // namespace likeness::cli
