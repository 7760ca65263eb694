#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "likeness/error.h"

namespace likeness {

// Values are canonical, unless the row has an error.
struct StaffRow {
  int line = 0;
  std::string staff_id;
  std::string name;
  std::optional<std::string> badge;  // None where the list has no such column.
  std::filesystem::path photo;       // Empty for none.
  std::optional<Error> error;
};

struct StaffList {
  std::vector<StaffRow> rows;
  std::set<std::string> staff_ids;
  // Every cell of the rows that have an error. Whoever they mention may well be on the staff.
  std::set<std::string> mentioned;
};

// Throws kInvalidData.
[[nodiscard]] StaffList ReadStaffList(const std::filesystem::path& file);

}  // namespace likeness
