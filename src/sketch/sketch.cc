#include "sketch/sketch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>
#include <random>

namespace likeness::sketch {
namespace {

constexpr std::size_t kRounds = 3;
constexpr std::size_t kMostBits = 2048;

const std::array<float, kRounds * kMostBits>& Signs() {
  static const auto kSigns = [] {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it is part of the format.
    std::array<float, kRounds * kMostBits> signs{};
    for (float& sign : signs) sign = random() % 2 == 0 ? 1 : -1;
    return signs;
  }();
  return kSigns;
}

void AppendRecord(const std::string& id, std::span<const float> embedding, std::string& records) {
  records += id;
  const std::vector<float> rotated = Rotated(embedding);
  for (std::size_t first = 0; first < rotated.size(); first += 8) {
    unsigned byte = 0;
    for (unsigned bit = 0; bit < 8; ++bit)
      byte |= static_cast<unsigned>(rotated[first + bit] > 0) << bit;
    records += static_cast<char>(byte);
  }
}

}  // namespace

int ShardOf(std::string_view id) {
  int number = 0;
  const std::string_view digits = id.substr(0, 3);
  std::from_chars(digits.data(), digits.data() + digits.size(), number, 16);
  return std::abs(number) % kShards;
}

std::size_t RecordBytes(int dimensions) {
  return kIdBytes + (std::bit_ceil<std::size_t>(dimensions) / 8);
}

// Random signs and then a Hadamard transform, three times, spread any vector as a random rotation
// would.
std::vector<float> Rotated(std::span<const float> embedding) {
  std::vector<float> values(embedding.begin(), embedding.end());
  values.resize(std::bit_ceil(values.size()));
  const std::size_t half = values.size() / 2;
  std::vector<float> next(values.size());
  for (std::size_t round = 0; round < kRounds; ++round) {
    std::ranges::transform(values, std::span(Signs()).subspan(round * kMostBits), values.begin(),
                           std::multiplies());
    for (std::size_t stage = 1; stage < values.size(); stage *= 2) {
      for (std::size_t i = 0; i < half; ++i) {
        next[i] = values[2 * i] + values[(2 * i) + 1];
        next[half + i] = values[2 * i] - values[(2 * i) + 1];
      }
      values.swap(next);
    }
  }
  const auto length = static_cast<float>(
      std::sqrt(std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0)));
  if (length > 0) std::ranges::for_each(values, [&](float& value) { value /= length; });
  return values;
}

std::string Records(const std::string& id, std::span<const float> embeddings, int dimensions) {
  std::string records;
  if (id.size() != kIdBytes) return records;
  std::vector<float> sum(dimensions);
  for (std::size_t first = 0; first < embeddings.size(); first += dimensions) {
    const std::span embedding = embeddings.subspan(first, dimensions);
    AppendRecord(id, embedding, records);
    std::ranges::transform(sum, embedding, sum.begin(), std::plus());
  }
  if (embeddings.size() > sum.size()) AppendRecord(id, sum, records);
  return records;
}

}  // namespace likeness::sketch
