#pragma once

#include <utility>

namespace likeness {

// Runs an action as it goes out of scope.
template <class Action>
class Deferred {
 public:
  explicit Deferred(Action action) : action_(std::move(action)) {}
  Deferred(const Deferred&) = delete;
  Deferred& operator=(const Deferred&) = delete;
  ~Deferred() { action_(); }  // NOLINT(bugprone-exception-escape): no action throws.

 private:
  Action action_;
};

}  // namespace likeness
