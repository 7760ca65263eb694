// The doors that this server runs.

#include <array>
#include <format>

#include "core/digest.h"
#include "server/route.h"
#include "wire/events.h"

namespace likeness::server {
namespace {

RemoteDoor& DoorOf(const Call& call) { return call.service.Door(call.target); }

http::Reply ListDoors(const Call& call) {
  Json doors = Json::array();
  for (RemoteDoor* door : call.service.doors) {
    const DoorSettings& settings = door->settings();
    if (!call.admin() && settings.door != call.key.door) continue;
    const char* camera = settings.takes_frames() ? "remote" : "server";
    doors.push_back(
        {{"door", settings.door},
         {"mode", ToString(settings.mode)},
         {"camera", settings.sees() ? camera : "none"},
         {"camera_up", door->camera_up()},
         {"liveness", settings.liveness},
         {"has_outputs", !(settings.on_grant + settings.webhook + settings.mqtt).empty()}});
  }
  return JsonReply({{"doors", doors}});
}

http::Reply ViewDoor(const Call& call) { return {200, "image/jpeg", DoorOf(call).View()}; }

http::Reply ShowFrame(const Call& call) {
  DoorOf(call).Show(call.fields.OnePhoto("photo"));
  return JsonReply(Json::object(), 202);
}

http::Reply PresentBadge(const Call& call) {
  DoorOf(call).Present(call.fields.Need("badge"));
  return JsonReply(Json::object(), 202);
}

http::Reply OpenDoor(const Call& call) {
  return JsonReply(ToJson(DoorOf(call).Open(call.key.name)));
}

http::Reply LinkKiosk(const Call& call) {
  const Key key = {.name = std::format("kiosk {:.8}", RandomId()),
                   .door = DoorOf(call).settings().door,
                   .kind = KeyKind::kLink};
  return JsonReply({{"name", key.name}, {"link", call.service.keys.Add(key)}}, 201);
}

}  // namespace

std::span<const Route> DoorRoutes() {
  using enum Needs;
  using enum Lane;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"GET", "/v1/doors", kRecognise, kQuick, ListDoors},
      {"GET", "/v1/doors/{door}/view", kDoorOrAdmin, kFrames, ViewDoor},
      {"POST", "/v1/doors/{door}/frames", kDoor, kFrames, ShowFrame, "photo"},
      {"POST", "/v1/doors/{door}/badge", kDoor, kQuick, PresentBadge, "badge"},
      {"POST", "/v1/doors/{door}/open", kAdmin, kQuick, OpenDoor},
      {"POST", "/v1/doors/{door}/link", kAdmin, kQuick, LinkKiosk},
  });
  return kRoutes;
}

}  // namespace likeness::server
