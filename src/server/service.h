#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "gate/throttle.h"
#include "likeness/keys.h"
#include "likeness/server.h"
#include "server/metrics.h"

namespace likeness::server {

// A refusal that may be tried again after so many seconds.
class Later : public Error {
 public:
  Later(ErrorCode code, const std::string& cause, double wait);
  [[nodiscard]] int seconds() const { return seconds_; }

 private:
  int seconds_;
};

// Wakes the streams when a door of this process decides.
class News {
 public:
  void Tell();
  // Returns a count to pass in next time. It waits only if that has not moved, and not for long,
  // since other processes decide too.
  [[nodiscard]] std::uint64_t Await(std::uint64_t seen);

 private:
  std::mutex mutex_;
  std::condition_variable told_;
  std::uint64_t count_ = 0;
};

// What the routes share. Safe on several threads.
struct Service {
  // Runs `verify` as a claim to be `person`. Throws Later after repeated failures.
  bool Claim(const Person& person, const std::function<bool()>& verify);
  // Throws kNotFound.
  [[nodiscard]] RemoteDoor& Door(const std::string& name) const;

  Engine& engine;
  const ServerOptions options;
  const Keys keys{engine.options().gallery};
  std::vector<RemoteDoor*> doors;
  std::atomic<bool> stop = false;
  std::atomic<int> streams = 0;
  News news;
  Metrics metrics;
  // Apart from the doors' own, so that no upload keeps a person out of a door.
  Throttle claims{Throttle::kForBadges};
  Throttle unknown_badges{Throttle::kForDoors};
};

}  // namespace likeness::server
