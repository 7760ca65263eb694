// A door's settings: their names, their spellings as text, and their limits.

#include <array>
#include <charconv>
#include <format>

#include "core/names.h"
#include "core/pattern.h"
#include "core/range.h"
#include "likeness/gate.h"

namespace likeness {
namespace {

using Door = DoorSettings;
using Text = const std::string&;

[[noreturn]] void RefuseSetting(const std::string& message) {
  throw Error(ErrorCode::kInvalidArgument, message);
}

template <class Number>
Number ToNumber(Text text) {
  Number number = 0;
  const char* end = text.data() + text.size();
  if (const auto read = std::from_chars(text.data(), end, number);
      read.ptr != end || read.ec != std::errc()) {
    RefuseSetting(std::format("'{}' is not a number of the right kind. Correct it.", text));
  }
  return number;
}

bool ToSwitch(Text text) {
  if (const std::optional<bool> on = ParseSwitch(text)) return *on;
  RefuseSetting(std::format("'{}' is neither on nor off. Give one of those.", text));
}

Box ToZone(Text text) {
  const auto parts = Match(R"( *([\d.]+) *, *([\d.]+) *, *([\d.]+) *, *([\d.]+) *)", text);
  if (parts.empty()) RefuseSetting(std::format("'{}' is not a zone. Give x,y,width,height.", text));
  const auto part = [&](int i) { return static_cast<float>(ToNumber<double>(parts[i])); };
  return {part(1), part(2), part(3), part(4)};
}

BadgeInput ToBadgeInput(Text text) {
  if (text == "stdin") return BadgeInput::kStdin;
  if (text == "mqtt") return BadgeInput::kMqtt;
  if (text != "none")
    RefuseSetting(std::format("'{}' is not stdin, mqtt or none. Give one of those.", text));
  return BadgeInput::kNone;
}

constexpr auto kSettings = std::to_array<DoorSetting>({
    {"camera", "SOURCE",
     "A device number, an rtsp:// or http:// address, a video, or a folder of frames",
     [](Door& door, Text text) { door.camera = text; }},
    {"door", "NAME", "For the log, MQTT's topics and people's doors; by default `door`",
     [](Door& door, Text text) { door.door = CanonicalName(text); }},
    {"fps", "N", "Frames a second of a recording; by default its own, or 10 for a folder",
     [](Door& door, Text text) { door.fps = ToNumber<double>(text); }},
    {"zone", "X,Y,W,H", "Decide only on faces centred here; in pixels, or in shares of the frame",
     [](Door& door, Text text) { door.zone = ToZone(text); }},
    {"min-face", "PIXELS", "Pass over narrower faces, as too far away; by default 40",
     [](Door& door, Text text) { door.min_face = static_cast<float>(ToNumber<int>(text)); }},
    {"mode", "MODE", "face (the default), badge+face or badge",
     [](Door& door, Text text) { door.mode = ParseMode(text); }},
    {"liveness", "on|off", "With off, a held-up photo opens the door",
     [](Door& door, Text text) { door.liveness = ToSwitch(text); }},
    {"badges", "INPUT", "Where badge numbers arrive: stdin (the default), mqtt or none",
     [](Door& door, Text text) { door.badges = ToBadgeInput(text); }},
    {"badge-seconds", "N", "How long a badge waits for its face; by default 5",
     [](Door& door, Text text) { door.badge_seconds = ToNumber<double>(text); }},
    {"on-grant", "COMMAND", "Run to open the door, with no shell; LIKENESS_EVENT_* hold the values",
     [](Door& door, Text text) { door.on_grant = text; }},
    {"on-refusal", "COMMAND", "Run for a refusal, likewise",
     [](Door& door, Text text) { door.on_refusal = text; }},
    {"webhook", "URL", "POST each decision here",
     [](Door& door, Text text) { door.webhook = text; }},
    {"webhook-secret", "KEY", "Signs the webhook; 16 characters or more",
     [](Door& door, Text text) { door.webhook_secret = text; }},
    {"mqtt", "URL", "Publish to mqtt[s]://[user:password@]host[:port]",
     [](Door& door, Text text) { door.mqtt = text; }},
    {"mqtt-ca", "FILE", "The certificate authority of an mqtts:// broker",
     [](Door& door, Text text) { door.mqtt_ca = text; }},
    {"annotate", "OUT.mp4", "Save what the gate saw, with boxes and decisions",
     [](Door& door, Text text) { door.annotate = text; }},
    {"keep-days", "N", "How long the log keeps a decision; by default 90",
     [](Door& door, Text text) { door.keep_days = ToNumber<int>(text); }},
    {"keep-faces", "on|off", "Keep a crop of each refused face in the log; by default off",
     [](Door& door, Text text) { door.keep_faces = ToSwitch(text); }},
});

}  // namespace

std::span<const DoorSetting> AllDoorSettings() { return kSettings; }

void DoorSettings::Check() const {
  if (CanonicalName(door) != door || door.contains(',')) {
    RefuseSetting(
        std::format("'{}' cannot name a door. Leave out commas, and spaces around it.", door));
  }
  if (fps) CheckRange("fps", *fps, 1, 240);
  CheckRange("min-face", min_face, 40, 2000);
  CheckRange("badge-seconds", badge_seconds, 1, 60);
  CheckRange("keep-days", keep_days, 1, 36500);
  if (zone && !(zone->width > 0 && zone->height > 0))
    RefuseSetting("--zone is empty. Give x,y,width,height.");
  if (!sees() && mode != Mode::kBadge) {
    RefuseSetting(
        "no camera is named. Give --camera SOURCE, or --config FILE. Run `likeness gate --help`.");
  }
  if (mode != Mode::kFace && badges == BadgeInput::kNone && !remote) {
    RefuseSetting(std::format(
        "the door '{}' asks for badges, and gets none. Set --badges to stdin or mqtt.", door));
  }
  if (badges == BadgeInput::kMqtt && mqtt.empty())
    RefuseSetting("--badges mqtt needs a broker. Add --mqtt URL.");
}

}  // namespace likeness
