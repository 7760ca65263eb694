// The doors' decisions, past and live, and the gallery's changes.

#include <array>
#include <charconv>
#include <format>

#include "server/route.h"
#include "video/source.h"
#include "wire/events.h"

namespace likeness::server {
namespace {

constexpr int kMostStreams = 64;

EventFilter FilterOf(const Fields& fields) {
  const auto granted = [](const std::string& text) {
    if (text == "granted" || text == "denied") return text == "granted";
    throw Error(ErrorCode::kInvalidArgument,
                "'decision' is neither granted nor denied. Give one of those.");
  };
  return {.person = fields.Text("person").value_or(""),
          .door = fields.Text("door").value_or(""),
          .granted = fields.Text("decision").transform(granted),
          .reason = fields.Text("reason").transform(ParseReason),
          .since = fields.Text("since").value_or(""),
          .until = fields.Text("until").value_or(""),
          .after = fields.Whole("after", 0, INT64_MAX),
          .before = fields.Whole("before", 0, INT64_MAX)};
}

Json EventJson(Event event, bool admin) {
  if (!admin && !event.granted()) {
    event.person = {};
    event.score = event.liveness = std::nullopt;
  }
  Json object = admin ? LoggedJson(event) : ToJson(event);
  object["number"] = event.number;
  if (admin) object["has_crop"] = !event.crop.empty();
  return object;
}

// Counts a stream for as long as the result lives.
std::shared_ptr<void> CountStream(Service& service) {
  const int streams = ++service.streams;
  std::shared_ptr<void> place(nullptr, [&](void*) { --service.streams; });
  if (streams > kMostStreams) throw Later(ErrorCode::kOverloaded, "too many streams are open.", 5);
  return place;
}

http::Reply ListEvents(const Call& call) {
  EventFilter filter = FilterOf(call.fields);
  filter.limit = call.fields.Whole("limit", 1, 1000).value_or(100);
  Json events = Json::array();
  call.gallery().Events(filter,
                        [&](const Event& event) { events.push_back(EventJson(event, true)); });
  return JsonReply({{"events", events}});
}

http::Reply ExportEvents(const Call& call) {
  const EventFilter filter = FilterOf(call.fields);
  const auto gallery = std::make_shared<Gallery>(call.gallery());
  EventFilter none = filter;  // So that a bad filter is refused before the first byte.
  none.before = 0;
  gallery->Events(none, {});
  return {.type = "text/csv; charset=utf-8",
          .headers = {{"Content-Disposition", "attachment; filename=\"events.csv\""}},
          .stream = [filter, gallery, place = CountStream(call.service)](const http::Write& write) {
            constexpr std::size_t kChunk = 65'536;
            std::string text = EventsCsvHeader() + '\n';
            gallery->Events(filter, [&](const Event& event) {
              text += ToCsv(event) + '\n';
              if (text.size() > kChunk && !write(std::exchange(text, {})))
                throw Error(ErrorCode::kIo, "the client has gone.");
            });
            write(text);
          }};
}

// It follows the log, so it carries other processes' decisions too, and can be resumed.
http::Reply Follow(const Call& call, const std::string& door) {
  const auto gallery = std::make_shared<Gallery>(call.gallery());
  std::int64_t last = 0;
  const std::string resumed = call.admin() ? call.request.Header("last-event-id") : "";
  if (std::from_chars(resumed.data(), resumed.data() + resumed.size(), last).ec != std::errc())
    gallery->Events({.limit = 1}, [&](const Event& event) { last = event.number; });

  auto stream = [&service = call.service, secret = call.secret, admin = call.admin(), door, gallery,
                 last, place = CountStream(call.service)](const http::Write& write) mutable {
    constexpr double kHeartbeat = 5;
    double next_beat = 0;
    bool open = true;
    for (std::uint64_t news = 0; open && !service.stop && service.keys.Find(secret);
         news = service.news.Await(news)) {
      const bool beat = LiveSeconds() >= next_beat;
      if (beat) next_beat = LiveSeconds() + kHeartbeat;
      open = write(beat ? std::format("id: {}\n\n", last) : "");
      gallery->Events({.after = last}, [&](const Event& event) {
        last = event.number;
        if (open && (door.empty() || event.door == door))
          open = write(std::format("id: {}\ndata: {}\n\n", last, Dump(EventJson(event, admin))));
      });
    }
  };
  return {.type = "text/event-stream",
          .headers = {{"X-Accel-Buffering", "no"}},
          .stream = std::move(stream)};
}

http::Reply FollowAll(const Call& call) { return Follow(call, ""); }

http::Reply FollowDoor(const Call& call) {
  return Follow(call, call.service.Door(call.target).settings().door);
}

http::Reply EventCrop(const Call& call) {
  std::int64_t number = 0;
  std::from_chars(call.target.data(), call.target.data() + call.target.size(), number);
  std::string crop;
  if (number > 0 && number < INT64_MAX)
    call.gallery().Events({.after = number - 1, .before = number + 1},
                          [&](const Event& event) { crop = event.crop; });
  if (crop.empty())
    throw Error(ErrorCode::kNotFound,
                "the log keeps no face under that number. Look for `has_crop`.");
  return {200, "image/jpeg", crop};
}

http::Reply ListChanges(const Call& call) {
  Json changes = Json::array();
  for (const AuditEntry& entry :
       call.gallery().Audit(call.fields.Whole("limit", 1, 1000).value_or(100),
                            call.fields.Whole("before", 0, INT64_MAX))) {
    changes.push_back(ToJson(entry));
  }
  return JsonReply({{"changes", changes}});
}

}  // namespace

std::span<const Route> LogRoutes() {
  using enum Needs;
  using enum Lane;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"GET", "/v1/events", kAdmin, kLists, ListEvents,
       "person door decision reason since until after before limit"},
      {"GET", "/v1/events.csv", kAdmin, kLists, ExportEvents,
       "person door decision reason since until after before"},
      {"GET", "/v1/events/stream", kAdmin, kQuick, FollowAll},
      {"GET", "/v1/events/{number}/crop", kAdmin, kLists, EventCrop},
      {"GET", "/v1/doors/{door}/stream", kDoorOrAdmin, kQuick, FollowDoor},
      {"GET", "/v1/audit", kAdmin, kLists, ListChanges, "before limit"},
  });
  return kRoutes;
}

}  // namespace likeness::server
