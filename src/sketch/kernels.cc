#include "sketch/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/kernels.cc"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace likeness::sketch::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

std::uint16_t Scan(std::span<const std::uint8_t> blocks, std::span<const std::uint8_t> tables,
                   std::uint16_t* sums) {
  constexpr hn::CappedTag<std::uint8_t, kBlockRows> kBytes;
  constexpr hn::Repartition<std::uint16_t, decltype(kBytes)> kWords;
  constexpr std::size_t kAhead = 2048;
  const std::size_t bytes = tables.size() / 32;
  auto largest = hn::Zero(kWords);
  for (std::size_t first = 0; first * bytes < blocks.size(); first += hn::Lanes(kBytes)) {
    const std::uint8_t* column =
        &blocks[(first / kBlockRows * kBlockRows * bytes) + (first % kBlockRows)];
    auto both = hn::Zero(kWords);  // The even rows' sums, plus 256 times the odd rows'.
    auto odd = hn::Zero(kWords);
    for (std::size_t byte = 0; byte < bytes; byte += 2) {
      auto entries = hn::Zero(kBytes);
      for (const std::size_t at : {byte, byte + 1}) {
        hwy::Prefetch(column + (at * kBlockRows) + kAhead);
        const auto bits = hn::LoadU(kBytes, column + (at * kBlockRows));
        const auto low = hn::TableLookupBytes(hn::LoadDup128(kBytes, &tables[32 * at]),
                                              hn::And(bits, hn::Set(kBytes, 15)));
        const auto high = hn::TableLookupBytes(hn::LoadDup128(kBytes, &tables[(32 * at) + 16]),
                                               hn::ShiftRight<4>(bits));
        entries = hn::Add(entries, hn::Add(low, high));
      }
      both = hn::Add(both, hn::BitCast(kWords, entries));
      odd = hn::Add(odd, hn::ShiftRight<8>(hn::BitCast(kWords, entries)));
    }
    const auto even = hn::Sub(both, hn::ShiftLeft<8>(odd));
    hn::StoreInterleaved2(even, odd, kWords, sums + first);
    largest = hn::Max(largest, hn::Max(even, odd));
  }
  return hn::ReduceMax(kWords, largest);
}

}  // namespace
}  // namespace likeness::sketch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace likeness::sketch {

HWY_EXPORT(Scan);

std::uint16_t SumEntries(std::span<const std::uint8_t> blocks, std::span<const std::uint8_t> tables,
                         std::uint16_t* sums) {
  return HWY_DYNAMIC_DISPATCH(Scan)(blocks, tables, sums);
}

}  // namespace likeness::sketch
#endif
