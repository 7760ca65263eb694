#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "http/message.h"
#include "likeness/keys.h"
#include "server/fields.h"
#include "server/service.h"
#include "wire/results.h"

namespace likeness::server {

// Which key a route takes.
enum class Needs : std::uint8_t {
  kNothing,
  kLink,
  // Any key.
  kRecognise,
  // One that is bound to the door in the path.
  kDoor,
  kDoorOrAdmin,
  kAdmin,
};

// Which queue a request waits in. Each has its own threads, so a flood of one kind holds up no
// other.
enum class Lane : std::uint8_t { kQuick, kFaces, kEnrolments, kEdits, kFrames, kLists };

struct Call {
  Service& service;
  const http::Request& request;
  Key key;
  std::string secret;
  // What stands for the {name} in the route's path.
  std::string target;
  Fields fields;

  [[nodiscard]] bool admin() const { return key.role == Role::kAdmin; }
  [[nodiscard]] Engine& engine() const { return service.engine; }
  // A connection of its own.
  [[nodiscard]] Gallery gallery() const {
    return Gallery(engine().options().gallery, engine().options().key);
  }
};

struct Route {
  std::string_view method;
  std::string_view path;
  Needs needs;
  Lane lane;
  http::Reply (*handle)(const Call&);
  // All that it takes, between spaces.
  std::string_view fields;
};

// Between them, every route of the server.
[[nodiscard]] std::span<const Route> GeneralRoutes();
[[nodiscard]] std::span<const Route> FaceRoutes();
[[nodiscard]] std::span<const Route> PeopleRoutes();
[[nodiscard]] std::span<const Route> LogRoutes();
[[nodiscard]] std::span<const Route> DoorRoutes();
[[nodiscard]] std::span<const Route> CompreFaceFaceRoutes();
[[nodiscard]] std::span<const Route> CompreFaceSubjectRoutes();

[[nodiscard]] inline http::Reply JsonReply(const Json& value, int status = 200) {
  return {status, "application/json", Dump(value) + '\n'};
}

// The scores of a refused face would tell a guesser whether they are getting closer.
inline void HideScores(Json& refusal) {
  for (const char* field : {"score", "liveness"}) {
    if (refusal.contains(field)) refusal[field] = nullptr;
  }
}

}  // namespace likeness::server
