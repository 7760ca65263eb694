#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace likeness {

// What a door asks for. A person's kFace leaves the choice to each door; their other modes hold at
// every door.
enum class Mode : std::uint8_t { kFace, kBadgeAndFace, kBadge };

// "face", "badge+face" or "badge".
[[nodiscard]] std::string_view ToString(Mode mode);
// Throws kInvalidArgument.
[[nodiscard]] Mode ParseMode(std::string_view text);

enum class Suspension : std::uint8_t {
  kNone,
  kByOperator,
  // They left the staff list. It ends if they return to it.
  kBySync,
};

// When and where a gate lets a person in. An empty field is unset.
struct Access {
  // Their id in the staff list.
  std::string staff_id;
  std::string badge;
  Suspension suspension = Suspension::kNone;
  // The last local day on which they may enter, as "2030-01-31".
  std::string valid_until;
  // With none, every door.
  std::vector<std::string> doors;
  Mode mode = Mode::kFace;

  // Why they may not enter today: "suspended", "expired" or "wrong_door"; empty if they may. With
  // no door named, only what holds at all of them.
  [[nodiscard]] std::string Bar(const std::string& door = {}) const;

  bool operator==(const Access&) const = default;
};

// The fields to change; an empty value clears one.
struct AccessChange {
  std::optional<std::string> badge;
  std::optional<bool> suspended;
  std::optional<std::string> valid_until;
  std::optional<std::vector<std::string>> doors;
  std::optional<Mode> mode;
};

}  // namespace likeness
