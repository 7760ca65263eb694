#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace likeness {

// Starts tasks in order, on threads of its own, and finishes them all before it is destroyed.
class Workers {
 public:
  Workers(int threads, std::size_t most_waiting);

  // Never waits. False if too many are waiting, and the task is dropped. A task must not throw.
  bool Post(std::function<void()> task);

 private:
  void Serve(const std::stop_token& stop);

  std::size_t most_waiting_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::jthread> threads_;
};

}  // namespace likeness
