#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "core/repeats.h"
#include "gate/door.h"
#include "gate/output.h"
#include "gate/remote.h"
#include "video/film.h"

namespace likeness {

// Joins one door's rules to its camera, badges, log and outputs.
class Station {
 public:
  // No call of `observer` may wait. Live doors share `live_badges`, since they share a clock.
  Station(Engine::Parts& engine, Remote& remote, Throttle& live_badges, GateObserver observer);

  // Until its input ends, or `stop` is set.
  void Run(const std::atomic<bool>& stop);

 private:
  // False at the end of the input.
  bool Step();
  // Expires events, or tells how the standby fares, which does that itself.
  void Tend();
  void EndRecording();
  // Badges, and openings by hand.
  void TakeRequests();
  Event Decide(Event event);
  // After an error nothing opens, and the door starts afresh.
  void Guard(const std::function<void()>& work);
  void RefuseOffline();
  void Report(const std::exception& failure);

  Remote& remote_;
  const DoorSettings& settings_;
  const GateObserver observer_;
  bool live_;
  Standby* standby_;
  std::unique_ptr<Store> store_;
  Throttle own_badges_{Throttle::kForBadges};
  Door door_;
  Outputs outputs_;
  std::shared_ptr<FrameSource> source_;
  std::optional<Film> film_;

  double now_ = 0;
  double epoch_ = 0;         // The live clock's lead on the door's, once its recording has ended.
  Clock::time_point cause_;  // When the frame or badge at hand arrived.
  Clock::time_point next_expiry_;
  Clock::time_point next_offline_refusal_;
  std::int64_t frames_ = 0;
  std::int64_t frames_seen_ = 0;
  std::string trouble_;
  RepeatFilter failures_;
};

}  // namespace likeness
