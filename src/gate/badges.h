#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "video/source.h"

namespace likeness {

// Badge numbers on their way to a door. Put is safe on any thread.
class BadgeInbox {
 public:
  struct Badge {
    std::string number;
    Clock::time_point arrived;
  };

  // Also reads lines from stdin, as a USB reader types them, if `from_stdin`.
  explicit BadgeInbox(bool from_stdin) : reading_(from_stdin) {}

  void Put(std::string_view number);

  // Never waits.
  [[nodiscard]] std::vector<Badge> Take();

  // Whether stdin may bring more.
  [[nodiscard]] bool reading() const { return reading_; }

 private:
  void ReadStdin();

  std::mutex mutex_;
  std::vector<Badge> badges_;
  bool reading_;
  std::string line_;
  Clock::time_point typed_;
};

}  // namespace likeness
