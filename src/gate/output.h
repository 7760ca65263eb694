#pragma once

#include <nlohmann/json.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/workers.h"
#include "gate/badges.h"
#include "likeness/gate.h"

namespace likeness {

using Note = std::function<void(const std::string&)>;

// A decision on its way out.
struct Message {
  // `cause` is when the frame or badge behind it arrived.
  Message(const Event& event, Clock::time_point cause, bool test = false);

  // Throws kOutputFailed if it is too late.
  [[nodiscard]] std::chrono::milliseconds TimeLeft() const;

  bool granted;
  Clock::time_point deadline;
  nlohmann::ordered_json fields;
};

// Safe on several threads.
class Output {
 public:
  virtual ~Output() = default;

  // Holds no password.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual bool Takes(bool /*granted*/) const { return true; }
  // One try, given up at the deadline. Throws kOutputFailed.
  virtual void Deliver(const Message& message) = 0;
  virtual void ShowCamera(bool /*up*/) {}
};

// Each throws kInvalidArgument.
[[nodiscard]] std::unique_ptr<Output> OpenCommand(const std::string& command, bool for_grants);
[[nodiscard]] std::unique_ptr<Output> OpenWebhook(const DoorSettings& door);
// Puts badges in `inbox`, unless that is null.
[[nodiscard]] std::unique_ptr<Output> OpenMqtt(const DoorSettings& door, BadgeInbox* inbox,
                                               Note note, bool test);

// All of a door's outputs. Each has threads of its own, so none waits for another.
class Outputs {
 public:
  Outputs(const DoorSettings& door, BadgeInbox& inbox, Note note);

  // Never waits. What fails is noted.
  void Send(const Message& message);
  void ShowCamera(bool up);

 private:
  struct Channel {
    std::unique_ptr<Output> output;
    std::unique_ptr<Workers> workers;
  };
  Note note_;
  std::vector<Channel> channels_;
};

}  // namespace likeness
