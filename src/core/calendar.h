#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace likeness {

// UTC, to the millisecond: "2030-01-31T08:15:00.250Z". Such texts sort by time.
[[nodiscard]] std::string IsoTime(std::chrono::system_clock::time_point time);

// Of a time as from IsoTime; 0 for any other text.
[[nodiscard]] std::int64_t UnixSeconds(const std::string& time);

// A user's time as by IsoTime: ISO 8601, local unless it names a zone, or an age such as "7d",
// "12h" or "30m". A day alone stands for its start, or with `day_end` its end. Throws
// kInvalidArgument.
[[nodiscard]] std::string ParseTime(const std::string& text, bool day_end);

// The local day, as "2030-01-31".
[[nodiscard]] std::string Today();

// Throws kInvalidArgument unless `day` is a real one in the form of Today.
void CheckDay(const std::string& day);

}  // namespace likeness
