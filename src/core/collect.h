#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "likeness/parallel.h"

namespace likeness {

// work(0), work(1) and so on, computed on up to `threads` threads.
template <class Work>
[[nodiscard]] auto Collect(std::size_t count, int threads, const Work& work,
                           const Progress& progress = {}) {
  std::vector<decltype(work(count))> results;
  results.reserve(count);
  ParallelMap(count, threads, work, [&](std::size_t i, auto result) {
    results.push_back(std::move(result));
    if (progress) progress(i + 1, count);
  });
  return results;
}

}  // namespace likeness
