#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "likeness/engine.h"
#include "likeness/events.h"

namespace likeness {

enum class BadgeInput : std::uint8_t { kNone, kStdin, kMqtt };

// One door. docs/gate.md explains each field, under its name on the command line.
struct DoorSettings {
  std::string door = "door";
  std::string camera;
  std::optional<double> fps;
  // In pixels, or in shares of the frame where no value is over 1.
  std::optional<Box> zone;
  float min_face = 40;
  Mode mode = Mode::kFace;
  bool liveness = true;
  BadgeInput badges = BadgeInput::kNone;
  double badge_seconds = 5;

  std::string on_grant;
  std::string on_refusal;
  std::string webhook;
  std::string webhook_secret;
  std::string mqtt;
  std::filesystem::path mqtt_ca;
  std::filesystem::path annotate;

  int keep_days = 90;
  bool keep_faces = false;

  // The door also takes the calls of a RemoteDoor, and so runs until the gate is stopped. With no
  // `camera`, its frames come from there.
  bool remote = false;

  [[nodiscard]] bool takes_frames() const {
    return remote && camera.empty() && mode != Mode::kBadge;
  }
  [[nodiscard]] bool sees() const { return !camera.empty() || takes_frames(); }

  // Throws kInvalidArgument, naming the first bad field.
  void Check() const;
};

// A field of DoorSettings, as the command line and a TOML file spell it.
struct DoorSetting {
  const char* name;
  const char* value;
  const char* help;
  // Throws kInvalidArgument.
  void (*parse)(DoorSettings&, const std::string&);
};

[[nodiscard]] std::span<const DoorSetting> AllDoorSettings();

struct GateConfig {
  EngineOptions engine;
  std::vector<DoorSettings> doors;
};

// Reads a TOML file, or nothing if the path is empty, and then applies `overrides`, by name, to
// every door. A lone door takes badges from stdin unless told otherwise. Throws kInvalidArgument.
[[nodiscard]] GateConfig ReadGateConfig(const std::filesystem::path& file,
                                        const std::map<std::string, std::string>& overrides = {});

// Called one at a time, in order, on a thread of the gate's; a slow call holds up no door. If one
// throws, the gate stops and Run throws that.
struct GateObserver {
  // After it is in the log.
  std::function<void(const Event&)> decision;
  // The health of cameras and outputs. No note holds a password.
  std::function<void(const std::string&)> note;
  // The door stayed shut, and the gate goes on.
  std::function<void(const Error&)> failure;
};

// Works a running door from outside. Safe on any thread. The caller answers for the presence of
// whoever a frame or a badge shows.
class RemoteDoor {
 public:
  virtual ~RemoteDoor() = default;

  [[nodiscard]] virtual const DoorSettings& settings() const = 0;

  // The next frame. Throws kInvalidArgument unless the door takes frames.
  virtual void Show(const Photo& frame) = 0;
  virtual void Present(const std::string& badge) = 0;
  // Logs a grant for kManual, and tells the outputs. Throws, and opens nothing, if it is not
  // logged.
  virtual Event Open(const std::string& by) = 0;

  // Whether a frame came in the last two seconds.
  [[nodiscard]] virtual bool camera_up() = 0;
  // That frame, as a JPEG of up to 720 lines. Throws kCameraUnavailable.
  [[nodiscard]] virtual std::string View() = 0;
};

// Watches cameras and badge readers, decides once for each person who approaches, logs that in the
// engine's gallery, and tells the doors' outputs.
class Gate {
 public:
  // `engine` must outlive it. Throws whatever would fail every decision.
  Gate(const Engine& engine, std::span<const DoorSettings> doors, GateObserver observer);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  // Returns once every recording has ended, or after Stop, with all outputs done. Call it once.
  void Run();

  // Safe on any thread, and in a signal handler.
  void Stop();

  // Those of its doors that are `remote`. They live as long as the gate.
  [[nodiscard]] std::vector<RemoteDoor*> Remotes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct OutputTest {
  std::string output;
  std::optional<Error> error;
};

// Sends each of the door's outputs a decision that is marked as a test. A grant opens the door.
[[nodiscard]] std::vector<OutputTest> TestOutputs(const DoorSettings& door);

}  // namespace likeness
