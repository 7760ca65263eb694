#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A sketch is the signs of an embedding after a fixed rotation: one bit a value, from which its
// cosine with any probe can be told to within a known error. Galleries store records and shards as
// they are made here, so a change to either is a new gallery format.
namespace likeness::sketch {

// People are spread over these by their random ids.
inline constexpr int kShards = 1024;
inline constexpr std::size_t kIdBytes = 36;

// With fewer values the error is too large to rule many people out.
[[nodiscard]] inline bool Suits(int dimensions) { return dimensions >= 256 && dimensions <= 2048; }

[[nodiscard]] int ShardOf(std::string_view id);

// A record is a person's id and then one sketch.
[[nodiscard]] std::size_t RecordBytes(int dimensions);

// One for each of the person's embeddings and, of several, one for their mean, as in PreparePerson.
[[nodiscard]] std::string Records(const std::string& id, std::span<const float> embeddings,
                                  int dimensions);

// Of unit length, and with as many values as a sketch has bits.
[[nodiscard]] std::vector<float> Rotated(std::span<const float> embedding);

}  // namespace likeness::sketch
