#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <thread>

#include "likeness/gate.h"

namespace likeness::cli {

// Calls `stop` once the engine's gallery has moved to another pack, so that the command can start
// afresh. Not where a door plays a recording, which would begin again.
class PackWatch {
 public:
  static constexpr const char* kNote =
      "the gallery has moved to another pack; starting again with that.";

  PackWatch(const Engine& engine, std::span<const DoorSettings> doors, std::function<void()> stop);

  [[nodiscard]] bool moved() const { return moved_; }

 private:
  std::atomic<bool> moved_ = false;
  std::jthread watcher_;
};

}  // namespace likeness::cli
