#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "likeness/parallel.h"
#include "match/comparator.h"

namespace likeness {

// So many probes are scored at once: enough for a fast product, in little memory.
inline constexpr Eigen::Index kBlock = 128;

[[nodiscard]] inline std::size_t CountBlocks(Eigen::Index rows) {
  return (rows + kBlock - 1) / kBlock;
}

[[nodiscard]] inline Templates Block(const Templates& probes, std::size_t number) {
  const Eigen::Index first = static_cast<Eigen::Index>(number) * kBlock;
  return probes.Slice(first, std::min(kBlock, probes.biases.size() - first));
}

// For the two sides' templates of the same faces. Visits, in order, the scores of each block of
// probes from `first` against all the faces up to its own last.
inline void ForEachBlockBelowDiagonal(
    const Templates& probes, const Templates& references, int threads,
    const std::function<void(std::uint32_t first, const Rows& scores)>& visit) {
  const auto score = [&](std::size_t number) {
    const Templates block = Block(probes, number);
    const Eigen::Index end = (static_cast<Eigen::Index>(number) * kBlock) + block.biases.size();
    return Score(block, references.vectors.topRows(end), references.biases.head(end));
  };
  ParallelMap(CountBlocks(probes.biases.size()), threads, score,
              [&](std::size_t number, const Rows& scores) { visit(number * kBlock, scores); });
}

}  // namespace likeness
