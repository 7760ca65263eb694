#pragma once

#include <cstddef>
#include <string>

#include "likeness/threshold.h"

namespace likeness {

// "1 photo", "1,000 photos"; with no noun, "1,000"
[[nodiscard]] std::string Count(std::size_t count, const std::string& noun,
                                const std::string& plural = {});

// "1 in 10,000", for a rate above 0.
[[nodiscard]] std::string Odds(double rate);

// "99.55%", with more decimals where a small share needs them; "-" for NaN.
[[nodiscard]] std::string Percent(double share);

// "threshold 0.34; a stranger passes at most 1 time in 10,000"
[[nodiscard]] std::string Describe(const Threshold& threshold);

}  // namespace likeness
