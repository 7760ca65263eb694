#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "likeness/engine.h"
#include "likeness/gate.h"

namespace likeness {

// docs/server.md explains each field, under its name on the command line.
struct ServerOptions {
  std::string host = "127.0.0.1";
  int port = 8000;
  std::filesystem::path tls_cert;
  std::filesystem::path tls_key;
  std::vector<std::string> allowed_origins;
  bool compreface = false;

  int queue = 128;
  int max_upload_mb = 32;
  int max_megapixels = 64;

  // Each is run as `remote`.
  std::vector<DoorSettings> doors;

  // Throws kInvalidArgument, naming the first bad field.
  void Check() const;
};

struct RouteInfo {
  std::string method;
  std::string path;
  // "nothing", "link", "recognise", "door", "door_or_admin" or "admin".
  std::string needs;
  std::vector<std::string> fields;
};

// The HTTP API, the page and the doors, over one engine and its gallery.
class Server {
 public:
  // Told of faults and of the doors' health, one line at a time. No line holds a key.
  using Note = std::function<void(const std::string&)>;

  // Takes the port, and makes the gallery if there is none. `engine` must outlive it.
  Server(Engine& engine, ServerOptions options, Note note);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // Such as "http://127.0.0.1:8000".
  [[nodiscard]] std::string address() const;

  // Where there is no admin key yet, a new link that gives one to the first browser to open it.
  [[nodiscard]] std::optional<std::string> InviteOwner() const;

  // Returns after Stop, with every request that had begun answered. Call it once.
  void Run();

  // Safe on any thread, and in a signal handler.
  void Stop();

  [[nodiscard]] static std::vector<RouteInfo> Routes(bool compreface);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace likeness
