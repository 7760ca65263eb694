#include "sketch/sieve.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "sketch/kernels.h"

namespace likeness::sketch {
namespace {

constexpr double kDeviations = 5;
constexpr std::size_t kNearestKept = 4;

// A probe, as what each four bits of a sketch add to their dot product.
class Tables {
 public:
  explicit Tables(const std::vector<float>& probe) : bits_(static_cast<double>(probe.size())) {
    std::vector<float> reach(probe.size() / 4);
    for (std::size_t i = 0; i < probe.size(); ++i) reach[i / 4] += std::abs(probe[i]);
    step_ = std::max(2.0 * std::ranges::max(reach) / kLargestEntry, 1e-9);
    for (std::size_t group = 0; group < reach.size(); ++group) {
      for (unsigned bits = 0; bits < 16; ++bits) {
        double sum = reach[group];
        for (unsigned bit = 0; bit < 4; ++bit)
          sum += ((bits >> bit & 1U) != 0 ? 1.0 : -1.0) * probe[(4 * group) + bit];
        entries_.push_back(static_cast<std::uint8_t>(std::lround(sum / step_)));
      }
      offset_ += reach[group];
    }
  }

  [[nodiscard]] const std::vector<std::uint8_t>& entries() const { return entries_; }

  // The sum that a sketch all but surely reaches, if its embedding has this cosine with the probe.
  // The product of n signs with the probe has a mean of cosine x sqrt(2n / pi). Its variance is
  // 1 - 2 / pi from the part of the probe that is across the embedding, 1 - 3 / pi from the part
  // that is along it, and what the entries' rounding adds.
  [[nodiscard]] double LeastSum(double cosine) const {
    constexpr double kPi = std::numbers::pi;
    const double along = std::min(cosine * cosine, 1.0);
    const double variance = ((1 - along) * (1 - (2 / kPi))) + (along * (1 - (3 / kPi))) +
                            (bits_ / 4 * step_ * step_ / 12);
    return ((cosine * std::sqrt(2 * bits_ / kPi)) - (kDeviations * std::sqrt(variance)) + offset_) /
           step_;
  }

 private:
  double bits_;
  double step_ = 0;
  double offset_ = 0;
  std::vector<std::uint8_t> entries_;
};

std::size_t WholeBlocks(std::size_t rows) {
  return (rows + kBlockRows - 1) / kBlockRows * kBlockRows;
}

}  // namespace

std::size_t Sieve::Place(std::size_t row, std::size_t byte) const {
  return (((row / kBlockRows * bytes_) + byte) * kBlockRows) + (row % kBlockRows);
}

void Sieve::Add(std::string_view records) {
  for (std::string_view last; records.size() >= kIdBytes + bytes_;
       records.remove_prefix(kIdBytes + bytes_)) {
    const std::string_view id = records.substr(0, kIdBytes);
    Shard& shard = shards_[ShardOf(id)];
    const std::size_t row = shard.owners.size();
    std::ranges::copy(id, shard.owners.emplace_back().begin());
    shard.blocks.resize(WholeBlocks(row + 1) * bytes_);
    std::uint8_t* column = &shard.blocks[Place(row, 0)];
    for (const char byte : records.substr(kIdBytes, bytes_))
      *std::exchange(column, column + kBlockRows) = byte;
    ++samples_;
    if (std::exchange(last, id) != id) ++people_;
  }
}

// Fills each gap with the shard's last row.
void Sieve::Set(const std::string& id, std::span<const float> embeddings) {
  Shard& shard = shards_[ShardOf(id)];
  const std::size_t before = shard.owners.size();
  for (std::size_t row = before; row-- > 0;) {
    if (std::string_view(shard.owners[row]) != id) continue;
    const std::size_t last = shard.owners.size() - 1;
    for (std::size_t byte = 0; byte < bytes_; ++byte) {
      shard.blocks[Place(row, byte)] = shard.blocks[Place(last, byte)];
      shard.blocks[Place(last, byte)] = 0;
    }
    shard.owners[row] = shard.owners[last];
    shard.owners.pop_back();
    --samples_;
  }
  if (shard.owners.size() < before) --people_;
  shard.blocks.resize(WholeBlocks(shard.owners.size()) * bytes_);
  Add(Records(id, embeddings, dimensions_));
}

std::set<std::string> Sieve::Near(std::span<const float> probe, float score) const {
  const Tables tables(Rotated(probe));
  const auto needed =
      static_cast<std::uint16_t>(std::clamp<double>(tables.LeastSum(score), 0, UINT16_MAX));
  std::set<std::string> near;
  std::multimap<std::uint16_t, std::string_view> nearest;
  std::uint16_t to_note = 0;
  std::vector<std::uint16_t> sums;
  for (const Shard& shard : shards_) {
    sums.resize(WholeBlocks(shard.owners.size()));
    if (SumEntries(shard.blocks, tables.entries(), sums.data()) < to_note) continue;
    for (std::size_t row = 0; row < shard.owners.size(); ++row) {
      if (sums[row] < to_note) continue;
      if (sums[row] >= needed) near.emplace(std::string_view(shard.owners[row]));
      nearest.emplace(sums[row], shard.owners[row]);
      if (nearest.size() <= kNearestKept) continue;
      nearest.erase(nearest.begin());
      to_note = std::min(needed, nearest.begin()->first);
    }
  }
  for (const auto& [sum, id] : nearest) near.emplace(id);
  return near;
}

}  // namespace likeness::sketch
