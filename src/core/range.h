#pragma once

#include <format>

#include "likeness/error.h"

namespace likeness {

// Throws kInvalidArgument, naming the option, unless the value is within its limits.
inline void CheckRange(const char* option, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw Error(ErrorCode::kInvalidArgument,
              std::format("--{} is {}. Give {} to {}.", option, value, least, most));
}

}  // namespace likeness
