#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "likeness/engine.h"

namespace likeness {

struct StaffOptions {
  // As EnrollOptions::force.
  bool force = false;
  // Reports what would happen, and changes nothing.
  bool dry_run = false;
  // Suspends everyone who has a staff id that the list no longer has.
  bool sync = false;
  // A list that would suspend more is taken to be incomplete, and refused whole. By default half of
  // the active staff, or 10 if that is more.
  std::optional<std::size_t> most_suspended;
};

enum class StaffChange : std::uint8_t { kAdded, kUpdated, kUnchanged, kSuspended, kRefused };

[[nodiscard]] std::string_view ToString(StaffChange change);

struct StaffReport {
  // Of the row; 0 for a suspension.
  int line = 0;
  StaffChange change = StaffChange::kRefused;
  // For a refused row, only the name and staff id that it gives.
  Person person;
  std::optional<Error> error;
};

// Brings the engine's gallery in line with a CSV file that has the columns id, name, badge and
// photo. Each row is taken whole or refused, and the same list can be run again. Throws
// kInvalidData, before any change, for a file that cannot be read as such a list.
void EnrollStaff(Engine& engine, const std::filesystem::path& list, const StaffOptions& options,
                 const std::function<void(const StaffReport&)>& report,
                 const Progress& progress = {});

}  // namespace likeness
