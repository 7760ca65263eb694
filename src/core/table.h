#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/csv.h"

namespace likeness {

// CSV with a line that names its columns. Faults are thrown as kInvalidData, naming the line.
struct Table {
  CsvRow header;
  char separator = ',';
  std::vector<CsvRow> rows;

  // Takes the first line that `is_header` accepts, at any usual separator, so that a title may
  // stand above it. Repeats of that line are left out. Nothing if there is no such line.
  [[nodiscard]] static std::optional<Table> Parse(
      std::string_view text, const std::function<bool(const CsvRow&)>& is_header);

  // One for each column. Throws for a row that has more, or fewer than `needed`.
  [[nodiscard]] std::vector<std::string> Cells(const CsvRow& row, std::size_t needed) const;
};

using Column = std::optional<std::size_t>;

// The column called `plain`, or else the one whose letters and digits match the regular expression
// `others`. Throws if two do.
[[nodiscard]] Column FindColumn(const CsvRow& header, const char* plain, const char* others);

// Empty for what programs write in place of nothing, such as "n/a".
[[nodiscard]] std::string WithoutPlaceholder(const std::string& cell);

}  // namespace likeness
