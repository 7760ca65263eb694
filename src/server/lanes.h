#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "core/workers.h"
#include "server/route.h"

namespace likeness::server {

// Bounds the work and the memory that requests can ask for. Safe on several threads.
class Lanes {
 public:
  Lanes(int threads, const ServerOptions& options, Metrics& metrics);

  // Reads the body, waits for a thread of the lane, and runs `work` there. Throws Later if the lane
  // is full or too slow, and then has run nothing.
  [[nodiscard]] http::Reply Run(Lane lane, const http::Request& request,
                                const std::function<http::Reply(http::Body)>& work);

 private:
  struct Queue {
    const char* name;
    std::size_t most_bytes;  // Of one request.
    std::unique_ptr<Workers> workers;
  };

  Metrics& metrics_;
  std::array<Queue, 6> queues_;  // In the order of Lane.
  std::atomic<std::size_t> held_bytes_ = 0;
};

}  // namespace likeness::server
