#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

namespace likeness {

namespace internal {
// Each `work(i)` returns the step that delivers its result.
void RunInOrder(std::size_t count, int threads,
                const std::function<std::function<void()>(std::size_t)>& work);
}  // namespace internal

// Calls `deliver(i, work(i))` for each i below `count`. The work runs on up to `threads` threads (0
// for one a core), and deliveries run one at a time, in order, so few results are held at once. The
// first exception in that order ends the run and reaches the caller. A map inside a map that
// already has several threads stays on its own thread.
template <class Work, class Deliver>
void ParallelMap(std::size_t count, int threads, const Work& work, const Deliver& deliver) {
  internal::RunInOrder(count, threads, [&](std::size_t i) -> std::function<void()> {
    auto result = std::make_shared<decltype(work(i))>(work(i));
    return [&deliver, i, result] { deliver(i, std::move(*result)); };
  });
}

// Told how many items of a long job are done, from one thread at a time.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

}  // namespace likeness
