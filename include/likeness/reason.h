#pragma once

#include <cstdint>
#include <string_view>

namespace likeness {

// Why a face or a badge was accepted or refused.
enum class Reason : std::uint8_t {
  kMatch,
  kUnknown,
  // Two people pass, with close scores.
  kAmbiguous,
  // A picture of a face.
  kSpoof,
  // The face could not be judged.
  kPoorImage,
  // The door's or the person's rules forbid it.
  kNotAllowed,
  // An operator opened the door.
  kManual,
};

// The stable spelling, such as "poor_image".
[[nodiscard]] std::string_view ToString(Reason reason);
// Throws kInvalidArgument.
[[nodiscard]] Reason ParseReason(std::string_view text);

}  // namespace likeness
