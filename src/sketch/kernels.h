#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace likeness::sketch {

// Sketches lie in blocks of this many: the first byte of each, then the second of each, and so on.
inline constexpr std::size_t kBlockRows = 64;
// Four table entries must add up within a byte.
inline constexpr int kLargestEntry = 63;

// For each sketch of `blocks`, the sum of what each half of each of its bytes looks up. `tables`
// has 16 entries for the low half of the first byte, then 16 for its high half, and so on. Returns
// the largest sum.
std::uint16_t SumEntries(std::span<const std::uint8_t> blocks, std::span<const std::uint8_t> tables,
                         std::uint16_t* sums);

}  // namespace likeness::sketch
