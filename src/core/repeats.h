#pragma once

#include <chrono>
#include <mutex>
#include <string>

namespace likeness {

// Keeps a lasting fault from flooding a log. Safe on several threads.
class RepeatFilter {
 public:
  // Whether the last line that it let through is the same, and under ten seconds old.
  [[nodiscard]] bool Repeats(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (line == last_ && now - when_ < std::chrono::seconds(10)) return true;
    last_ = line;
    when_ = now;
    return false;
  }

 private:
  std::mutex mutex_;
  std::string last_;
  std::chrono::steady_clock::time_point when_;
};

}  // namespace likeness
