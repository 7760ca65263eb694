#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>

namespace likeness {

// Makes each try wait longer after repeated failures. Times are in seconds. Safe on several
// threads.
class Throttle {
 public:
  struct Policy {
    double memory;      // How long a failure counts.
    double first_wait;  // It doubles with each further failure.
    double longest_wait;
    int first_slowed;  // The failure that starts the first wait.
  };
  static constexpr Policy kForDoors = {120, 2, 30, 3};
  static constexpr Policy kForBadges = {900, 5, 300, 3};

  explicit Throttle(Policy policy) : policy_(policy) {}

  // Returns the wait that this failure starts; 0 for none.
  double Strike(const std::string& key, double now);
  // What is left of it.
  [[nodiscard]] double Wait(const std::string& key, double now);
  [[nodiscard]] bool Holds(const std::string& key, double now) { return Wait(key, now) > 0; }
  [[nodiscard]] bool Remembers(const std::string& key);
  void Forgive(const std::string& key);

 private:
  struct Record {
    std::deque<double> failures;
    double free_at = 0;
  };
  Policy policy_;
  std::mutex mutex_;
  std::map<std::string, Record> records_;
};

}  // namespace likeness
