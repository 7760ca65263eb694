#pragma once

#include <atomic>
#include <functional>

namespace likeness::cli {

// Calls `stop` at the first SIGINT or SIGTERM; a second one ends the program at once.
class StopOnSignals {
 public:
  // `stop` must be safe in a signal handler.
  explicit StopOnSignals(std::function<void()> stop);
  StopOnSignals(const StopOnSignals&) = delete;
  StopOnSignals& operator=(const StopOnSignals&) = delete;
  ~StopOnSignals() { current = nullptr; }

 private:
  static inline std::atomic<StopOnSignals*> current = nullptr;
  std::function<void()> stop_;
};

}  // namespace likeness::cli
