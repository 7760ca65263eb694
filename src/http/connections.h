#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <thread>

namespace likeness::http {

using Clock = std::chrono::steady_clock;

// A client's socket, which is cut once its deadline has passed.
struct Connection {
  // For a request's head, and for each pause in a body.
  static constexpr std::chrono::seconds kPatience{10};

  // Waiting for a request. Such a connection gives way to a new one, and to a stop.
  void AwaitRequest();
  // The client gets kPatience, and more for each byte that it is allowed.
  void AwaitClient();
  void Allow(std::size_t bytes);
  // The time is the server's.
  void Hold();

  int socket = -1;
  std::atomic<bool> idle = true;
  std::atomic<Clock::time_point> deadline = Clock::now() + kPatience;
  std::atomic<bool> done = false;
  std::jthread thread;
};

// Accepts clients, and serves each on a thread of its own. Once `stop` is set it accepts no more,
// and returns when they are done.
void ServeConnections(int listening, const std::atomic<bool>& stop,
                      const std::function<void(Connection&)>& serve);

}  // namespace likeness::http
